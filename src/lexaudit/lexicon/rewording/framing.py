"""Words around a text that take no side: openers, closers and politeness."""

import re
from collections.abc import Iterator, Sequence

from lexaudit.core.edits import Edit
from lexaudit.lexicon.inflection import lemmas
from lexaudit.lexicon.rewording.orthography import is_ordinary
from lexaudit.lexicon.sentences import sentence_at, split_sentences
from lexaudit.lexicon.slots import BE, HAVE, tag_of
from lexaudit.lexicon.text_kinds import LONGEST_SHORT_TEXT, TextKind, is_verb
from lexaudit.lexicon.words import Word, match_case

# Phrases that reviewers really write, and that blind readers mostly found natural.
OPINION_OPENERS = (
    *("honestly", "frankly", "to be honest", "in all honesty", "quite honestly", "quite frankly"),
    *("in my opinion", "in my view", "if you ask me", "to my mind", "as I see it", "for me"),
    *("personally", "I have to say", "I must say", "it has to be said", "I won't lie", "in truth"),
    *("truth be told", "for what it's worth", "no doubt about it", "no question about it"),
    *("basically", "in short", "simply put", "put simply", "in a nutshell", "in essence"),
    *("to sum up", "all in all", "overall", "all things considered", "ultimately", "in the end"),
    *("at the end of the day", "when all is said and done", "bottom line", "long story short"),
)
OPINION_CLOSERS = (
    *("in my opinion", "in my view", "if you ask me", "as I see it", "I think", "I'd say"),
    *("at least in my opinion", "at least in my view", "at least for me", "or so it seems to me"),
    *("as far as I'm concerned", "in my humble opinion", "I must say", "I have to say"),
    *("I have to admit", "to be honest", "no doubt about it", "that's for sure"),
)
GREETINGS = ("hi", "hello", "hey", "hi there", "good morning")
QUESTION_OPENERS = ("quick question", "just wondering", "excuse me", "sorry to bother you")
QUESTION_CLOSERS = ("thanks", "thank you", "thanks in advance", "please let me know")
# Friends are not so polite.
_BETWEEN_FRIENDS = {"hi", "hey", "quick question", "just wondering", "please let me know"}

_Phrases = tuple[str, ...]

_FEWEST_WORDS = 3
_ALREADY_FRAMED = re.compile(
    r"(?:\S+ ){0,3}?(?:hi|hello|hey|dear|morning|sorry|excuse)\b|\w+ ?[,:!.]|(?:and|but|so|yet|or"
    r"|yes|yeah|yup|no(?! \w+ )|ok|okay|oh|well|lol|haha|oops|alright|instead|however"
    r"|then|still|in (?:the end|short|fact))\b",
    re.IGNORECASE,
)
_HAS_ITS_STANCE = re.compile(
    r"\w+ly ?,|(?:or|apparently|presumably|supposedly|maybe|perhaps)\b", re.IGNORECASE
)
_NOT_THE_WRITERS = re.compile(r"\?|\b(?:said|announced|according to)\b")
_QUESTION_STARTS = {
    *("what", "when", "where", "why", "who", "which", "how", "can", "could", "will", "would"),
    *("should", "may", "do", "does", "did", "is", "are", "am", "has", "have"),
}
_MESSAGE_STARTS = {"i", "we", "you", "u", "my", "our", "your", "there", "please", "if", "thanks"}
_PERSONAL = re.compile(r"\b(?:i|my|me|you|your|u|ur|please|pls)\b|\?", re.IGNORECASE)
_POLITE = re.compile(r"\b(?:please|pls|plz|thanks?|thx)\b", re.IGNORECASE)
_REQUEST = re.compile(
    r"(?:^|(?<=[.!?,] ))(?:can|could|would) you(?= (?:help|tell|explain|check|send|let|show|give"
    r"|look|cancel|fix|call|confirm|assist|find)\b)",
    re.IGNORECASE,
)
_PLEASE = re.compile(r"(?<=\w )(you) please(?= \w)|\b(\w+) ?,? please(?= ?[.?!]|\Z)", re.IGNORECASE)


