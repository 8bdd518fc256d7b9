"""The guided method: which edits to consider for a row, and what to expect of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexaudit.attack.guided.candidates import substitutes, usable_synonyms
from lexaudit.attack.guided.editable import CONNECTIVES, editable_words, edits_for
from lexaudit.attack.guided.experience import Experience
from lexaudit.attack.guided.row_search import Candidate, RowSearch
from lexaudit.attack.guided.scale import Margins
from lexaudit.attack.guided.typos import typos
from lexaudit.attack.meaning import entails_both_ways
from lexaudit.attack.scores import Floats, rival
from lexaudit.attack.search import Method, Proposal, Steps, Task, consult
from lexaudit.attack.setting import Setting
from lexaudit.attack.shadow import Shadow
from lexaudit.core.edits import Edit
from lexaudit.lexicon.sentences import sentence_at
from lexaudit.lexicon.substitutes import synonyms
from lexaudit.lexicon.vectors import WordVectors
from lexaudit.lexicon.words import Word
from lexaudit.models.masked_lm import Filling, Gap, MaskedLanguageModel

_LEAST_NATURALNESS = 0.15
_MOST_CANDIDATES = 200
_MOST_EDITS = 24
_MOST_PLACES = 36
_FEWEST_EDITS = 4
_SPARE_PLACES = 4


@dataclass(frozen=True)
class Place:
    word: Word
    article: Word | None

    @property
    def spelling(self) -> str:
        return self.word.text.lower()


@dataclass(frozen=True)
class Aim:
    """A row's present class and the class to push it to."""

    present: int
    target: int
    reach: float
    """One word's weight in a text of this length, times the model's observed sensitivity."""

    @property
    def direction(self) -> str:
        return f"{self.present}>{self.target}"


