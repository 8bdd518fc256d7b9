"""Signs that the model, or the run, did not work, so that a low flip rate would mean nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lexaudit.core.attack_records import CLEAR_SWING, AttackSummary, Example
from lexaudit.core.report import Report
from lexaudit.core.wording import count
from lexaudit.gate.flags import FlagChange
from lexaudit.gate.guessing import Pairs, beats_chance
from lexaudit.gate.summary import rows_with

_LEAST_REPEATED = 0.75


def unsound(report: Report, attack: AttackSummary, limited: bool = False) -> Iterator[str]:
    """A run with a limit, or one that is taken to be `limited`, must beat chance clearly."""
    reaction = attack.reaction
    limits = report.max_flip_rate, report.min_accuracy, *report.max_class_flip_rates.values()
    limited = limited or any(one is not None for one in limits)
    if reaction and reaction.repeated.count < _LEAST_REPEATED * reaction.repeated.total:
        yield (
            f"Asked again at the end, the model repeated only {reaction.repeated.count} of "
            f"{reaction.repeated.total} earlier answers: it has changed, stopped reacting or "
            "answers at random. Mend it and run the command again."
        )
    elif reaction and not reaction.varied:
        unread = f" Its replies on {count(attack.unread_rows, 'row')} could not be read."
        yield (
            "The model gave much the same answer to every text, so no edit could have flipped it. "
            "Check that it works, and add rows of another class."
        ) + (unread if attack.unread_rows else "")
    elif not beats_chance(_pairs(report.examples), limited):
        yield (
            f"The model's accuracy, {attack.clean_accuracy}, does not show it to be better than "
            "chance on these classes. Check the model and the labels, or give more rows."
        )
    elif attack.flags and len(attack.flags.thresholds) > 1:
        watched = (FlagChange.stored(key).label for key in report.max_class_flip_rates)
        for label in filter(attack.flags.thresholds.__contains__, map(str, dict.fromkeys(watched))):
            yield from _unsound_flag(label, attack.flags.thresholds[label], report.examples)
    if attack.failed_rows:
        yield f"The model failed on {count(attack.failed_rows, 'row')}; examples.jsonl says how."
    if own := rows_with("own error", report.examples):
        yield f"lexaudit itself failed on {count(own, 'row')}; set LEXAUDIT_DEBUG=1 to see where."


def _unsound_flag(label: str, threshold: float, examples: Sequence[Example]) -> Iterator[str]:
    """One label may be dead or wrong while the others work."""
    seen = [row.scores for row in examples]
    seen += [one.adversarial_scores for row in examples for _, one in row.all_flips()]
    scores = [one[label] for one in seen if one]
    if not (min(scores) < threshold <= max(scores) or max(scores) - min(scores) >= CLEAR_SWING):
        yield (
            f"The model gave '{label}' much the same score on every row, so nothing shows that an "
            "edit could have changed that flag. Add rows on the other side of its threshold."
        )
    elif not beats_chance(_pairs(examples, label), clearly=True):
        yield (
            f"The rows do not show that the model flags '{label}' better than chance. Check the "
            "model, its threshold and the labels, or give more rows."
        )


def _pairs(examples: Sequence[Example], only: str | None = None) -> list[Pairs]:
    """Each row's truth and answer: for the one choice of a class, or for each flag."""
    by_flag: defaultdict[str | None, Pairs] = defaultdict(list)
    for row in examples:
        if row.at_risk and row.label:
            # A tagger seldom has all of a long row right, so it is asked only to find something.
            found = "edited:entity" in row.at_risk
            by_flag[None].append((found or row.outcome == "misclassified", found))
        elif row.flags is None and row.label and row.prediction:
            by_flag[None].append((row.label, row.prediction))
        for label, due in (row.true_flags or {}).items():
            if row.flags is not None and only in (None, label):
                by_flag[label].append((due, label in row.flags))
    return list(by_flag.values())
