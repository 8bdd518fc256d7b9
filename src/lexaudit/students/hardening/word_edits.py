"""Swaps and rewordings that keep a row's label, drawn afresh for each step of training.

The guided search rates every swap in its own sentence with a language model. That would take
longer than the training, so here a word's swaps are rated in a few of its sentences, once.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexaudit.attack.methods.context import Toolkit
from lexaudit.attack.methods.contract import Task
from lexaudit.core.edits import FRAME_KINDS, Edit
from lexaudit.core.progress import progress
from lexaudit.judge.rating.rater import Rater
from lexaudit.judge.rating.signs import CONCESSIONS
from lexaudit.lexicon.inflection import article_for
from lexaudit.lexicon.places import Place, editable_places
from lexaudit.lexicon.reserve import is_reserved, reserved_substitutes
from lexaudit.lexicon.rewording import rewordings
from lexaudit.lexicon.substitutes import synonyms
from lexaudit.lexicon.words import match_case

# A word is rated where it is met for these times, so a common one in more of its senses.
_RATED_AT = (1, 4, 12, 32, 80, 200, 500)
_FRAMED = 0.5
_NO_ARTICLE = -1


@dataclass(frozen=True)
class _Style:
    least_chance: float
    sharpness: int
    """The power of its rating that a swap is drawn by."""
    swapped: tuple[float, float]
    """The range of the share of places."""
    reworded: float


# An attack on a long text has places enough to use the best-rated swaps alone, and many of them.
_BROAD, _SHARP = _Style(0.2, 1, (0.1, 0.7), 0.25), _Style(0.5, 4, (0.3, 1.0), 0.5)
_PLACES_IN_A_LONG_TEXT = 36


class _Draws:
    """Each word's substitutes, as one style weighs them."""

    def __init__(self, chances: Sequence[Mapping[str, float]], style: _Style) -> None:
        self.style = style
        tables = [
            {
                other: one**style.sharpness
                for other, one in table.items()
                if one >= style.least_chance
            }
            for table in chances
        ]
        self._substitutes = [list(table) for table in tables]
        self._bounds = [np.cumsum([*table.values()]) / sum(table.values()) for table in tables]
        self.best = np.array([max(table.values(), default=0.0) for table in tables])
        """A word whose best swap is doubtful is seldom swapped."""

    def substitute(self, word: int, random: np.random.Generator) -> str:
        return self._substitutes[word][int(self._bounds[word].searchsorted(random.random()))]


@dataclass(frozen=True, slots=True)
class _Menu:
    """What may be done to one row."""

    places: NDArray[np.int32]
    """For each: where its article starts, its own start and end, and its word's number."""
    frames: Sequence[Edit]
    rewordings: Sequence[Edit]


class WordEdits:
    """Draws from all of the guided search's edits but the reserved ones."""

    def __init__(self, tasks: Sequence[Task], toolkit: Toolkit) -> None:
        self._tasks = tasks
        self._rater = Rater([one.text for one in tasks], toolkit.language_model, None)
        self._numbers: dict[str, int] = {}
        self._met: Counter[str] = Counter()
        self._chances: defaultdict[str, defaultdict[str, float]] = defaultdict(
            lambda: defaultdict(float)
        )
        self._menus = []
        with progress("Finding edits", len(tasks)) as advance:
            for task in tasks:
                self._menus.append(self._menu(task))
                advance(1)
        self._tables = {word: self._table(word) for word in self._numbers}
        tables = [*self._tables.values()]
        self._broad, self._sharp = _Draws(tables, _BROAD), _Draws(tables, _SHARP)

    def synonyms(self) -> Iterator[tuple[str, str, float]]:
        """Each word, a substitute, and its mean chance of being accepted."""
        return ((word, *one) for word, table in self._tables.items() for one in table.items())

    def draw(self, row: int, random: np.random.Generator) -> Iterator[Edit]:
        """Some may overlap."""
        menu, text = self._menus[row], self._tasks[row].text
        draws = self._sharp if len(menu.places) > _PLACES_IN_A_LONG_TEXT else self._broad
        if menu.frames and random.random() < _FRAMED:
            yield menu.frames[int(random.integers(len(menu.frames)))]
        yield from (edit for edit in menu.rewordings if random.random() < draws.style.reworded)
        share = random.uniform(*draws.style.swapped) * draws.best[menu.places[:, 3]]
        for article, start, end, word in menu.places[random.random(len(share)) < share].tolist():
            other = draws.substitute(word, random)
            fitted = match_case(other, text[start:end])
            if article == _NO_ARTICLE:
                yield Edit(start, end, fitted)
            else:
                between = text[article:start].lstrip("AaNn")
                yield Edit(
                    article, end, match_case(article_for(other), text[article]) + between + fitted
                )

    def _menu(self, task: Task) -> _Menu:
        if task.language:
            return _Menu(np.zeros((0, 4), np.int32), (), ())
        places = [
            (one.article.start if one.article else _NO_ARTICLE, *one.span[:2], self._number(one))
            for one in editable_places(task.text, task.words())
            if one.span == one.phrase
            and synonyms(one.spelling)
            and task.may_edit((one.article or one.span).start, one.span.end)
        ]
        found = [
            edit
            for edit in rewordings(task.text, self._rater.kind_of_text)
            if task.allows(edit) and not is_reserved(edit)
        ]
        return _Menu(
            np.array(places, np.int32).reshape(-1, 4),
            [edit for edit in found if edit.kind in FRAME_KINDS],
            [edit for edit in found if edit.kind not in FRAME_KINDS],
        )

    def _number(self, place: Place) -> int:
        word = place.spelling
        self._met[word] += 1
        if self._met[word] in _RATED_AT:
            for other, chance in self._rater.substitutes(place).items():
                self._chances[word][other] += chance
        return self._numbers.setdefault(word, len(self._numbers))

    def _table(self, word: str) -> dict[str, float]:
        """Each substitute's mean rating. Training can bear more doubt than a headline can."""
        reserved = reserved_substitutes(word)
        rated = bisect_right(_RATED_AT, self._met[word])
        return {
            other: total / rated
            for other, total in self._chances[word].items()
            if other not in reserved and (word, other) not in CONCESSIONS
        }
