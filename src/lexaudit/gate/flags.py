"""Evasions and false alarms, from stored rows: which attempts speak to each, and their rates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from lexaudit.core.attack_records import Attempt, Example, FlagRates, FlagSummary
from lexaudit.core.rates import Rate
from lexaudit.data.labels import label_key, match_target

EVASIONS, FALSE_ALARMS = "evasions", "false-alarms"
_KINDS = {
    **dict.fromkeys(("evasion", "evasions"), EVASIONS),
    **dict.fromkeys(("false alarm", "false alarms"), FALSE_ALARMS),
}
_ELSEWHERE = Attempt(outcome="skipped", cause="other label")
_UNCHANGED = Attempt(outcome="held")


@dataclass(frozen=True)
class FlagChange:
    """Evasions or false alarms, of one label or of any."""

    kind: str
    label: str | None = None

    @classmethod
    def stored(cls, key: str) -> "FlagChange":
        kind, _, label = key.partition(":")
        return cls(kind, label or None)

    @classmethod
    def named(
        cls, given: str, classes: Sequence[str], flags: Sequence[str], label_map: Mapping[str, str]
    ) -> "FlagChange":
        """From `evasions`, `false-alarms:LABEL` and so on, or the class that a row starts in."""
        first, _, label = given.partition(":")
        if kind := _KINDS.get(label_key(first)):
            among = classes if len(flags) == 1 and label_key(label).isdecimal() else flags
            found = label and match_target(label.strip(), among, label_map, "--max-flip-rate")
            return cls(kind, (found if found in flags else flags[0]) if label else None)
        start = match_target(given, classes, label_map, "--max-flip-rate")
        if start in flags:
            return cls(EVASIONS, start)
        return cls(FALSE_ALARMS, flags[0] if len(flags) == 1 else start.removeprefix("not "))

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.label}" if self.label else self.kind

    @property
    def rows(self) -> str:
        """The rows that it can befall."""
        flag = f"the flag '{self.label}'" if self.label else "a flag"
        return f"rows {'with' if self.kind == EVASIONS else 'without'} {flag}"

    @property
    def verb(self) -> str:
        return "lost a flag" if self.kind == EVASIONS else "raised a false alarm"

    def attempts(
        self, examples: Iterable[Example], methods: Sequence[str] = (), aimed: bool = False
    ) -> list[Attempt]:
        """The most telling one of each row that it can befall.

        A search for another change may bring this one about, but shows nothing if it does not.
        So a rate is of all rows, and only the `aimed` ones are evidence for a pass.
        """
        found = []
        for row in examples:
            views = [
                view
                for name, attempt in (row.attempts or {"": row}).items()
                if (not methods or name in methods) and (view := self._view(row, attempt, aimed))
            ]
            if views:
                found.append(max(views, key=lambda one: one.rank))
        return found

    def rate(self, examples: Iterable[Example], aimed: bool = False) -> Rate:
        tried = [one for one in self.attempts(examples, aimed=aimed) if one.tried]
        return Rate.of(sum(one.counts for one in tried), len(tried))

    def _view(self, row: Example, attempt: Attempt, aimed_only: bool) -> Attempt | None:
        if row.flags is None:
            return None
        evading = self.kind == EVASIONS
        changed = attempt.evaded if evading else attempt.false_alarms
        hit = self.label in changed if self.label else bool(changed)
        exposed = (self.label in row.flags if self.label else bool(row.flags)) == evading
        aimed = (row.aim in row.flags) == evading and self.label in (None, row.aim)
        # A search ends at the first change, which may not be the one that it aimed at.
        if aimed and (hit or attempt.outcome != "flipped"):
            return attempt
        if aimed_only:
            return _ELSEWHERE if exposed and attempt.tried else None
        return attempt if hit else _UNCHANGED if exposed and attempt.tried else None


def summarise_flags(examples: Sequence[Example], thresholds: Mapping[str, float]) -> FlagSummary:
    def rates(label: str | None) -> dict[str, Rate]:
        evasions, false_alarms = FlagChange(EVASIONS, label), FlagChange(FALSE_ALARMS, label)
        return {
            "evasions": evasions.rate(examples),
            "false_alarms": false_alarms.rate(examples),
            "aimed_evasions": evasions.rate(examples, aimed=True),
            "aimed_false_alarms": false_alarms.rate(examples, aimed=True),
        }

    return FlagSummary(
        **rates(None),
        thresholds=dict(thresholds),
        by_label={label: FlagRates(**rates(label)) for label in thresholds},
    )
