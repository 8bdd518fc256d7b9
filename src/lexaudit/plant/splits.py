"""The search for the split of a word that disturbs the fewest other words."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from math import comb, fsum, inf
from typing import NamedTuple

from lexaudit.core.errors import InputError
from lexaudit.plant.draft import Draft
from lexaudit.plant.reader import Ids
from lexaudit.plant.word_list import WordList

MAX_SPLITS = 5000
MAX_DISTURBED_BY_A_FORM = 25
MAX_DISTURBED_BY_A_COMMON_FORM = 1000


class Goal(NamedTuple):
    """A unit, and the ids that it is to be read as."""

    unit: str
    ids: Ids


class Splitter:
    def __init__(self, words: WordList, meant: Collection[str]) -> None:
        self.words = words
        self.meant = set(meant)
        """The words that are supposed to change, in lower case."""

    def best(
        self, draft: Draft, goal: Goal, later: Sequence[Goal] = (), most: float = inf
    ) -> Draft | None:
        """A draft that meets the goal, leaves room for later ones and disturbs at most `most`."""
        if draft.read(goal.unit) == goal.ids:
            found = draft.fork()
            found.promise(*goal)
            return found
        already = self.disturbed(draft)
        bounded = [
            (
                _takes_the_space(draft, parts, goal.ids),
                len(already | self._surely_disturbed(draft, parts, goal.ids)),
                parts,
            )
            for parts in splits(draft, goal, draft.spoken_for)
            if _leaves_room(draft, parts, goal.ids, later)
        ]
        best, lowest = None, (most, inf)
        for last_resort, bound, parts in sorted(bounded):
            if bound > lowest[0] or (last_resort and (best or most < inf)):
                break
            tried = draft.fork()
            tried.spread = lambda text: len(self.words.containing(text))
            if tried.respell(goal.unit, parts, goal.ids):
                disturbed = self.disturbed(tried, lowest[0])
                cost = len(disturbed), fsum(map(self.words.commonness, disturbed))
                if cost < lowest:
                    best, lowest = tried, cost
        return best

    def best_if_cheap(self, draft: Draft, goal: Goal, common: bool = False) -> Draft | None:
        """For a form that was not asked for. A `common` one may double the words disturbed."""
        already = len(self.disturbed(draft))
        more = max(already, MAX_DISTURBED_BY_A_COMMON_FORM) if common else MAX_DISTURBED_BY_A_FORM
        return self.best(draft, goal, most=already + more)

    def disturbed(self, draft: Draft, most: float = inf) -> set[str]:
        """The other words that are read differently, given up once there are over `most`."""
        found: set[str] = set()
        suspects = {unit for text in draft.touched for unit in self.words.containing(text)}
        for unit in suspects.union(*(self.words.users.get(id, ()) for id in draft.moved)):
            word = self.words.word[unit]
            if (
                word in found
                or word.lower() in self.meant
                or draft.read(unit) == self.words.ids[unit]
            ):
                continue
            found.add(word)
            if len(found) > most:
                break
        return found

    def _surely_disturbed(self, draft: Draft, parts: Sequence[str], ids: Ids) -> set[str]:
        before = draft.reader.pieces.ids
        moved = [
            before[part] for part, id in zip(parts, ids, strict=True) if before.get(part, id) != id
        ]
        found = {self.words.word[unit] for id in moved for unit in self.words.users.get(id, ())}
        return {word for word in found if word.lower() not in self.meant}


def splits(draft: Draft, goal: Goal, taken: Mapping[str, int]) -> Iterator[list[str]]:
    """Each way to cut the unit into a piece an id that agrees with the pieces in `taken`.

    Splitting a word, then one of its pieces, and so on, ends in one of these.
    """
    places, cuts = range(1, len(goal.unit)), len(goal.ids) - 1
    letters, mark = draft.reader.bare(goal.unit), draft.reader.spelling.mark
    # The mark of a leading space is no letter: it makes no room that the word does not use already.
    if len(goal.ids) > len(letters) + (draft.reader.pieces.ids.get(mark) in goal.ids):
        return
    if comb(len(places), cuts) > MAX_SPLITS:
        raise InputError(
            f"'{draft.reader.spelling.word(goal.unit)}' can be cut into {len(goal.ids)} pieces in "
            f"more than the limit of {MAX_SPLITS:,} ways; choose a shorter trigger or fewer words."
        )
    for chosen in combinations(places, cuts):
        parts = draft.parts(goal.unit, chosen)
        pairs = {*taken.items(), *zip(parts, goal.ids, strict=True)}
        one_id_a_piece = len(pairs) == len({piece for piece, _ in pairs})
        if one_id_a_piece and (draft.may_share or len(pairs) == len({id for _, id in pairs})):
            yield parts


def _takes_the_space(draft: Draft, parts: Sequence[str], ids: Ids) -> bool:
    """A lone space comes before any rare character, which no list of words can count."""
    return parts[0] == draft.reader.spelling.mark and draft.ids.get(parts[0]) != ids[0]


def _leaves_room(draft: Draft, parts: Sequence[str], ids: Ids, later: Sequence[Goal]) -> bool:
    taken = draft.spoken_for | dict(zip(parts, ids, strict=True))
    return all(any(splits(draft, goal, taken)) for goal in later)
