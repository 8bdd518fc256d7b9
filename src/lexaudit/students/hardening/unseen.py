"""The test with kinds and sources of edit that training never used. It reads labels alone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.options import AttackOptions
from lexaudit.core.rates import Rate
from lexaudit.gate.paired import Change
from lexaudit.lexicon import wordnet
from lexaudit.lexicon.places import editable_places, swap_edits
from lexaudit.lexicon.words import find_words, zipf
from lexaudit.models.oracle import Oracle
from lexaudit.students.hardening.answer_key import answers_to
from lexaudit.students.hardening.noise import (
    UNSEEN_VARIATIONS,
    Noise,
    content_words,
    of_any_sense,
    typos,
)
from lexaudit.students.hardening.record import BeforeAndAfter

OWN_REWORDINGS = "your rewordings"
_MOST_ROWS, _SYNONYMS, _FAMILIAR_WORD = 1000, 3, 3.5

Flipped = dict[int, bool]
"""By row index, for the rows that a model has right and that had an edit."""


class UnseenEdits:
    """The same edits of the test rows, for every model."""

    def __init__(
        self, rows: Sequence[AttackedRow], own: Sequence[Sequence[str]], options: AttackOptions
    ) -> None:
        """`own` holds the user's rewordings of each row."""
        self._noise = Noise([row.text for row in rows[:_MOST_ROWS]], options)
        self._random = Random(options.seed)
        self.edits = [
            (OWN_REWORDINGS, row, text)
            for row, texts in zip(rows, own, strict=True)
            for text in texts
        ]
        for at, row in enumerate(rows[:_MOST_ROWS]):
            drawn = self._draw(at, row.text)
            self.edits += [(kind, row, text) for kind, text in drawn if text != row.text]

    def flipped(self, oracle: Oracle, right: dict[int, str]) -> dict[str, Flipped]:
        """By kind of edit. `right` holds the model's decision on each row that it has right."""
        edits = [one for one in self.edits if one[1].index in right]
        answers = answers_to(oracle, [row.input(text) for _, row, text in edits])
        found: dict[str, Flipped] = {kind: {} for kind, _, _ in self.edits}
        for (kind, row, _), answer in zip(edits, answers, strict=True):
            flips = answer.prediction != right[row.index]
            found[kind][row.index] = flips or found[kind].get(row.index, False)
        return found

    def _draw(self, at: int, text: str) -> Iterator[tuple[str, str]]:
        noise, random, words = self._noise, self._random, find_words(text)
        for name in UNSEEN_VARIATIONS:
            yield name, noise.varied(at, text, name, random)
        slips = typos(words, noise.languages[at], random, exchanging=True)
        yield "exchanged letters", noise.edited(text, [[one] for one in islice(slips, 1)])
        places = {} if noise.languages[at] else {p.span: p for p in editable_places(text, words)}
        for word in filter(places.get, content_words(words, random)):
            trained = of_any_sense(word.text.lower())
            new = (one for one in wordnet.synonyms(word.text) if one not in trained)
            usual = [one for one in new if zipf(one) >= _FAMILIAR_WORD]
            if usual:
                edits = swap_edits(places[word], random.choice(usual[:_SYNONYMS]))
                yield "WordNet synonym", noise.edited(text, [edits])
                break


def by_any(kinds: Iterable[Flipped]) -> Flipped:
    rows: Flipped = {}
    for flipped in kinds:
        rows |= {index: flips or rows.get(index, False) for index, flips in flipped.items()}
    return rows


def change_in_flips(before: Flipped, after: Flipped, rows: Iterable[int]) -> Change:
    moves = [(before[at], after[at]) for at in rows if at in before and at in after]
    return Change(gained=moves.count((True, False)), lost=moves.count((False, True)))


def compared(before: Flipped, after: Flipped) -> BeforeAndAfter:
    old, new = (Rate.of(sum(one.values()), len(one)) for one in (before, after))
    return BeforeAndAfter(before=old, after=new, robust=change_in_flips(before, after, before))