class GuidedMethod(Method):
    name = "guided"
    queries_wanted = 1000

    def __init__(
        self,
        setting: Setting,
        vectors: WordVectors,
        shadow: Shadow,
        language_model: MaskedLanguageModel,
        *,
        with_typos: bool,
    ) -> None:
        self._setting, self._vectors, self._shadow = setting, vectors, shadow
        self._language_model = language_model
        self._with_typos = with_typos
        self._margins = Margins(setting.labels, [answer for _, answer in setting.seen])
        self._experience = Experience()

    def search(self, task: Task) -> Steps[Proposal]:
        words = [word.text.lower() for word in task.words()]
        aim = self._aim(task, words)
        most_edits = min(
            max(_FEWEST_EDITS, round(len(words) ** 0.5), len(words) // 10), _MOST_EDITS
        )
        places = self._best_places(
            task, aim, min(most_edits + _SPARE_PLACES + task.budget // 10, _MOST_PLACES)
        )
        gaps = [_gap(task.text, place) for place in places]
        fillings = yield from consult(self._language_model.fill, gaps)
        candidates = [
            candidate
            for place, filling in zip(places, fillings, strict=True)
            for candidate in self._candidates(task, aim, place, filling)
        ]
        # The seed settles ties, as between words that the profile cannot tell apart.
        candidates = [candidates[at] for at in task.random().permutation(len(candidates))]
        candidates.sort(key=lambda one: -(one.gain + one.spread) * one.naturalness)
        del candidates[_MOST_CANDIDATES:]
        if not candidates:
            return Proposal()
        entailment = self._setting.entailment if self._setting.checks_meaning else None
        search = RowSearch(task, candidates, most_edits, self._margins, entailment)
        edits, first_flip = yield from search.run()
        return Proposal(edits, list(self._lessons(aim, candidates, search)), first_flip)

    def meaning_kept(self, task: Task, edits: Sequence[Edit]) -> Steps[bool]:
        swaps = [edit for edit in edits if edit.kind != "typo"]
        return entails_both_ways(self._setting.entailment, task.text, swaps)

    def learn(self, lessons: Sequence[list[Any]]) -> None:
        for row in lessons:
            for lesson in row:
                self._experience.absorb(lesson)

    def _aim(self, task: Task, words: Sequence[str]) -> Aim:
        labels = self._setting.labels
        leaning = self._shadow.scores(words).sum(axis=0)
        target = labels.index(task.target) if task.target else rival(task.answer, labels, leaning)
        reach = (16 / max(len(words), 4)) ** 0.5 * self._experience.scale
        return Aim(labels.index(task.answer.label), target, reach)

    def _support(self, aim: Aim, words: Sequence[str]) -> Floats:
        """How much each word, read alone, favours the present class over the target."""
        scores = self._shadow.scores(words)
        if not self._margins.visible:
            # A bare label says which side a word is on, and the shadow says by how much.
            scores = (scores + 2 * self._shadow.predicted(words)) / 2
        support: Floats = (scores[:, aim.present] - scores[:, aim.target]) / 2
        return support

    def _best_places(self, task: Task, aim: Aim, count: int) -> list[Place]:
        """The words whose synonyms promise most, before the language model's costly opinion."""
        places = [Place(*pair) for pair in editable_words(task)]
        promise: dict[str, float] = {}
        for word in dict.fromkeys(place.spelling for place in places):
            options = usable_synonyms(word)
            if options or (self._with_typos and typos(word)):
                gains, spreads = self._expect(aim, word, [word, *(one.word for one in options)])
                closeness = np.sqrt([self._with_typos, *(one.closeness for one in options)])
                promise[word] = float(np.sort((gains + spreads) * closeness)[-3:].sum())
        places = [place for place in places if place.spelling in promise]
        return sorted(places, key=lambda place: -promise[place.spelling])[:count]

    def _expect(self, aim: Aim, word: str, replacements: Sequence[str]) -> tuple[Floats, Floats]:
        """The mean and spread of each replacement's gain, as fitted on SST-2 training rows."""
        support = self._support(aim, [word, *replacements])
        drop = support[0] - support[1:]
        guessed = np.array([other not in self._shadow.measured for other in replacements])
        gains = 0.04 + 0.02 * drop + 0.13 * np.maximum(drop, 0)
        spreads = 0.07 + 0.06 * np.abs(drop) + 0.02 * abs(support[0]) + 0.04 * guessed
        if word in CONNECTIVES:
            gains, spreads = np.full_like(gains, 0.15), np.full_like(spreads, 0.3)
        corrections = [
            self._experience.correction(aim.direction, word, other) for other in replacements
        ]
        return aim.reach * (gains + corrections), aim.reach * spreads

    def _candidates(
        self, task: Task, aim: Aim, place: Place, filling: Filling
    ) -> Iterator[Candidate]:
        word = place.spelling
        natural = {
            one.word: one.naturalness * self._experience.trust(word, one.word)
            for one in substitutes(word, filling, self._vectors)
        }
        natural = {other: value for other, value in natural.items() if value >= _LEAST_NATURALNESS}
        slips = dict.fromkeys(typos(word) if self._with_typos else (), 0.5)
        options = {**slips, **natural}
        for other, gain, spread in zip(
            options, *self._expect(aim, word, list(options)), strict=True
        ):
            kind: Any = "word" if other in natural else "typo"
            if edits := edits_for(task, place.word, place.article, other, kind):
                yield Candidate(word, other, edits, options[other], float(gain), float(spread))

    def _lessons(
        self, aim: Aim, candidates: Sequence[Candidate], search: RowSearch
    ) -> Iterator[list[Any]]:
        if search.first_gain is not None:
            expected = sum(candidates[at].gain for at in search.asked[0]) / self._experience.scale
            yield ["scale", round(max(expected, 0.0), 3), round(search.first_gain, 3)]
        for at, kept in search.verdicts.items():
            yield ["meaning", candidates[at].word, candidates[at].replacement, kept]
        learned = search.belief.learned
        for at in sorted({at for chosen in search.asked for at in chosen}):
            one = candidates[at]
            surprise = (search.belief.gains[at] - one.gain) / aim.reach
            evidence = round(float(surprise), 3), round(float(learned[at]), 3)
            yield ["gain", aim.direction, one.word, one.replacement, *evidence]


def _gap(text: str, place: Place) -> Gap:
    start, end = sentence_at(text, place.word.start)
    words = [place.spelling, *CONNECTIVES.get(place.spelling, ())]
    words += [one.word for one in synonyms(place.spelling)]
    return Gap(text[start : place.word.start], text[place.word.end : end], words)
