"""Which words and phrases of a text may be replaced, and the edits that do it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lexaudit.core.edits import Edit
from lexaudit.lexicon.inflection import article_for
from lexaudit.lexicon.parts_of_speech import usual_tag
from lexaudit.lexicon.sentences import sentence_at
from lexaudit.lexicon.slots import NEGATIONS, Slot
from lexaudit.lexicon.substitutes import Synonym, may_open_phrase, readings, synonyms
from lexaudit.lexicon.thesaurus import LONGEST_HEAD
from lexaudit.lexicon.words import Word, match_case

_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety hundred hundreds thousand thousands million millions billion billions dozen dozens half
    quarter once twice first second third fourth fifth sixth seventh eighth ninth tenth"""
_AUXILIARIES = """be am is are was were been being have has had having do does did done doing can
    could may might must shall should will would ca wo ai"""
FIXED_WORDS = NEGATIONS | frozenset(f"{_NUMBERS} {_AUXILIARIES}".split())


@dataclass(frozen=True)
class Place:
    """A word or a set phrase where it stands in a text."""

    span: Word
    article: Word | None
    """The `a` or `an` before it."""
    phrase: Word
    """The longest known phrase that it is part of, or itself. A phrase takes one edit at most."""
    text: str = field(repr=False, compare=False)

    @property
    def spelling(self) -> str:
        return self.span.text.lower()

    @cached_property
    def sentence(self) -> tuple[int, int]:
        start, end = sentence_at(self.text, self.span.start)
        return start, max(end, self.span.end)

    @cached_property
    def slot(self) -> Slot:
        start, end = self.sentence
        return Slot.between(self.text[start : self.span.start], self.text[self.span.end : end])

    @cached_property
    def synonyms(self) -> list[Synonym]:
        return [one for one in synonyms(self.spelling) if self.slot.allows(one)]


def editable_places(text: str, words: Sequence[Word]) -> list[Place]:
    names = [_looks_like_a_name(text, words, at) for at in range(len(words))]
    return [
        Place(span, _article_before(text, words, first), phrase, text)
        for first, last, span, phrase in _spans(text, words)
        if not any(names[first : last + 1])
    ]


def _spans(text: str, words: Sequence[Word]) -> Iterator[tuple[int, int, Word, Word]]:
    """Each known phrase and each word: its first and last word, its span, and its phrase."""
    first = 0
    while first < len(words):
        last = _end_of_phrase(text, words, first)
        start, end = words[first].start, words[last].end
        phrase = Word(start, end, text[start:end])
        if last > first:
            yield first, last, phrase, phrase
        for at in range(first, last + 1):
            if words[at].text.lower() not in FIXED_WORDS:
                yield at, at, words[at], phrase
        first = last + 1


def _end_of_phrase(text: str, words: Sequence[Word], first: int) -> int:
    if not may_open_phrase(*(word.text.lower() for word in words[first : first + 2])):
        return first
    for last in range(min(first + LONGEST_HEAD, len(words)) - 1, first, -1):
        if readings(text[words[first].start : words[last].end].lower()):
            return last
    return first


def swap_edits(place: Place, replacement: str) -> tuple[Edit, ...]:
    """The swap, after the edit of its article if that must change too."""
    span, article = place.span, place.article
    edit = Edit(span.start, span.end, match_case(replacement, span.text))
    if article is None or article.text.lower() == article_for(replacement):
        return (edit,)
    fitted = fitted_article(article.text, span.text, replacement)
    return Edit(article.start, article.end, fitted), edit


def fitted_article(article: str, word: str, replacement: str) -> str:
    """`a` or `an` for the word's replacement, in the case of the article that stood there."""
    shouting = article.isupper() and word.isupper()
    return match_case(article_for(replacement), word if shouting else article)


def _article_before(text: str, words: Sequence[Word], at: int) -> Word | None:
    before = words[at - 1] if at else None
    if before is None or before.text.lower() not in ("a", "an"):
        return None
    return None if text[before.end : words[at].start].strip(" \t\r\n\"'`“‘(") else before


def _looks_like_a_name(text: str, words: Sequence[Word], at: int) -> bool:
    word = words[at]
    if word.text.islower():
        return False
    start, end = sentence_at(text, word.start)
    if text[start:end].isupper() and len(text[start:end].split()) > 1:
        return False
    opens_sentence = at == 0 or words[at - 1].end <= start
    next_is_capital = (
        at + 1 < len(words) and words[at + 1].start < end and words[at + 1].text[0].isupper()
    )
    return (
        not (opens_sentence and word.text.istitle())
        or next_is_capital
        or (usual_tag(word.text).startswith("NNP") and usual_tag(word.text.lower())[:2] != "JJ")
    )
