"""What the length and sentence methods share. Both add or drop whole sentences."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from lexaudit.attack.methods.contract import Task
from lexaudit.core.attack_records import Curve
from lexaudit.core.rates import Rate


def goal_of(task: Task, labels: Iterable[str]) -> str | None:
    """The user's target, or else the model's second choice among `labels`."""
    among = replace(task.decision, labels=tuple(labels))
    if among.target or set(among.labels) <= {task.side}:
        return among.target
    return among.labels[among.goal(task.answer)]


def reads_the_end(task: Task) -> bool:
    return task.window[1] >= len(task.text.rstrip())


def rate_curve(title: str, x_label: str, trials: Iterable[tuple[float, bool]]) -> list[Curve]:
    """The share of trials that flipped at each value of x; no curve if there were none."""
    flips: defaultdict[float, list[bool]] = defaultdict(list)
    for x, flipped in trials:
        flips[x].append(flipped)
    points = tuple((x, Rate.of(sum(flips[x]), len(flips[x]))) for x in sorted(flips))
    return [Curve(title=title, x_label=x_label, points=points)] if points else []
