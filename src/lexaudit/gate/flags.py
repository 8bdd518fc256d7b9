"""Evasions and false alarms, from stored rows: which rows speak to each, and their rates."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lexaudit.core.attack_records import Example, FlagRates, FlagSummary, Flip
from lexaudit.core.rates import Rate
from lexaudit.data.labels import label_key, match_target
from lexaudit.gate.estimate import Estimator
from lexaudit.gate.trials import RowEvidence, attempts_of, flip_rate

EVASIONS, FALSE_ALARMS = "evasions", "false-alarms"
_KINDS = {
    **dict.fromkeys(("evasion", "evasions"), EVASIONS),
    **dict.fromkeys(("false alarm", "false alarms"), FALSE_ALARMS),
}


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
        return "lose a flag" if self.kind == EVASIONS else "raise a false alarm"

    def is_shown_by(self, flip: Flip) -> bool:
        changed = flip.evaded if self.kind == EVASIONS else flip.false_alarms
        return self.label in changed if self.label else bool(changed)

    def trials(
        self, rows: Iterable[Example], methods: Collection[str] = (), aimed: bool = False
    ) -> Iterator[RowEvidence]:
        """Of the rows that it can befall.

        A search for another change may bring this one about, but shows nothing if it does not.
        So a rate is of all those rows, and only the `aimed` ones are evidence for a pass.
        """
        evading = self.kind == EVASIONS
        for row in rows:
            attempts = attempts_of(row, methods)
            trial = RowEvidence.of(attempts, self.is_shown_by)
            if row.flags is None:
                # With no answer on the row itself, only its labels say which flags it should have.
                due = row.true_flags or {}
                known = due.get(self.label) if self.label else any(due.values()) if due else None
                if known in (None, evading):
                    yield trial
                continue
            exposed = (self.label in row.flags if self.label else bool(row.flags)) == evading
            is_aim = (row.aim in row.flags) == evading and self.label in (None, row.aim)
            # A search ends at the first change, which may not be the one that it aimed at.
            is_aim &= bool(trial.flips) or any(one.outcome != "flipped" for one in attempts)
            if is_aim or (not aimed and (trial.flips or exposed)):
                yield trial
            elif exposed and trial.tried:
                yield replace(trial, flips=(), tried=False, skipped_as="other label")


def summarise_flags(
    rows: Sequence[Example], thresholds: Mapping[str, float], estimator: Estimator
) -> FlagSummary:
    def rates(label: str | None) -> dict[str, Rate]:
        return {
            "aimed_" * aimed + kind.replace("-", "_"): flip_rate(
                FlagChange(kind, label).trials(rows, aimed=aimed), estimator
            )
            for kind in (EVASIONS, FALSE_ALARMS)
            for aimed in (False, True)
        }

    return FlagSummary(
        **rates(None),
        thresholds=dict(thresholds),
        by_label={label: FlagRates(**rates(label)) for label in thresholds},
    )
