"""`--method variations`: each named change on every row that it suits, with no search."""

from collections.abc import Iterator
from itertools import islice

from lexaudit.attack.methods.context import SearchContext
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task, try_each
from lexaudit.attack.methods.named_variations import TEXT, OwnVariation
from lexaudit.attack.methods.rewritten import edits_to
from lexaudit.core.attack_records import Judgement
from lexaudit.core.edits import VARIATION, Edit, apply_edits
from lexaudit.core.errors import InputError, first_line
from lexaudit.lexicon.variations import VARIATIONS

Edits = tuple[Edit, ...]

_THE_USERS_RULE = Judgement(
    chance=1.0,
    source="own variation",
    reason="you wrote this variation, so the decision should not change",
    sort="variation",
)


class VariationsMethod(Method):
    queries_wanted = len(VARIATIONS)
    needs_meaning_check = False

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._names = context.toolkit.options.built_in_variations or [*VARIATIONS]

    def search(self, task: Task) -> Steps[Proposal]:
        """Under a small budget, each row gets a different few."""
        names = self._names
        if task.budget < len(names):
            names = [names[at] for at in task.random().permutation(len(names))]
        suiting = filter(None, (self._edits(task, name) for name in names))
        return (yield from try_each(task, list(islice(suiting, task.budget))))

    def _edits(self, task: Task, name: str) -> Edits:
        return VARIATIONS[name].edits(
            task.text,
            self._context.text_kind,
            seed=task.seed,
            language=task.language,
            protected=[*task.protected, *_unread(task)],
        )


class OwnVariationsMethod(VariationsMethod):
    in_headline = False
    queries_wanted = 1000

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        self._own = context.toolkit.options.own_variations
        self._names = [*self._own]

    def search(self, task: Task) -> Steps[Proposal]:
        proposal = yield from super().search(task)
        for edits in proposal.more:
            self._context.judge.remember(task.text, apply_edits(task.text, edits), _THE_USERS_RULE)
        return proposal

    def _edits(self, task: Task, name: str) -> Edits:
        own, kind = self._own[name], VARIATION + name
        if isinstance(own, str):
            before, after = TEXT.split(own)
            ends = Edit(0, 0, before, kind), Edit(len(task.text), len(task.text), after, kind)
            return tuple(edit for edit in ends if edit.replacement)
        varied = _called(name, own, task)
        return () if varied is None else edits_to(task.text, varied, task.protected, kind)


def _unread(task: Task) -> Iterator[tuple[int, int]]:
    start, end = task.window
    if task.text[:start].strip():
        yield -1, start
    if task.text[end:].strip():
        yield end, len(task.text) + 1


def _called(name: str, function: OwnVariation, task: Task) -> str | None:
    assert callable(function)
    try:
        varied = function(task.text)
    except Exception as error:
        fault = f"{type(error).__name__}: {first_line(error)}"
        raise InputError(f"The variation '{name}' failed on row {task.index} ({fault}).") from error
    if not isinstance(varied, str | None):
        raise InputError(
            f"The variation '{name}' returned a {type(varied).__name__}; make it take one text "
            "and return one text, or None for a row that it does not suit."
        )
    return varied
