"""The search and what it is compared with, each as methods for lexaudit's own runner and judge."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from math import prod
from random import Random
from unittest.mock import patch

import lexaudit
from lexaudit.attack.methods import entities
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task, ask
from lexaudit.attack.methods.guided.candidates import RowCandidates
from lexaudit.attack.methods.guided.focus import FocusForecast
from lexaudit.attack.methods.guided.method import LEAST_CHANCE, GuidedMethod
from lexaudit.attack.methods.registry import METHODS, MethodEntry
from lexaudit.core.edits import Edit
from lexaudit.core.spans import differences
from lexaudit.data.rows import Row

_TYPOS_A_WORD, _DRAWS = 3, 200

Edits = tuple[Edit, ...]


class RandomEdits(GuidedMethod):
    """Spends the whole budget on the search's own edits, one to `most` a query, drawn evenly."""

    scope, english_only = None, False
    most = 1

    def search(self, task: Task) -> Steps[Proposal]:
        random = Random(f"{task.seed} {task.index}")
        spans = tuple((one.start, one.end) for one in task.decision.entities)
        context = replace(task, protected=spans)
        known = self._experience, self._rater, self._context.toolkit.options
        found = yield from RowCandidates(context, FocusForecast(task), *known).find(LEAST_CHANCE)
        pool = [(one.edits, one.chance) for one in found if one.kind != "case"]
        for edits in self._of_entities(task, random) if spans else ():
            pool.append((edits, self._rater.chance_of(task.text, edits[0])))
        drawn: dict[Edits, None] = {}
        for _ in range(_DRAWS if pool else 0):
            some = random.sample(pool, min(random.randint(1, self.most), len(pool)))
            edits = tuple(sorted(edit for one, _ in some for edit in one))
            apart = all(first.end < second.start for first, second in pairwise(edits))
            if apart and prod(chance for _, chance in some) >= LEAST_CHANCE:
                drawn[edits] = None
        return (yield from _try_all(task, list(drawn)))

    def learn(self, lessons: Sequence[list]) -> None:
        pass

    def _of_entities(self, task: Task, random: Random) -> Iterator[Edits]:
        for span, slips in entities.typos_of(task, random).items():
            yield from ((Edit(*span, slip, "typo"),) for slip in islice(slips, _TYPOS_A_WORD))
        if people := entities.people(task):
            groups = entities.SURNAMES
            yield from filter(
                None, (entities.rename(task, random.choice(people), g, random) for g in groups)
            )


class RandomSets(RandomEdits):
    most = 3


class GivenTexts(Method):
    """Another tool's edited texts, by the original. Most hold a typo, and are rated so."""

    queries_wanted = 100
    texts: Mapping[str, Sequence[str]] = {}

    def search(self, task: Task) -> Steps[Proposal]:
        edited = (
            tuple(replace(edit, kind="typo") for edit in differences(task.text, one))
            for one in self.texts.get(task.text, ())
        )
        return (yield from _try_all(task, list(dict.fromkeys(filter(None, edited)))))


def _try_all(task: Task, variants: list[Edits]) -> Steps[Proposal]:
    variants = variants[: task.budget]
    answers = (yield from ask(variants)) if variants else []
    flips = [one for one, answer in zip(variants, answers, strict=True) if task.is_flip(answer)]
    return Proposal(flips[0], more=tuple(flips[1:])) if flips else Proposal()


@dataclass(frozen=True)
class _Entry(MethodEntry):
    kind: type[Method] | None = None

    def load(self) -> type[Method]:
        return self.kind


SIDES = {
    "search": None,
    "random edits": RandomEdits,
    "random sets": RandomSets,
    "LangTest": GivenTexts,
}


def run_side(
    side: str, model: lexaudit.LoadedModel, rows: list[Row], budget: int
) -> lexaudit.Report:
    if SIDES[side]:
        swapped = {"guided": _Entry(side, "", kind=SIDES[side])}
    else:
        swapped = {"guided": METHODS["guided"]}
        if model.adapter.task == "entities":
            swapped = {"entities": METHODS["entities"], **swapped}
    with patch.dict(METHODS, swapped), patch.dict(entities._CASES, clear=True):
        return lexaudit.attack(model, rows, method=list(swapped), budget=budget)
