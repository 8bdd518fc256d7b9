"""Measuring on other rows a word swap or a phrase with which a search has flipped several."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from lexaudit.attack.methods.context import SearchContext
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task, try_each
from lexaudit.core.attack_records import Attempt
from lexaudit.core.edits import FRAME_KINDS, SORTS, Edit, causes_of
from lexaudit.lexicon.places import editable_places, swap_edits
from lexaudit.lexicon.rewording import rewordings

_FEWEST_FLIPS, _ROWS_ENOUGH = 2, 40


class RecurringMethod(Method):
    """A search picks the rows where an edit should work. Here each row that it fits gets it."""

    queries_wanted = 2
    english_only = True

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._flips: Counter[str] = Counter()
        self._measured: Counter[str] = Counter()

    def observe(self, results: Sequence[tuple[Task, Attempt]]) -> None:
        for task, attempt in results:
            edits = [edit for flip in attempt.flips if flip.counts for edit in flip.edits]
            own = (edit for edit in edits if edit.kind in ("word", *FRAME_KINDS))
            self._flips.update(name for name in causes_of(task.text, own) if name not in SORTS)

    def search(self, task: Task) -> Steps[Proposal]:
        """The least measured go first, which are the swaps, since few rows hold their word."""
        wanted = {
            name
            for name, flips in self._flips.items()
            if flips >= _FEWEST_FLIPS and self._measured[name] < _ROWS_ENOUGH
        }
        found: dict[str, tuple[Edit, ...]] = {}
        for edits in self._edits(task, wanted):
            for name in wanted.intersection(causes_of(task.text, edits)):
                if all(map(task.allows, edits)):
                    found.setdefault(name, edits)
        names = sorted(found, key=lambda name: (self._measured[name], -self._flips[name], name))
        names = names[: task.budget]
        proposal = yield from try_each(task, [found[name] for name in names])
        return Proposal(more=proposal.more, lessons=list(names))

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        self._measured.update(name for row in lessons for name in row)

    def _edits(self, task: Task, wanted: set[str]) -> Iterator[tuple[Edit, ...]]:
        words = {name.partition(" -> ")[0] for name in wanted if " -> " in name}
        for place in editable_places(task.text, task.words()) if words else ():
            if place.spelling in words:
                yield from (swap_edits(place, one.text) for one in place.synonyms)
        if any(" -> " not in name for name in wanted):
            frames = rewordings(task.text, self._context.text_kind)
            yield from ((edit,) for edit in frames if edit.kind in FRAME_KINDS)
