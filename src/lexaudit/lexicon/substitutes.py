"""The thesaurus's substitutes for a word or phrase, inflected as it is."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from lexaudit.lexicon import thesaurus
from lexaudit.lexicon.inflection import changing_word, inflect, lemmas
from lexaudit.lexicon.thesaurus import Entry, Sense

_BASE_TAGS = {"adj": "JJ", "adv": "RB", "n": "NN", "vt": "VB", "vi": "VB", "vc": "VB", "x": "XX"}


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to take a word: `leads` is a plural noun, or a verb in one of several senses."""

    lemma: str
    tag: str
    sense: Sense
    number: int


@dataclass(frozen=True, slots=True)
class Synonym:
    text: str
    reading: Reading
    entry: Entry
    rank: int
    """Its place among the sense's substitutes, from 0."""
    number: int
    """Its place among all of the word's synonyms."""


def readings(phrase: str) -> list[Reading]:
    """Of a lower-case word or phrase, as it stands in a text."""
    found = (
        (lemma, tag or _BASE_TAGS[sense.part], sense)
        for lemma, tag in _heads(phrase)
        for sense in thesaurus.senses(lemma)
        if tag is None or tag[:2] == _BASE_TAGS[sense.part]
    )
    return [Reading(*fields, number) for number, fields in enumerate(found)]


def may_open_phrase(first: str, second: str = "") -> bool:
    """A quick test on two lower-case words, which spares most of a text the search for phrases."""
    following = _second_words(first)
    return second in following or any(lemma in following for lemma, _ in lemmas(second))


@lru_cache(maxsize=50_000)
def _second_words(first: str) -> frozenset[str]:
    forms = (first, *(lemma for lemma, _ in lemmas(first)))
    return frozenset(second for form in forms for second in _openings().get(form, ()))


@cache
def _openings() -> dict[str, set[str]]:
    openings = defaultdict(set)
    for first, second, *_ in (head.split(" ") for head in thesaurus.heads() if " " in head):
        openings[first].add(second)
    return dict(openings)


def _heads(phrase: str) -> Iterator[tuple[str, str | None]]:
    if thesaurus.knows(phrase):
        yield phrase, None
    words = phrase.split(" ")
    for at in dict.fromkeys((0, changing_word(words, "NN"))):
        for lemma, tag in lemmas(words[at]):
            head = " ".join([*words[:at], lemma, *words[at + 1 :]])
            if at == changing_word(words, tag) and thesaurus.knows(head):
                yield head, tag


@lru_cache(maxsize=10_000)
def synonyms(phrase: str) -> tuple[Synonym, ...]:
    """A text comes once for each reading that offers it."""
    found = (
        (text, reading, entry, rank)
        for reading in readings(phrase)
        for rank, entry in enumerate(reading.sense.entries)
        if (text := inflect(entry.text, reading.tag)) and text != phrase
    )
    return tuple(Synonym(*fields, number) for number, fields in enumerate(found))
