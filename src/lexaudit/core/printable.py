"""Untrusted text made safe to show."""


def printable(text: str) -> str:
    """Spell out control, invisible and direction-changing characters as escapes."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() else char.encode("unicode_escape").decode() for char in text
    )
