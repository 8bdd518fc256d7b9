"""The flips of methods whose edits cannot be drawn at random, as in Pal and Tople's defence."""

from collections.abc import Callable, Sequence
from pathlib import Path

from lexaudit.core.errors import IncompleteError
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.data.rows import Row
from lexaudit.students.options import HardenOptions

Attack = Callable[..., Report]
"""`attack(model, rows, folder, **changed_options)`."""
Rewordings = Callable[[str], Sequence[str]]
"""The user's own, of a row's text."""


def found_flips(
    model: object, rows: Sequence[Row], options: HardenOptions, attack: Attack, folder: Path | None
) -> list[tuple[int, str]]:
    """Each one's row index and text. A doubtful one might teach a wrong label."""
    if not (methods := options.searched_methods):
        return []
    rows = rows[: options.attack_rows]
    say(f"Finding flips to train on in {len(rows):,} rows.")
    report = attack(model, rows, folder, **options.only_for(methods))
    attempts = [(row.index, one) for row in report.examples for one in row.attempts.values()]
    kept = [(index, str(one.adversarial)) for index, one in attempts if one.counts]
    if not kept and not options.trains_broadly:
        raise IncompleteError(
            f"The {', '.join(methods)} attack flipped "
            f"{sum(row.outcome == 'flipped' for row in report.examples):,} of {len(rows):,} "
            "training rows and none kept its meaning and read naturally, so there is nothing to "
            "train on and nothing was saved; try another --method, a larger --budget or more "
            "--attack-rows."
        )
    return kept
