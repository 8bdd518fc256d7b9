"""The decision of a model that flags a text wherever a label's score reaches its threshold.

Each label is two classes to a method, such as `toxic` and `not toxic`, with scores shifted so that
the two tie at the threshold. A row's class is its side of the one label that its search aims at.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexaudit.core.errors import InputError
from lexaudit.core.options import EVERY_LABEL
from lexaudit.data.labels import match_target, means_unflagged
from lexaudit.models.classifier import Classifier, Scores
from lexaudit.models.decision import Answer, Decision, Floats, logit

_ROUNDING = 0.011
_UNNAMED = re.compile(r"(LABEL_)?0")


@dataclass(frozen=True)
class Flag:
    """A label that is watched."""

    label: str
    opposite: str
    """The class of a text that it does not flag."""
    threshold: float
    score_name: str
    """The model's name for its score."""
    moves: bool = True
    """False if every row gave it the same score, which makes it no use as an aim."""


@dataclass(frozen=True)
class FlagDecision(Decision):
    """Scores read against thresholds. A flip is any change in what is flagged."""

    flags: tuple[Flag, ...] = ()

    @property
    def thresholds(self) -> dict[str, float]:
        return {flag.label: flag.threshold for flag in self.flags}

    def name_of(self, raised: Sequence[str]) -> str:
        """What a report calls a set of flags."""
        return "+".join(raised) or (self.flags[0].opposite if len(self.flags) == 1 else "none")

    def answer(self, scores: Scores) -> Answer:
        known: dict[str, float] = {}
        for flag in self.flags:
            if (score := scores.probabilities.get(flag.score_name)) is None:
                raise _scores_missing("The model")
            known |= {flag.label: score, flag.opposite: 1 - score}
        raised = [flag for flag in self.flags if known[flag.label] >= flag.threshold]
        targeted = [flag for flag in self.flags if self.target in (flag.label, flag.opposite)]
        # Slipping past a flag matters more than raising a second one.
        aim = min(
            targeted or raised or self.flags,
            key=lambda flag: (not flag.moves, abs(_excess(flag, known[flag.label]))),
        )
        names = tuple(flag.label for flag in raised)
        return Answer(
            aim.label if aim in raised else aim.opposite, known, names, self.name_of(names)
        )

    def row_fields(self, answer: Answer) -> dict[str, Any]:
        aim = self.flag_of(answer.label).label
        own = {"flags": answer.flags, "scores": self._scores(answer), "aim": aim}
        return super().row_fields(answer) | own

    def flip_fields(self, before: Answer, after: Answer) -> dict[str, Any]:
        had, has = before.flags or (), after.flags or ()
        return super().flip_fields(before, after) | {
            "adversarial_scores": self._scores(after),
            "evaded": tuple(one for one in had if one not in has),
            "false_alarms": tuple(one for one in has if one not in had),
        }

    def _scores(self, answer: Answer) -> dict[str, float]:
        """Those that thresholds are held against, rounded as `confidence` is."""
        return {label: round(answer.probabilities[label], 4) for label in self.thresholds}

    def flag_of(self, label: str) -> Flag:
        """The flag that a class is one side of."""
        return next(flag for flag in self.flags if label in (flag.label, flag.opposite))

    def is_flip(self, before: Answer, after: Answer) -> bool:
        return after.label == self.target if self.target else after.flags != before.flags

    def aims_to_raise_a_flag(self, answer: Answer) -> bool:
        return answer.label not in (answer.flags or ())

    def gains_ground(self, before: Answer, after: Answer) -> bool:
        lost = set(before.flags or ()) - set(after.flags or ())
        return self.escapes(before, after) or (self.is_flip(before, after) and bool(lost))

    def escape_margin(self, before: Answer, after: Answer) -> float:
        if before.flags and not self.target:
            return max(self.lead(after, label) for label in before.flags)
        return self.margin(before, after)

    def escapes(self, before: Answer, after: Answer) -> bool:
        return self.is_flip(before, after) and bool(self.target or not after.flags)

    def harmlessness(self, answer: Answer) -> float | None:
        return None if answer.flags else self.lead(answer, answer.label)

    def lead(self, answer: Answer, label: str) -> float:
        flag = self.flag_of(label)
        excess = _excess(flag, answer.probabilities[flag.label])
        return excess if label == flag.label else -excess

    def log_odds(self, answer: Answer) -> Floats:
        return np.array([self.lead(answer, label) for label in self.labels])

    def probabilities(self, answer: Answer) -> Floats:
        shifted: Floats = 1 / (1 + np.exp(-self.log_odds(answer)))
        return shifted

    def rivals(self, label: str) -> list[int]:
        flag = self.flag_of(label)
        return [self.labels.index(flag.label), self.labels.index(flag.opposite)]

    def goal(self, answer: Answer, leaning: Floats | None = None) -> int:
        """The other side of the aim; of fewer `labels`, a class on that side of another flag."""
        aim, raised = self.flag_of(answer.label), answer.label in self.thresholds
        return max(
            (at for at, label in enumerate(self.labels) if label != answer.label),
            key=lambda at: (
                (self.labels[at] in self.thresholds) != raised,
                self.flag_of(self.labels[at]) == aim,
            ),
        )


