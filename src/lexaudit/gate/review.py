"""A report as a judge and a person's marks leave it: its flips' chances, its rates and its gate."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lexaudit.core.attack_records import AttackSummary, Attempt, Example, Flip
from lexaudit.core.edits import causes_of
from lexaudit.core.marks import Marks
from lexaudit.core.report import Report
from lexaudit.gate.estimate import Estimator
from lexaudit.gate.limits import gated
from lexaudit.gate.sample import carried_samples, draw_sample, estimator_for
from lexaudit.gate.summary import leading, summarised

if TYPE_CHECKING:
    from lexaudit.judge.judge import JudgeTools


def marked(report: Report, marks: Marks) -> Report:
    """The report under these marks, and no others."""
    if report.attack is None:
        return report
    estimator = estimator_for(report.attack, report.examples, marks)
    attack, rows = estimated(report.attack, report.examples, marks, estimator)
    changes = {"examples": rows, "attack": attack, "marks": marks}
    return gated(report.model_copy(update=changes), estimator)


def judged_again(report: Report, tools: "JudgeTools") -> Report:
    """With every flip judged anew, under the same threat. `marked` then gives its rates."""
    from lexaudit.judge.judge import Judge

    assert report.attack
    attack, rows = report.attack, report.examples
    judge = Judge(tools, [row.text for row in rows if row.prediction], attack.judge.threat)
    flips = [(row, flip) for row in rows for _, flip in row.all_flips()]
    fresh = judge.judge([(row.text, flip) for row, flip in flips])
    by_edits = {(row.index, flip.edits): flip for (row, _), flip in zip(flips, fresh, strict=True)}
    rows = tuple(
        with_each_flip(attack, row, lambda row, flip: by_edits[row.index, flip.edits])
        for row in rows
    )
    of_judge = {
        "judge": judge.summary(),
        "meaning_checked": tools.entailment is not None,
        "llm": tools.llm.use() if tools.llm else attack.llm,
    }
    settings = report.settings | tools.options.as_json()
    judged = attack.model_copy(update=of_judge)
    marks = report.marks.with_later(Marks(samples=carried_samples(judged, rows, report.marks)))
    changes = {"examples": rows, "attack": judged, "settings": settings, "marks": marks}
    return report.model_copy(update=changes)


def estimated(
    attack: AttackSummary,
    rows: Sequence[Example],
    marks: Marks,
    estimator: Estimator | None = None,
) -> tuple[AttackSummary, tuple[Example, ...]]:
    """The rows with each flip's final chance, and the summary of them."""
    estimator = estimator or estimator_for(attack, rows, marks)
    rows = tuple(
        with_each_flip(attack, row, lambda row, flip: settled(row, flip, marks, estimator))
        for row in rows
    )
    attack = attack.model_copy(update={"review_sample": draw_sample(rows)})
    return summarised(attack, rows, estimator, marks.excluded_causes), rows


def settled(row: Example, flip: Flip, marks: Marks, estimator: Estimator) -> Flip:
    """The exclusion of its cause comes first, then a mark on the flip, and then the judge."""
    mark = marks.verdicts.get(row.id_of(flip)) if marks.verdicts else None
    chance = estimator.corrected(flip)
    doubtful = chance <= 0.5 and flip.meaning_kept is not False
    if marks.excluded_causes and causes_of(row.text, flip.edits).keys() & marks.excluded_causes:
        chance = 0.0
    elif mark:
        chance = float(mark == "accept")
    return flip.model_copy(update={"review": mark, "chance": chance, "doubtful": doubtful})


def with_each_flip(
    attack: AttackSummary, row: Example, change: Callable[[Example, Flip], Flip]
) -> Example:
    """The row with every flip changed, and the most convincing of them in the lead."""

    def changed(attempt: Attempt) -> Attempt:
        return attempt.with_flips([change(row, flip) for flip in attempt.flips])

    fields = {"own_variations": changed(row.own_variations)} if row.own_variations else {}
    if row.outcome == "flipped":
        every = {**row.other_methods, str(row.method): row.own_attempt()}
        order = dict.fromkeys([*(one.method for one in attack.methods), *every])
        fields |= leading({name: changed(every[name]) for name in order if name in every})
    return row.model_copy(update=fields | {"queries": row.queries}) if fields else row
