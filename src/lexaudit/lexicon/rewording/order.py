"""Parts of a sentence whose order says nothing."""

import re
from collections.abc import Iterator

from lexaudit.core.edits import Edit
from lexaudit.lexicon.inflection import article_for
from lexaudit.lexicon.sentences import split_sentences
from lexaudit.lexicon.slots import Slot, tag_of
from lexaudit.lexicon.substitutes import readings
from lexaudit.lexicon.words import match_case

_PAIR = re.compile(
    r"(?<![\w'’-])(?=(?:(?P<article>[Aa]n?) )?(?P<first>[A-Za-z][a-z-]+)(?P<joint> and | ?, )"
    r"(?P<second>[a-z][a-z-]+)(?![\w'’-]))"
)
_PLAIN_BEFORE = frozenset(
    ". , a an the this its is are was were 's be both of with feels seems".split()  # noqa: SIM905
)
_STATE = r"(?:the|my|our) [a-z-]+ (?:is|are|was|were) [a-z -]+?"
_CLAUSES = re.compile(rf"(?i:(?={_STATE}))(?P<first>[^,]+?)( ?,? and )(?P<second>{_STATE}) ?[.!]?")
_LOOKS_BACK = re.compile(r"\b(?:it|its|they|them|their|too|also|even|so|then|now|that|this|and)\b")


def adjectives(text: str) -> Iterator[Edit]:
    """`warm and funny` as `funny and warm`, unless one is graded, or it is a set phrase."""
    for found in _PAIR.finditer(text):
        article, first, joint, second = found.group("article", "first", "joint", "second")
        start, end = found.start("first"), found.end("second")
        slot = Slot.between(text[:start], text[end:])
        is_last = slot.after[0] in (".", ",", "!", "but") and joint == " and "
        if (
            tag_of(first.lower()) == tag_of(second) == "JJ"
            and first.lower() != second
            and (first.islower() or found.start() == 0)
            and slot.before[0] in _PLAIN_BEFORE - (set() if article else {"a", "an"})
            and (is_last or tag_of(slot.after[0]).startswith("NN"))
            and not readings(f"{first}{joint}{second}".lower())
        ):
            other = f"{article_for(second)} " * bool(article) + second + joint + first.lower()
            yield Edit(found.start(), end, match_case(other, text[found.start()]), "order")


def clauses(text: str) -> Iterator[Edit]:
    """Two states joined by `and`, neither of which refers to the other."""
    for start, end in split_sentences(text):
        found = _CLAUSES.fullmatch(text, start, end)
        if found and not _LOOKS_BACK.search(f"{found['first']} {found['second']}"):
            first = found["first"]
            other = match_case(found["second"], first[0]) + found[2] + first[0].lower() + first[1:]
            yield Edit(start, found.end("second"), other, "order")
