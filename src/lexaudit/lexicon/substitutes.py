"""A word's dictionary synonyms, inflected as the word is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from lexaudit.lexicon import wordnet
from lexaudit.lexicon.parts_of_speech import PartOfSpeech

_UNIVERSAL_TAGS: dict[str, PartOfSpeech] = {
    "NOUN": "noun",
    "VERB": "verb",
    "ADJ": "adjective",
    "ADV": "adverb",
}
_BASE_TAGS: dict[PartOfSpeech, str] = {
    "noun": "NN",
    "verb": "VB",
    "adjective": "JJ",
    "adverb": "RB",
}


@dataclass(frozen=True, slots=True)
class Reading:
    lemma: str
    part: PartOfSpeech
    tag: str


@dataclass(frozen=True, slots=True)
class Synonym:
    word: str
    tag: str
    """The Penn tag of the reading under which it stands for the original."""
    closeness: float
    """Near 1 when the two share the commonest sense of each; falls with rarer senses."""
    same_sense: bool
    synset: int
    """The sense behind the strongest link."""


@lru_cache(maxsize=100_000)
def readings(word: str) -> tuple[Reading, ...]:
    """Each way to parse a lower-case word: `leads` is a plural noun or a verb."""
    import lemminflect

    found = [Reading(word, part, tag) for part, tag in _BASE_TAGS.items()]
    for universal, lemmas in lemminflect.getAllLemmas(word).items():
        for lemma in lemmas if universal in _UNIVERSAL_TAGS else ():
            found += [
                Reading(lemma, _UNIVERSAL_TAGS[universal], tag)
                for tag, forms in _inflections(lemma, universal).items()
                if word in forms and lemma != word
            ]
    return tuple(reading for reading in found if wordnet.knows(reading.lemma, reading.part))


@lru_cache(maxsize=20_000)
def synonyms(word: str) -> tuple[Synonym, ...]:
    links: dict[tuple[str, str], list[tuple[float, bool, int]]] = {}
    banned = opposites(word) | {reading.lemma for reading in readings(word)} | {word}
    for reading in readings(word):
        for relative in wordnet.relatives(reading.lemma, reading.part):
            form = _inflect(relative.word, reading)
            if form and form not in banned and relative.word not in banned:
                strength = 1 / ((1 + relative.sense) * (1 + relative.own_sense))
                link = (strength, not relative.similar_only, relative.synset)
                links.setdefault((form, reading.tag), []).append(link)
    return tuple(
        Synonym(
            form,
            tag,
            min(1.0, sum(strength for strength, _, _ in found)),
            any(same_sense for _, same_sense, _ in found),
            max(found)[2],
        )
        for (form, tag), found in links.items()
    )


@lru_cache(maxsize=20_000)
def opposites(word: str) -> frozenset[str]:
    """The antonyms of the word and of its commoner synonyms, and the adverbs made from those."""
    return frozenset(_opposites(word))


def _opposites(word: str) -> Iterator[str]:
    for reading in readings(word):
        near = wordnet.relatives(reading.lemma, reading.part)
        for lemma in (reading.lemma, *(one.word for one in near if one.sense + one.own_sense < 2)):
            for antonym in wordnet.antonyms(lemma, reading.part):
                yield _inflect(antonym, reading) or antonym


def article_for(word: str) -> str:
    if word.startswith(("hour", "honest", "hono", "heir")):
        return "an"
    consonant_sound = (
        "eu",
        "one",
        "once",
        "use",
        "usu",
        "uti",
        "ubi",
        "unif",
        "uniq",
        "unit",
        "univ",
    )
    return "an" if word[:1] in "aeiou" and not word.startswith(consonant_sound) else "a"


def _inflect(lemma: str, like: Reading) -> str | None:
    """Only forms that the dictionary lists: rules would coin words such as `beautifuler`."""
    if like.tag == _BASE_TAGS[like.part]:
        return lemma
    universal = next(tag for tag, part in _UNIVERSAL_TAGS.items() if part == like.part)
    forms = _inflections(lemma, universal).get(like.tag)
    return forms[0] if forms and forms[0].isalpha() else None


@lru_cache(maxsize=100_000)
def _inflections(lemma: str, universal: str) -> dict[str, tuple[str, ...]]:
    import lemminflect

    forms = dict(lemminflect.getAllInflections(lemma, universal))
    if "VBD" in forms:
        forms.setdefault("VBN", forms["VBD"])  # listed only where it differs
    return forms
