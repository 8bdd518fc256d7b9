"""The original's and the new model's tests, set side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lexaudit.core.rates import Rate
from lexaudit.core.report import Report
from lexaudit.data.rows import Row
from lexaudit.gate.paired import Change, Pairing, clearly_worse
from lexaudit.gate.trials import of_cause, raw_flip_rate
from lexaudit.students.hardening.answer_key import AnswerKey
from lexaudit.students.hardening.record import BeforeAndAfter, Standing
from lexaudit.students.hardening.unseen import Flipped, by_any, change_in_flips, compared


@dataclass(frozen=True)
class Tested:
    """What one model did on the test rows."""

    report: Report
    labels_alone: Report | None
    right: dict[int, str]
    """Its decision on each row that it has right, by index."""
    unseen: dict[str, Flipped]


def figures(rows: Sequence[Row], key: AnswerKey, before: Tested, after: Tested) -> dict[str, Any]:
    """The fields of a `Hardening` that are measured."""
    graded = key.graded(rows)
    pairing = Pairing.of(before.report, after.report)
    paired, old, new = pairing.summary(), before.report.attack, after.report.attack
    assert old and new
    unseen = by_any(before.unseen.values()), by_any(after.unseen.values())

    def accuracy(indexes: Sequence[int]) -> Change:
        moves = [(at in before.right, at in after.right) for at in indexes]
        return Change(gained=moves.count((False, True)), lost=moves.count((True, False)))

    def standing(one: Tested) -> Standing:
        attack = one.report.attack
        assert attack
        right = Rate.of(sum(row.index in one.right for row in graded), len(graded))
        return Standing(
            accuracy=right, flip_rate=attack.flip_rate, raw_flip_rate=attack.raw_flip_rate
        )

    members = defaultdict(list)
    for row in graded:
        members[key.due(row)].append(row.index)
    classes = {
        f"{name} under attack": pairing.holding(own) for name, own in pairing.by_class().items()
    }
    for name, own in members.items():
        classes[f"{name} under unseen edits"] = change_in_flips(*unseen, own)
        classes[f"{name} unedited"] = accuracy(own)
    return {
        "before": standing(before),
        "after": standing(after),
        "correct": accuracy([row.index for row in graded]),
        "labelled": key.is_labelled(graded[0]),
        "paired": paired,
        "robust": paired.robust,
        "unseen": compared(*unseen),
        "unseen_by_kind": {
            kind: compared(one, after.unseen[kind]) for kind, one in before.unseen.items()
        },
        "by_cause": {
            one.name: BeforeAndAfter(
                before=_rate_of(one.name, before.report),
                after=_rate_of(one.name, after.report),
                robust=pairing.holding_against(one.name),
            )
            for one in (*old.causes, *new.causes)
            if not one.excluded
        },
        "labels_alone": _attacks(before.labels_alone, after.labels_alone),
        "worse_classes": clearly_worse(classes),
    }


def _attacks(old: Report | None, new: Report | None) -> BeforeAndAfter | None:
    if old is None or new is None or not (old.attack and new.attack and old.attack.flip_rate.total):
        return None
    robust = Pairing.of(old, new).summary().robust
    return BeforeAndAfter(before=old.attack.flip_rate, after=new.attack.flip_rate, robust=robust)


def _rate_of(cause: str, report: Report) -> Rate:
    """A report does not list a cause that flipped next to nothing."""
    listed = {one.name: one.rate for one in report.attack.causes} if report.attack else {}
    return listed.get(cause) or raw_flip_rate(of_cause(report.examples, cause))
