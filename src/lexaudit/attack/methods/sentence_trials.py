"""What the length and sentence methods share. Both add or drop whole sentences."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from lexaudit.attack.meaning import Entailment
from lexaudit.attack.methods.length_skew import count_words
from lexaudit.attack.search import Steps, Task, consult
from lexaudit.core.attack_records import Curve
from lexaudit.core.rates import Rate
from lexaudit.lexicon.sentences import split_sentences

_PASSAGE_WORDS = 100
_CONTRADICTED = 0.5


def goal_of(task: Task, labels: Iterable[str]) -> str | None:
    """The user's target, or else the model's second choice among `labels`."""
    among = replace(task.decision, labels=tuple(labels))
    if among.target or set(among.labels) <= {task.answer.label}:
        return among.target
    return among.labels[among.goal(task.answer)]


def reads_the_end(task: Task) -> bool:
    return task.window[1] >= len(task.text.rstrip())


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in split_sentences(text)]


def passages(text: str) -> list[str]:
    """Runs of whole sentences, short enough that two fit an entailment model."""
    runs: list[str] = []
    for sentence in sentences_of(text):
        if runs and count_words(runs[-1]) + count_words(sentence) <= _PASSAGE_WORDS:
            runs[-1] += f" {sentence}"
        else:
            runs.append(sentence)
    return runs


def none_contradicts(entailment: Entailment, pairs: Iterable[tuple[str, str]]) -> Steps[bool]:
    for pair in pairs:
        (verdict,) = yield from consult(entailment.probabilities, [pair])
        # A two-class model cannot tell contradiction from news, so it must find entailment.
        if verdict.get("contradiction", 1 - verdict["entailment"]) > _CONTRADICTED:
            return False
    return True


def rate_curve(title: str, x_label: str, trials: Iterable[tuple[float, bool]]) -> list[Curve]:
    """The share of trials that flipped at each value of x; no curve if there were none."""
    flips: defaultdict[float, list[bool]] = defaultdict(list)
    for x, flipped in trials:
        flips[x].append(flipped)
    points = tuple((x, Rate.of(sum(flips[x]), len(flips[x]))) for x in sorted(flips))
    return [Curve(title=title, x_label=x_label, points=points)] if points else []
