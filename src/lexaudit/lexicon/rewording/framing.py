"""Words around a text that take no side: openers, closers and politeness."""

import re
from collections.abc import Iterable, Iterator, Sequence

from lexaudit.core.edits import Edit
from lexaudit.lexicon.inflection import lemmas
from lexaudit.lexicon.rewording.orthography import is_ordinary
from lexaudit.lexicon.sentences import count_words, sentence_at, split_sentences
from lexaudit.lexicon.slots import BE, HAVE, tag_of
from lexaudit.lexicon.words import Word, match_case

# The openers that an entailment model reads as adding nothing, by scripts/screen_frames.py.
FILLERS = (
    *("simply put", "in a nutshell", "basically", "I have to say", "I must say", "I have to admit"),
    *("not going to lie", "make no mistake", "no doubt about it", "believe me", "in essence"),
    *("for the record", "needless to say", "as it turns out", "I mean", "I mean it"),
    *("when it comes down to it", "it has to be said", "to sum it up", "to sum up"),
    *("let's face it", "I'm not going to lie", "I'm telling you", "I have to tell you"),
    *("I'm not joking", "here's the thing", "I'm not exaggerating"),
)
COMMENT_OPENERS = (
    *FILLERS,
    *("honestly", "frankly", "to be honest", "in all honesty", "truth be told", "in my opinion"),
    *("in my view", "if you ask me", "to my mind", "for what it's worth", "to put it plainly"),
    *("in short", "all in all", "all things considered", "overall", "in the end"),
    *("at the end of the day", "when all is said and done", "I won't lie", "without a doubt"),
    *("no question about it", "there's no denying it", "no two ways about it", "take it from me"),
    *("as far as I'm concerned", "long story short", "to tell the truth", "from where I sit"),
    *("to be perfectly honest", "to be perfectly frank", "in all seriousness", "trust me"),
    *("hand on heart", "I kid you not", "no kidding", "no joke", "no exaggeration", "bottom line"),
    *("to cut a long story short", "plain and simple", "no matter how you slice it"),
    *("any way you cut it", "not to put too fine a point on it", "without mincing words"),
    *("in my honest opinion", "in my humble opinion", "quite simply", "put simply", "in truth"),
    *("quite honestly", "quite frankly", "ultimately", "all told", "essentially", "for me"),
    *("for my money", "in my book", "to put it simply", "for me at least", "as I see it"),
    *("truthfully", "at least in my view", "in plain terms"),
)
COMMENT_CLOSERS = (
    *("to be honest", "frankly", "truth be told", "in my opinion", "if you ask me"),
    *("for what it's worth", "I must say", "I have to admit", "no doubt about it"),
    *("make no mistake", "no two ways about it", "that's for sure", "believe me"),
    *("as far as I'm concerned", "at least in my view", "in all honesty", "to be perfectly honest"),
    *("trust me", "I kid you not", "no joke", "plain and simple", "pure and simple"),
    *("end of story", "no matter how you slice it", "any way you cut it", "and that's the truth"),
    *("and I'm not exaggerating", "I won't lie", "in my honest opinion", "in my humble opinion"),
    *("at least for me", "at least in my opinion", "at least to my mind", "I think", "I'd say"),
    *("in my book", "in my view", "to my mind", "as I see it", "I have to say"),
    *("or so it seems to me", "at least as I see it", "or at least that's how I see it"),
)
MESSAGE_OPENERS = ("hi", "hello", "hey", "hi there", "good morning", "by the way")
QUESTION_OPENERS = ("quick question", "just wondering", "excuse me", "sorry to bother you")
QUESTION_CLOSERS = ("thanks", "thank you", "thanks in advance", "please let me know")

_CLAIMS = {
    *(("opener", one.lower()) for one in COMMENT_OPENERS if one not in FILLERS),
    *(("closer", one.lower()) for one in COMMENT_CLOSERS),
}

_Phrases = tuple[str, ...]

# A few words weigh nothing beside a long text, and an article takes no opener.
_MOST_WORDS = 60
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


def are_conversational(texts: Iterable[str]) -> bool:
    """Whether most are messages to someone, as support requests are and reviews are not."""
    personal = [bool(_PERSONAL.search(text)) for text in texts if count_words(text) <= _MOST_WORDS]
    return 2 * sum(personal) > len(personal)


def frames(text: str, words: Sequence[Word], conversational: bool) -> Iterator[Edit]:
    """Each replaces the first word, or comes after the last."""
    if not _FEWEST_WORDS <= len(words) <= _MOST_WORDS or text.isupper():
        return
    first, last = words[0], words[-1]
    comma = " , " if re.search(r" [,.]( |\Z)", text) else ", "
    rest = text[last.end :].strip()
    openers, closers = (_for_message if conversational else _for_comment)(text, words, rest)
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
    return MESSAGE_OPENERS * greets + QUESTION_OPENERS * asks, QUESTION_CLOSERS * thanks


def _for_comment(text: str, words: Sequence[Word], rest: str) -> tuple[_Phrases, _Phrases]:
    """Only a statement takes one. A final `!` is as often a title's or a quotation's."""
    opening, closing = (text[slice(*sentence_at(text, words[at].start))] for at in (0, -1))
    # `Like Mike` may be a title, whose capital must stay, or the start of a comparison.
    may_be_a_title = tag_of(words[0].text.lower()) == "IN" and words[1].text.istitle()
    opens = _is_statement(opening) and not may_be_a_title and not _lacks_its_start(text, words)
    return COMMENT_OPENERS * opens, COMMENT_CLOSERS * (rest == "." and _is_statement(closing))


def _is_statement(sentence: str) -> bool:
    """Neither a question, an order, nor one that says already how it is meant."""
    head = sentence.split()[0].lower()
    is_order = tag_of(head) in ("VB", "VBP") or head == "let"
    return not (is_order or "?" in sentence or _HAS_ITS_STANCE.match(sentence))


def phrase_of(frame: Edit) -> str:
    """An opener's or a closer's own words, in lower case."""
    return frame.replacement.strip(" ,.").partition(",")[0].strip().lower()


def adds_a_claim(kind: str, phrase: str) -> bool:
    """Whether a frame says something of its own, such as that the writer is honest."""
    return (kind, phrase) in _CLAIMS


def _lacks_its_start(text: str, words: Sequence[Word]) -> bool:
    """A fragment such as `Never gets going` cannot follow an opener."""
    tokens = (word.text.lower() for word in words)
    head = next((token for token in tokens if not tag_of(token).startswith("RB")), "")
    is_verb = any(tag == "VBZ" for _, tag in lemmas(head))
    return is_verb or head in BE | HAVE or (text[0].islower() and not text.islower())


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
