"""`--method characters`: disguise the letters that the model leans on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import sqrt
from typing import Any

from lexaudit.attack.methods.characters.edits import TYPO, honest_slips
from lexaudit.attack.methods.characters.row_search import DisguiseSearch
from lexaudit.attack.methods.context import SearchContext
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task
from lexaudit.attack.methods.pieces import find_pieces
from lexaudit.attack.methods.salience import Salience
from lexaudit.lexicon.characters.disguises import DISGUISES, SEEN_KINDS, Disguise

_BENEFIT_OF_DOUBT = 0.5
# Of two disguises that work, the one that no reader can notice is the graver finding.
_IF_SEEN = 0.7


class CharactersMethod(Method):
    """A flip is of one kind, so that the report can say which kinds the model falls for."""

    queries_wanted = 100
    edits_characters = True
    scope = "entities"
    needs_meaning_check = False

    def __init__(self, context: SearchContext) -> None:
        options = context.toolkit.options
        self._disguises = [one for one in (*DISGUISES, TYPO) if one.kind in options.character_kinds]
        self._were_named = bool(options.character_kind)
        self._salience = Salience(context.sides)
        self._tries: Counter[str] = Counter()
        self._gains: defaultdict[str, float] = defaultdict(float)

    def search(self, task: Task) -> Steps[Proposal]:
        pieces = find_pieces(task.text, task.window)
        if not pieces:
            return Proposal()
        disguises = self._disguises
        if task.threat == "everyday" and not self._were_named:
            disguises = honest_slips(task.language)
        luck = task.random().random(len(disguises))
        promise = {one: self._promise(one, at) for one, at in zip(disguises, luck, strict=True)}
        salience = self._salience.of(pieces, task.side)
        salience *= [task.decision.focus(*piece.word) for piece in pieces]
        return (yield from DisguiseSearch(task, pieces, salience, promise).run())

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        for name, gain in (lesson for row in lessons for lesson in row):
            self._tries[name] += 1
            self._gains[name] += gain

    def _promise(self, disguise: Disguise, luck: float) -> float:
        """Its mean gain so far, and a random bonus that shrinks as it is tried."""
        tries = self._tries[disguise.name] + 1
        bonus = _BENEFIT_OF_DOUBT * (1 + luck) / 2 / sqrt(tries)
        promise = self._gains[disguise.name] / tries + bonus
        return promise * (_IF_SEEN if disguise.kind in SEEN_KINDS else 1)
