"""Choices of wording that belong to one kind of text: requests, search queries or news."""

import re
from collections.abc import Iterator

from lexaudit.core.edits import Edit
from lexaudit.lexicon.slots import tag_of
from lexaudit.lexicon.text_kinds import is_verb
from lexaudit.lexicon.words import match_case

_CLAUSE_START = r"(?:^|(?<=[.!?,] ))"
_DAY = "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"


class _Choices:
    """Groups of phrases, any of which can stand for another where the pattern around them holds."""

    def __init__(self, before: str, after: str, *groups: str) -> None:
        self._groups = {
            phrase.lower(): group.split("|") for group in groups for phrase in group.split("|")
        }
        longest_first = sorted(map(re.escape, self._groups), key=len, reverse=True)
        self._pattern = re.compile(f"(?ai){before}(?:{'|'.join(longest_first)})(?={after})")

    def edits(self, text: str) -> Iterator[Edit]:
        for found in self._pattern.finditer(text):
            for other in self._groups[found[0].lower()]:
                if other.lower() != found[0].lower():
                    # The capital of `I` is no sign of where a sentence starts, but these all do.
                    written = other.lower() if text.islower() else match_case(other, found[0][0])
                    yield Edit(*found.span(), written, "grammar")


_REQUESTS = _Choices(
    _CLAUSE_START,
    r" (?!not\b|pl)\w",
    "how do I|how can I|how would I|what's the best way to|what do I need to do to",
    "where do I|where can I",
    "can you|could you|would you be able to",
    "can I|am I able to|is it possible for me to|is there a way for me to|would I be able to",
    "I want to|I'd like to|I would like to|I need to|I wish to",
    "do I need to|do I have to|am I required to",
    "what do I do|what should I do|what can I do",
    "is there a way to|is there any way to|is it possible to",
    "is there a way I can|is there any way I can",
    "how long does it take|how long will it take|how much time does it take",
    "I think|I believe|it looks like|it seems",
    "I can't|I cannot|I'm unable to|I'm not able to",
    "I don't know|I'm not sure|I have no idea",
    "tell me|can you tell me|could you tell me|please tell me",
)
_BEFORE_AN_ORDER = ("please", "can you", "could you", "could you please", "go ahead and")
_QUERIES = _Choices(
    "^",
    r" \w",
    "how to|how do I|how do you|how can I",
    "what is|what's|whats",
    "definition of|meaning of|define",
    "where to|where can I|where can you",
)
_QUERY_ARTICLE = re.compile(r"(?<=\w )(?:the|an?) (?=(?!few|little|lot|or|and|to|in|of)[a-z]{3})")
_NEWS = (
    (re.compile(r"(?<=\d )percent\b"), "per cent"),
    (re.compile(r"(?<=\d )per cent\b"), "percent"),
    (re.compile(r"\bU\.S\.(?= [a-z])"), "US"),
    (re.compile(r"\bU\.([KN])\.(?= [a-z])"), r"U\1"),
    (re.compile(r"(?<=[Tt]he )United States(?= [a-z])"), "U.S."),
    (re.compile(rf"\b(said|[a-z]{{3,}}ed) on ({_DAY})\b"), r"\1 \2"),
    (re.compile(rf"\b(said|announced|reported) ({_DAY})\b(?!['’])"), r"\1 on \2"),
    (re.compile(r"\b(said|says) that (?=(?:he|she|it|they|the|there) )"), r"\1 "),
    (re.compile(r"\b(said|says) (?=(?:he|she|they|there) )"), r"\1 that "),
)


def of_requests(text: str) -> Iterator[Edit]:
    """Other ways to ask, and to give an order."""
    yield from _REQUESTS.edits(text)
    order = re.match(r"([A-Za-z][a-z]+) (\w+)", text)
    if not order or "?" in text or "please" in text.lower():
        return
    verb = order[1].lower()
    is_noun = tag_of(order[2].lower()).startswith(("VB", "MD"))
    if is_verb(verb) and not is_noun and verb not in ("do", "have", "are", "am", "need", "thank"):
        for phrase in _BEFORE_AN_ORDER:
            yield Edit(*order.span(1), match_case(f"{phrase} {verb}", order[1]), "grammar")


def of_queries(text: str) -> Iterator[Edit]:
    """Other ways to start a question, and an article left out, as searchers do."""
    yield from _QUERIES.edits(text)
    yield from (Edit(*found.span(), "", "grammar") for found in _QUERY_ARTICLE.finditer(text))


def of_news(text: str) -> Iterator[Edit]:
    """What one newspaper's style guide asks for and another's does not."""
    for pattern, other in _NEWS:
        for found in pattern.finditer(text):
            yield Edit(*found.span(), found.expand(other), "grammar")