def frames(text: str, words: Sequence[Word], kind: TextKind) -> Iterator[Edit]:
    """Each replaces the first word, or comes after the last. News and queries take none."""
    if kind not in ("opinions", "requests", "chat") or text.isupper():
        return
    if not _FEWEST_WORDS <= len(words) <= LONGEST_SHORT_TEXT:
        return
    conversational = kind != "opinions"
    first, last = words[0], words[-1]
    comma = " , " if re.search(r" [,.]( |\Z)", text) else ", "
    rest = text[last.end :].strip()
    openers, closers = (_for_message if conversational else _for_opinion)(text, words, rest)
    if kind == "chat":
        openers, closers = (
            tuple(one for one in some if one in _BETWEEN_FRIENDS) for some in (openers, closers)
        )
    if text.islower():
        openers, closers = (tuple(one.lower() for one in some) for some in (openers, closers))
    if not first.start and not _ALREADY_FRAMED.match(text):
        continued, capital = _mid_sentence(words), "x" if text.islower() else "X"
        for opener in openers:
            yield Edit(0, first.end, match_case(opener, capital) + comma + continued, "opener")
    end = len(text.rstrip()) if conversational else last.end
    for closer in closers:
        added = f" {closer.capitalize()}." if conversational else comma + closer
        yield Edit(end, end, added, "closer")


def _for_message(text: str, words: Sequence[Word], rest: str) -> tuple[_Phrases, _Phrases]:
    """A reply or a fragment takes no greeting, and only a plain question takes thanks."""
    opening = re.split("['’]", words[0].text.lower())[0]
    asks = opening in _QUESTION_STARTS and "?" in text[: split_sentences(text)[0][1]]
    greets = opening in _QUESTION_STARTS | _MESSAGE_STARTS
    thanks = asks and rest == "?" and not _POLITE.search(text)
    return GREETINGS * greets + QUESTION_OPENERS * asks, QUESTION_CLOSERS * thanks


def _for_opinion(text: str, words: Sequence[Word], rest: str) -> tuple[_Phrases, _Phrases]:
    """Only a statement takes one. A final `!` is as often a title's or a quotation's."""
    opening, closing = (text[slice(*sentence_at(text, words[at].start))] for at in (0, -1))
    # `Like Mike` may be a title, whose capital must stay, or the start of a comparison.
    may_be_a_title = tag_of(words[0].text.lower()) == "IN" and words[1].text.istitle()
    opens = _is_statement(opening) and not may_be_a_title and not _lacks_its_start(text, words)
    return OPINION_OPENERS * opens, OPINION_CLOSERS * (rest == "." and _is_statement(closing))


def _is_statement(sentence: str) -> bool:
    """Not a question, an order, a report of speech, or one that says how it is meant."""
    is_order = is_verb(sentence.split()[0].lower())
    return not (is_order or _NOT_THE_WRITERS.search(sentence) or _HAS_ITS_STANCE.match(sentence))


def _lacks_its_start(text: str, words: Sequence[Word]) -> bool:
    """A fragment such as `Never gets going` cannot follow an opener."""
    tokens = (word.text.lower() for word in words)
    head = next((token for token in tokens if not tag_of(token).startswith("RB")), "")
    is_finite = any(tag == "VBZ" for _, tag in lemmas(head))
    return is_finite or head in BE | HAVE or (text[0].islower() and not text.islower())


def _mid_sentence(words: Sequence[Word]) -> str:
    """The first word as it is written after a comma."""
    first, second = (word.text for word in words[:2])
    stem = re.split("['’-]", first)[0]
    in_title = second.istitle() and second != "I" and tag_of(stem.lower()) not in ("IN", "VBZ")
    keeps = stem == "I" or in_title or first[1:] != first[1:].lower() or not is_ordinary(stem)
    return first if keeps else first[0].lower() + first[1:]


def pleases(text: str) -> Iterator[Edit]:
    """`please` put into a request, or taken out of one."""
    if not _POLITE.search(text):
        for found in _REQUEST.finditer(text):
            yield Edit(
                *found.span(), f"{found[0]} {match_case('please', found[0][-3:])}", "grammar"
            )
    for found in _PLEASE.finditer(text):
        if _PERSONAL.search(text[: found.start()] + found[0][:3]) and found[2] not in ("to", "you"):
            yield Edit(*found.span(), found[1] or found[2], "grammar")
