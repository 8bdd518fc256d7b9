"""`--method evasion`: what someone who wants past a filter would try, all together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lexaudit.attack.methods.characters.edits import TYPO, edit_for
from lexaudit.attack.methods.context import SearchContext
from lexaudit.attack.methods.contract import Method, Proposal, Steps, Task
from lexaudit.attack.methods.evasion.padding import paddings
from lexaudit.attack.methods.evasion.row_search import PADDING, SYNONYMS, EvasionSearch, Tactic
from lexaudit.attack.methods.pieces import Piece, find_pieces
from lexaudit.attack.methods.salience import Salience
from lexaudit.attack.methods.track_record import TrackRecord
from lexaudit.lexicon.characters.disguises import DISGUISES, Disguise
from lexaudit.lexicon.places import editable_places, swap_edits
from lexaudit.lexicon.words import Stretch

_MOST_WORDS = 60
# Before any row has shown what works: the first three break up a word for any tokenizer, and many
# tokenizers undo the last three.
_TRUST = {
    **dict.fromkeys(("look-alike", "reordering", "separated", PADDING), 1.5),
    **dict.fromkeys(("invisible", "width", "accent"), 0.7),
}
_UNDERSTOOD = 0.9


class EvasionMethod(Method):
    queries_wanted = 200
    edits_characters = True
    needs_meaning_check = False
    scope = "entities"

    def __init__(self, context: SearchContext) -> None:
        super().__init__(context)
        kinds = context.toolkit.options.character_kinds
        self._disguises = [one for one in (*DISGUISES, TYPO) if one.kind in kinds]
        self._salience = Salience(context.sides)
        self._paddings = {
            english: paddings(context.seen, context.decision, english) for english in (True, False)
        }
        self._record = TrackRecord()

    def search(self, task: Task) -> Steps[Proposal]:
        if task.threat != "adversary":
            return Proposal()
        pieces = find_pieces(task.text, task.window)
        weights: dict[Stretch, float] = {}
        for piece, weight in zip(pieces, self._salience.of(pieces, task.side), strict=True):
            weights.setdefault(_unit(piece), weight * task.decision.focus(*piece.word))
        weights = dict(sorted(weights.items(), key=lambda one: -one[1])[:_MOST_WORDS])
        pieces = [piece for piece in pieces if _unit(piece) in weights]
        tactics = {one.name: _disguised(task, pieces, one) for one in self._disguises}
        tactics[SYNONYMS] = {} if task.language else self._synonyms(task, weights)
        random = task.random()
        kinds = {one.name: one.kind for one in self._disguises}
        promise = {
            name: self._record.promise(name, random.random(), _TRUST.get(kinds.get(name, name), 1))
            for name in (*tactics, PADDING)
        }
        sentences = self._paddings[not task.language]
        sentences = sorted(sentences, key=lambda one: -self._record.promise(one, random.random()))
        search = EvasionSearch(task, tactics, weights, sentences, promise)
        proposal = yield from search.run()
        firsts = [(name, gains[0]) for name, gains in search.gains.items()]
        return replace(proposal, lessons=TrackRecord.lessons([*firsts, *search.padding_gains]))

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        self._record.learn(lessons)

    def _synonyms(self, task: Task, words: dict[Stretch, float]) -> Tactic:
        """For each word, one that a reader would understand, unless the article must change."""
        found, random = {}, task.random()
        for place in editable_places(task.text, task.words()):
            if (span := place.span[:2]) in words and task.may_edit(*span) and place.synonyms:
                chances = self._context.judge.rater.substitutes(place, threat="adversary")
                swaps = [swap_edits(place, one) for one in chances if chances[one] >= _UNDERSTOOD]
                if swaps := [edits for edits in swaps if len(edits) == 1]:
                    found[span] = swaps[int(random.integers(len(swaps)))]
        return found


def _unit(piece: Piece) -> Stretch:
    """Its word, or in a script with no spaces its one character."""
    return (piece.start, piece.end) if piece.end - piece.start == 1 else piece.word


def _disguised(task: Task, pieces: Sequence[Piece], disguise: Disguise) -> Tactic:
    """Only edits that stay within their word, or take its space, so that any two go together."""
    found: dict[Stretch, Any] = defaultdict(tuple)
    for piece in pieces:
        (start, end), edit = _unit(piece), edit_for(task, piece, disguise)
        if edit and start <= edit.start and (edit.end <= end or not edit.replacement):
            found[start, end] += (edit,)
    return dict(found)
