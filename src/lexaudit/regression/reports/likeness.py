"""Whether two reports differ in their model alone, so that a change can be laid to it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from lexaudit.attack.methods.registry import ADVERSARY_METHOD
from lexaudit.attack.options import AttackOptions
from lexaudit.core.attack_records import AttackSummary, Example
from lexaudit.core.errors import InputError
from lexaudit.core.marks import Marks
from lexaudit.core.options import Declared, declared
from lexaudit.core.report import Report
from lexaudit.core.wording import count
from lexaudit.data.labels import listed
from lexaudit.gate.review import marked

# Another seed, address or saved profile makes an attack no stronger. Methods are compared as run.
_FREE = ("seed", "llm", "profile", "method")
_ON_FLAGGED_ROWS = (ADVERSARY_METHOD, "variations", "paraphrase")


@dataclass(frozen=True)
class NamedReport:
    name: str
    report: Report

    @property
    def attack(self) -> AttackSummary:
        if self.report.attack:
            return self.report.attack
        held = "a run whose attack stopped" if self.report.gate.gaps else "a scan alone"
        raise InputError(f"{self.name} holds {held}; give the report of a finished attack.")

    @property
    def rows(self) -> list[Example]:
        return sorted(self.report.examples, key=self.row_order)

    def row_order(self, row: Example) -> tuple[str, ...]:
        """One that does not depend on the data file's."""
        return row.text, str(row.context), str(self.truth(row))

    def truth(self, row: Example) -> object:
        """What the data says of a row. Under thresholds, `label` is in part the model's answer."""
        return row.true_flags if self.attack.flags else row.label

    @property
    def marked_flips(self) -> int:
        return len(self.report.marks.verdicts)

    def unreviewed(self) -> "NamedReport":
        return NamedReport(self.name, marked(self.report, Marks()))


def require_alike(old: NamedReport, new: NamedReport) -> None:
    checks = (_versions, _rows, _classes, _labels, _attacks, _judges, _reviews)
    if cause := next((cause for check in checks for cause in check(old, new)), None):
        raise InputError(f"{old.name} and {new.name} cannot be compared: {cause}.")


def _versions(old: NamedReport, new: NamedReport) -> Iterator[str]:
    """What counts as a flip changes only with the first two numbers."""
    first, second = (one.report.versions.get("lexaudit", "?") for one in (old, new) if one.attack)
    if first.split(".")[:2] != second.split(".")[:2]:
        yield (
            f"lexaudit {first} and {second} find and count flips differently; attack both models "
            "with one version, or use `lexaudit replay`"
        )


def _rows(old: NamedReport, new: NamedReport) -> Iterator[str]:
    first, second = (Counter((row.text, row.context) for row in one.rows) for one in (old, new))
    if first != second:
        yield (
            f"they hold other rows ({first.total():,} and {second.total():,}, with "
            f"{(first & second).total():,} in common); give both the same --data, --limit, --seed "
            "and --edit"
        )


def _classes(old: NamedReport, new: NamedReport) -> Iterator[str]:
    first, second = (
        sorted(one.flags.thresholds if one.flags else ()) for one in (old.attack, new.attack)
    )
    if first != second:
        yield (
            f"they watch other flags ({listed(first) or 'none'} against "
            f"{listed(second) or 'none'}); give --flag-at the same labels"
        )
    if old.attack.task != new.attack.task:
        yield f"one model is for {old.attack.task}, and the other for {new.attack.task}"
    if old.attack.labels and set(old.attack.labels).isdisjoint(new.attack.labels):
        yield (
            f"the models have other classes ({listed(old.attack.labels)} against "
            f"{listed(new.attack.labels)}); if only the names differ, give both the same --labels"
        )


def _labels(old: NamedReport, new: NamedReport) -> Iterator[str]:
    for before, after in zip(old.rows, new.rows, strict=True):
        first, second = old.truth(before), new.truth(after)
        if first != second:
            yield (
                f"they have other labels, as on row {before.index} ({first or 'none'} against "
                f"{second or 'none'}); give both the same labels, --label-map and --labels"
            )


def _attacks(old: NamedReport, new: NamedReport) -> Iterator[str]:
    def methods(one: NamedReport) -> list[str]:
        ran = one.attack.methods
        if not one.report.settings.get("method") and ran[0].method == ADVERSARY_METHOD:
            # The other searches run only if the model leaves a row unflagged.
            ran = tuple(each for each in ran if each.method in _ON_FLAGGED_ROWS)
        return sorted(
            each.method + " added by audit" * (each.unasked or each.fallback) for each in ran
        )

    first, second = methods(old), methods(new)
    if first != second:
        yield (
            f"they used other methods ({listed(first)} against {listed(second)}); give both the "
            "same --method"
        )
    for option in declared(AttackOptions):
        if option.option.shapes_results and option.name not in _FREE:
            before, after = (_setting(one.report, option) for one in (old, new))
            if before != after:
                yield f"{option.flag} is {before} in one and {after} in the other; make it the same"


def _judges(old: NamedReport, new: NamedReport) -> Iterator[str]:
    first, second = (one.attack.judge.rating or "none" for one in (old, new))
    if first != second:
        yield (
            f"their flips had other judges ({first} against {second}); run `lexaudit review "
            "--judge-again` on both, with the same --llm or none"
        )


def _setting(report: Report, option: Declared) -> str:
    value: Any = report.settings.get(option.name)
    if isinstance(value, list):
        value = ", ".join(sorted(map(str, value))) or None
    elif option.option.names_file and value:
        # The same file lies elsewhere on another machine.
        value = PurePath(value).name
    return "none" if value is None else str(value)


def _reviews(old: NamedReport, new: NamedReport) -> Iterator[str]:
    first, second = (sorted(one.report.marks.excluded_causes) for one in (old, new))
    if first != second:
        yield (
            f"they exclude other causes ({listed(first) or 'none'} against "
            f"{listed(second) or 'none'}); exclude the same ones, or give --ignore-review"
        )
    for one, other in ((old, new), (new, old)):
        if one.marked_flips and not other.marked_flips and other.attack.raw_flip_rate.count:
            both = zip(one.rows, one.unreviewed().rows, strict=True)
            if moved := sum(row.counts != plain.counts for row, plain in both if _is_marked(row)):
                yield (
                    f"a review changed the verdict on {count(moved, 'row')} of {one.name}, and "
                    f"{other.name} has had none; review it too, or give --ignore-review"
                )


def _is_marked(row: Example) -> bool:
    return any(flip.review for _, flip in row.all_flips())
