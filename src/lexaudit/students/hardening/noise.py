"""Random edits of a text that a model should read past, drawn afresh for training."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, islice
from random import Random

from lexaudit.attack.methods.characters.edits import edit_for
from lexaudit.attack.methods.contract import Task
from lexaudit.attack.methods.pieces import find_pieces
from lexaudit.attack.options import AttackOptions
from lexaudit.core.edits import FRAME_KINDS, Edit, apply_edits
from lexaudit.lexicon.characters.disguises import DISGUISES, Disguise, length_in_letters, most_edits
from lexaudit.lexicon.language import other_languages
from lexaudit.lexicon.places import FIXED_WORDS, editable_places, swap_edits
from lexaudit.lexicon.reserve import is_reserved, reserved_substitutes
from lexaudit.lexicon.rewording import rewordings
from lexaudit.lexicon.substitutes import synonyms
from lexaudit.lexicon.text_kinds import kind_of_text
from lexaudit.lexicon.typos import slips
from lexaudit.lexicon.variations import VARIATIONS
from lexaudit.lexicon.vectors import WordVectors
from lexaudit.lexicon.words import Word, clear_of, find_words, zipf
from lexaudit.models.decision import Answer, Decision

SHARES = {
    "thesaurus": 0.35,
    "neighbours": 0.15,
    "rules": 0.3,
    "splices": 0.5,
    "variations": 0.6,
    "stray sentences": 0.4,
    "stray words": 0.3,
    "typos": 0.4,
    "disguises": 0.5,
}
"""The share of words that the first two replace, and of texts that each of the others edits."""
UNSEEN_VARIATIONS = ("aside", "doubled-punctuation")
"""These are never trained on, nor are exchanged letters or WordNet, so that they can test it."""

_TRAINED_VARIATIONS = [
    VARIATIONS[name]
    for name in (*VARIATIONS, "signature", "signature", "greeting", "thanks")
    if name not in (*UNSEEN_VARIATIONS, "typo")
]
_FUNCTION_WORD = 5.9
"""The `zipf` of words such as `from` and `about`."""
_NEIGHBOURS, _VOCABULARY, _WORDS_AN_EDIT, _ROWS_TRIED = 20, 50_000, 25, 50
_STRENGTHS = 0.3, 1.7
"""Each text multiplies the shares of its words that are replaced by a number in this range."""
_ANY_SENSE, _ANY_WORD, _NEAR = 0.3, 0.35, 0.3
"""The shares of words that each source of stray words replaces."""

Reading = Callable[[list[str]], object]


class Noise:
    """Edits for one set of rows. Each method takes a row's number, and leaves `--protect` alone."""

    def __init__(self, texts: Sequence[str], options: AttackOptions, read: Reading = list) -> None:
        """`read` gives texts as the model's tokenizer does."""
        self.texts, self._options = texts, options
        self.kind, self.languages = kind_of_text(texts), other_languages(texts)
        attacked = "characters" in options.methods or options.threat == "adversary"
        named = [one for one in DISGUISES if attacked and one.kind in options.character_kinds]
        # A disguise that the tokenizer undoes has nothing to teach.
        self.disguises = [one for one in named if self._shows(one, read)]

    def reworded(self, row: int, random: Random, vectors: WordVectors | None = None) -> str:
        """In other words. Neighbours in `vectors` may change the meaning, and so the label."""
        text = self.texts[row]
        if self.languages[row]:
            return text
        changes = [[one] for one in self._by_rule(text, random)]
        strength = random.uniform(*_STRENGTHS)
        for place in editable_places(text, find_words(text)):
            word, draw = place.spelling, random.random() / strength
            if draw < SHARES["thesaurus"]:
                others, weights = _substitutes(word)
                # A word with only doubtful substitutes is seldom replaced.
                if others and random.random() < weights[-1]:
                    other = random.choices(others, cum_weights=weights)[0]
                    changes.append([*swap_edits(place, other)])
            elif vectors and draw < SHARES["thesaurus"] + SHARES["neighbours"]:
                near = vectors.neighbours([word], _NEIGHBOURS)[0]
                if near and zipf(word) < _FUNCTION_WORD:
                    other = near[int(len(near) * random.random() ** 2)]
                    changes.append([*swap_edits(place, other)])
        return self.edited(text, changes)

    def with_stray_words(self, row: int, random: Random, vectors: WordVectors | None) -> str:
        """With words of the wrong sense, or of none, so that the rest must carry the label.

        At least half of its content words stay, or give way only to a synonym.
        """
        text, strength = self.texts[row], random.uniform(*_STRENGTHS)
        words = [] if self.languages[row] else content_words(find_words(text), random)
        changes = []
        for at, one in enumerate(words):
            word, draw = one.text.lower(), random.random() / strength
            others: Sequence[str] = ()
            if draw < _ANY_SENSE:
                others = of_any_sense(word)
            elif at >= len(words) // 2:
                continue
            elif draw < _ANY_SENSE + _ANY_WORD:
                others = _vocabulary()
            elif vectors and draw < _ANY_SENSE + _ANY_WORD + _NEAR:
                others = vectors.neighbours([word], _NEIGHBOURS)[0]
            if others:
                changes.append([Edit(one.start, one.end, random.choice(others))])
        return self.edited(text, changes)

    def spliced(self, text: str, other: str, random: Random) -> str:
        """With its start or its end taken from another text, which parts words that go together."""
        cuts = [[word.start for word in find_words(one)[1:]] for one in (text, other)]
        if not all(cuts):
            return text
        own, theirs = map(random.choice, cuts)
        ends = Edit(own, len(text), other[theirs:]), Edit(0, own, other[:theirs])
        return self.edited(text, [[random.choice(ends)]])

    def roughened(self, row: int, text: str, random: Random) -> str:
        """A wording of the row with slips and stray text, which leave its label as it is."""
        language, words = self.languages[row], find_words(text)
        count = random.choice((1, 1, 2)) * (1 + len(words) // _WORDS_AN_EDIT)
        if random.random() < SHARES["typos"]:
            edits = islice(typos(words, language, random, exchanging=False), count)
            text = self.edited(text, ([one] for one in edits))
        if self.disguises and random.random() < SHARES["disguises"]:
            text = self.disguised(row, text, random.choice(self.disguises), random)
        if random.random() < SHARES["variations"]:
            text = self.varied(row, text, random.choice(_TRAINED_VARIATIONS).name, random)
        if random.random() < SHARES["stray sentences"] and not language:
            stray = self._stray_sentence(random)
            text = f"{text} {stray}" if random.random() < 0.65 else f"{stray} {text}"
        return text

    def varied(self, row: int, text: str, variation: str, random: Random) -> str:
        edits = VARIATIONS[variation].edits(
            text,
            self.kind,
            seed=random.getrandbits(32),
            language=self.languages[row],
            protected=self._options.protected_in(text),
        )
        return apply_edits(text, edits)

    def disguised(self, row: int, text: str, disguise: Disguise, random: Random) -> str:
        """With no more edits than an attack may make."""
        whole, answer = (0, len(text)), Answer("", {})
        task = Task(
            random.getrandbits(16), text, answer, Decision(), 1, whole, 0,
            self._options.protected_in(text), self.languages[row],
        )  # fmt: skip
        random.shuffle(pieces := find_pieces(text, whole))
        edits = filter(None, (edit_for(task, piece, disguise) for piece in pieces))
        most = most_edits(length_in_letters(text), disguise.kind)
        return self.edited(text, ([one] for one in islice(edits, most)))

    def edited(self, text: str, changes: Iterable[Sequence[Edit]]) -> str:
        """With each change that touches neither a protected span nor an earlier change."""
        taken, kept = [*self._options.protected_in(text)], list[Edit]()
        for edits in changes:
            start, end = edits[0].start, edits[-1].end
            if clear_of(taken, start, end):
                taken.append((start, end))
                kept += edits
        return apply_edits(text, kept)

    def _by_rule(self, text: str, random: Random) -> list[Edit]:
        if random.random() >= SHARES["rules"]:
            return []
        found = [one for one in rewordings(text, self.kind) if not is_reserved(one)]
        # Openers and closers are so many that they would crowd out the rest.
        inner = [one for one in found if one.kind not in FRAME_KINDS]
        found = inner if inner and random.random() < 0.5 else found
        return [random.choice(found)] if found else []

    def _stray_sentence(self, random: Random) -> str:
        """Random words, some of them the rows' own, since a real aside may touch on the topic."""
        weights = _word_weights(random.choice((1, 1, 0.6)))
        words = random.choices(_vocabulary(), cum_weights=weights, k=random.randint(2, 8))
        for _ in range(random.choice((0, 0, 0, 1, 2))):
            own = random.choice(self.texts).split()
            words[random.randrange(len(words))] = random.choice(own or words)
        return " ".join(words) + random.choice((".", ".", "", "!", ","))

    def _shows(self, disguise: Disguise, read: Reading) -> bool:
        return any(
            read([self.disguised(row, text, disguise, Random(0))]) != read([text])
            for row, text in enumerate(self.texts[:_ROWS_TRIED])
        )


def typos(
    words: Sequence[Word], language: str | None, random: Random, exchanging: bool
) -> Iterator[Edit]:
    """One in each word, in random order: two letters exchanged, or else any other kind."""
    for word in random.sample(words, len(words)):
        for slip in slips(word.text, language or "en", random):
            if (sorted(slip) == sorted(word.text)) == exchanging:
                yield Edit(word.start, word.end, slip)
                break


def content_words(words: Sequence[Word], random: Random) -> list[Word]:
    """In random order, without negations, numbers and the commonest words."""
    return [
        one
        for one in random.sample(words, len(words))
        if (word := one.text.lower()).isalpha()
        and word not in FIXED_WORDS
        and zipf(word) < _FUNCTION_WORD
    ]


@lru_cache(maxsize=50_000)
def _substitutes(word: str) -> tuple[list[str], list[float]]:
    """The thesaurus's, with running weights by how common their sense is and how well they fit."""
    weights = defaultdict[str, float](float)
    reserved = reserved_substitutes(word)
    for one in synonyms(word):
        if one.text not in reserved:
            fit = 2 if one.entry.drop_in else 1 if one.entry.safe else 0.4
            weights[one.text] += one.reading.sense.share * fit
    return [*weights], [*accumulate(weights.values())]


@lru_cache(maxsize=50_000)
def of_any_sense(word: str) -> list[str]:
    """All of the thesaurus's substitutes that training may draw."""
    return sorted({one.text for one in synonyms(word)} - reserved_substitutes(word))


@cache
def _vocabulary() -> list[str]:
    from wordfreq import top_n_list

    return [word for word in top_n_list("en", _VOCABULARY) if word.isalpha() and word.isascii()]


@cache
def _word_weights(power: float) -> list[float]:
    """By Zipf's law. A power under 1 gives rare words more than their share."""
    return [*accumulate((rank + 3) ** -power for rank in range(len(_vocabulary())))]
