"""Numbers in sentences."""


def count(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1%}"
