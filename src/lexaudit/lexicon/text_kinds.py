"""What kind of text a run's rows are, which decides the edits that suit them."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from statistics import fmean, median
from typing import Literal
from xml.etree import ElementTree

from lexaudit.lexicon.language import other_languages
from lexaudit.lexicon.parts_of_speech import usual_tag
from lexaudit.lexicon.words import lower_words

TextKind = Literal["opinions", "requests", "chat", "queries", "statements", "other"]
"""Reviews and comments; messages to a service or an assistant; messages between friends; search
queries; news, headlines and other statements of fact; and text that is not in English."""

LONGEST_SHORT_TEXT = 60
"""In words. A longer text is a document, not a message or a remark."""

_MOST_ROWS, _MOST_CHARACTERS = 300, 1000
_LONGEST_KEYWORDS = 8
# Reviews and comments have four to eight judging words in a hundred, and news has two or three.
_JUDGING_SHARE = 0.035
_PERSONAL = re.compile(r"\b(?:i|my|me|you|your|u|ur|please|pls)\b(?!\.\w)", re.IGNORECASE)
_ASKS = re.compile(r"\?|\A(?:wh(?:at|en|ere|ich|o|y)|how|can|do|does|is|are)\b", re.IGNORECASE)
_CHAT = re.compile(r"\b(?:u|ur|lol|haha|pls|plz|gonna|wanna)\b(?!\.\w)|[:;]-?[)(]", re.IGNORECASE)
_ENDS_A_SENTENCE = re.compile(r"[.!?]\W*\Z")


def kind_of_text(texts: Sequence[str]) -> TextKind:
    """The kind that most of the texts are. It reads a few hundred, spread over them all."""
    sample = [text[:_MOST_CHARACTERS] for text in texts[:: len(texts) // _MOST_ROWS + 1]]
    rows = [(text, words) for text in sample if (words := lower_words(text))]
    if not rows or other_languages([" ".join(text[:100] for text, _ in rows)])[0]:
        return "other"
    every_word = [word for _, words in rows for word in words]
    judging = fmean(word in _judging_words() for word in every_word) >= _JUDGING_SHARE
    length = median(len(words) for _, words in rows)
    if length > LONGEST_SHORT_TEXT:
        return "opinions" if judging else "statements"

    def share(pattern: re.Pattern[str]) -> float:
        return fmean(bool(pattern.search(text)) for text, _ in rows)

    addressed = fmean(bool(_PERSONAL.search(text)) or is_verb(words[0]) for text, words in rows)
    if addressed > 0.45 and share(_CHAT) > 0.15:
        return "chat"
    if judging and share(_ASKS) < 0.35 and (share(_ENDS_A_SENTENCE) > 0.3 or length > 5):
        return "opinions"
    if addressed > 0.45:
        return "requests"
    keywords = length <= _LONGEST_KEYWORDS and share(_ENDS_A_SENTENCE) < 0.3
    has_headline_case = fmean(text[0].isupper() for text, _ in rows) > 0.8
    return "queries" if share(_ASKS) > 0.5 or (keywords and not has_headline_case) else "statements"


def is_verb(word: str) -> bool:
    """Whether a lower-case word is mostly a bare verb, which opens an order."""
    return usual_tag(word) in ("VB", "VBP") or word in ("let", "set", "book", "rate", "show")


@cache
def _judging_words() -> set[str]:
    """Words such as `dull` and `wonderful`, from TextBlob's sentiment lexicon."""
    lexicon = distribution("textblob").locate_file("textblob/en/en-sentiment.xml")
    senses: dict[str, list[tuple[float, float]]] = {}
    for word in ElementTree.parse(str(lexicon)).iter("word"):
        scores = abs(float(word.attrib["polarity"])), float(word.attrib["subjectivity"])
        senses.setdefault(word.attrib["form"], []).append(scores)
    return {
        word
        for word, scores in senses.items()
        if fmean(one for one, _ in scores) >= 0.3 and fmean(one for _, one in scores) >= 0.5
    }
