"""`--method characters`: disguise the letters that the model leans on."""

from collections.abc import Sequence
from typing import Any

from lexaudit.attack.methods.characters.edits import TYPO, honest_slips
from lexaudit.attack.methods.characters.row_search import DisguiseSearch
from lexaudit.attack.methods.context import SearchContext
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task
from lexaudit.attack.methods.pieces import find_pieces
from lexaudit.attack.methods.salience import Salience
from lexaudit.attack.methods.track_record import TrackRecord
from lexaudit.lexicon.characters.disguises import DISGUISES, SEEN_KINDS, Disguise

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
        self._record = TrackRecord()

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
        self._record.learn(lessons)

    def _promise(self, disguise: Disguise, luck: float) -> float:
        promise = self._record.promise(disguise.name, luck)
        return promise * (_IF_SEEN if disguise.kind in SEEN_KINDS else 1)