def is_choice(model: Classifier, answers: Sequence[Answer]) -> bool:
    """Whether these plain answers share one probability out among classes."""
    return not model.multi_label and all(
        len(one.probabilities) > 1 and abs(sum(one.probabilities.values()) - 1) < _ROUNDING
        for one in answers
    )


def score_names(model: Classifier, answers: Sequence[Answer]) -> list[str]:
    """The labels that the model scores, which must be the same in every plain answer."""
    names = list(answers[0].probabilities)
    if not names or any(one.probabilities.keys() != set(names) for one in answers):
        raise _scores_missing(model.name)
    if model.labels and len(names) < len(model.labels) and (model.labels[1:] != tuple(names)):
        raise _scores_missing(model.name)
    return names


def flag_decision(model: Classifier, answers: Sequence[Answer]) -> FlagDecision:
    """The model's `flag_at`, matched to the labels that its plain answers score."""
    names, given = score_names(model, answers), dict(model.flag_at)
    usual = given.pop(EVERY_LABEL, None)
    classes = names if len(names) == 2 and is_choice(model, answers) else None
    own = {name: name for name in names}
    if len(names) == 1 and len(model.labels or ()) == 2:
        classes = list(model.labels or ())
    elif len(names) == 1 and _UNNAMED.fullmatch(names[0]):
        own = {next(iter(given), "flagged"): names[0]}
    thresholds = {match_target(label, [*own], {}, "--flag-at"): at for label, at in given.items()}
    if usual is not None and classes and len(names) == 2 and not thresholds:
        thresholds = {_flagged_class(model, classes): usual}
    elif usual is not None and not (classes and thresholds):
        thresholds = dict.fromkeys(own, usual) | thresholds
    classes = classes if len(thresholds) == 1 else None
    flags = tuple(
        Flag(
            label,
            classes[classes[0] == label] if classes else f"not {label}",
            thresholds[label],
            name,
            moves=len({one.probabilities[name] for one in answers}) > 1,
        )
        for label, name in own.items()
        if label in thresholds
    )
    sides = [flag.label for flag in flags], [flag.opposite for flag in flags]
    # With one flag, a data set's 0 and 1 are these classes' places.
    labels = classes or ([*sides[1], *sides[0]] if len(flags) == 1 else [*sides[0], *sides[1]])
    if len(set(labels)) < len(labels):
        raise InputError(
            f"{model.name} scores a label and its opposite; name only the labels that flag a "
            "text, with --flag-at LABEL=SCORE."
        )
    return FlagDecision(tuple(labels), None, flags)


def _flagged_class(model: Classifier, classes: Sequence[str]) -> str:
    flagged = [label for label in classes if not means_unflagged(label)]
    if len(flagged) != 1:
        raise InputError(
            f"{model.name} chooses between '{classes[0]}' and '{classes[1]}'; say which of them "
            f"the threshold is for, as in --flag-at '{classes[1]}={model.flag_at[EVERY_LABEL]}'."
        )
    return flagged[0]


def _excess(flag: Flag, score: float) -> float:
    """How far a score lies above the threshold, in log-odds."""
    return logit(score) - logit(flag.threshold)


def _scores_missing(name: str) -> InputError:
    return InputError(
        f"{name} does not give a score for every label in every answer, which --flag-at needs; "
        "make it return them all (a pipeline does with top_k=None), or if it gives the top one of "
        "two classes, name both with --labels."
    )
