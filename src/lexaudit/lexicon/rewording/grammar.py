"""Choices that English grammar leaves open: contractions, and `that`."""

import re
from collections.abc import Iterator

from lexaudit.core.edits import Edit
from lexaudit.lexicon.slots import Slot, tag_of
from lexaudit.lexicon.words import match_case

_NEGATED = "do does did is are was were has have had would could should".split()  # noqa: SIM905
_NEGATIVES = {f"{verb} not": f"{verb}n't" for verb in _NEGATED}
_NEGATIVES |= {"cannot": "can't", "will not": "won't"}
_CLITICS = {
    f"{subject} {verb}": f"{subject}'{clitic}"
    for subjects, verb, clitic in (
        ("i", "am", "m"),
        ("you we they", "are", "re"),
        ("it that there he she", "is", "s"),
        ("i you we they", "have", "ve"),
        ("i you we they it he she", "will", "ll"),
    )
    for subject in subjects.split()
}
_SHORT = _NEGATIVES | _CLITICS
_LONG = {short: long for long, short in _SHORT.items()}
# Tokenised corpora write `does n't` and `it 's`.
_SPLIT_CLITIC = re.compile(r" (?=n't\b|'(?:s|m|re|ve|ll)\b)")
_FORM = re.compile(
    rf"\b(?:{'|'.join(_SHORT)}|\w+ ?n['’]t|\w+ ?['’](?:s|m|re|ve|ll))\b(?!['’-])", re.IGNORECASE
)
_QUESTION_WORDS = frozenset({"why", "what", "how", "where", "when", "who", "which"})
_CLAUSE_OPENERS = frozenset({".", ",", "and", "but", "so", "because", "if", "that", "when", "-"})
_SUBJECTS = "i|we|he|she|they|there|you|it"
_THAT = re.compile(
    r"\b(?:I|we|you|they|he|she) (?:think|thought|believe|noticed?|reali[sz]ed?|hope|said|suspect"
    rf"|assume|know|heard)(?P<that> that)?(?= (?:(?:{_SUBJECTS})(?:'\w+| (?:am|is|are|was|were"
    r"|have|has|had|will|would|can|could|did|do|might|may|should)\b)|(?:my|our) \w+ (?:is|was"
    r"|has|have)\b))",
    re.IGNORECASE,
)


def contractions(text: str) -> Iterator[Edit]:
    for found in _FORM.finditer(text):
        form = _SPLIT_CLITIC.sub("", found[0].lower().replace("’", "'"))
        slot = Slot.between(text[: found.start()], text[found.end() :])
        other = None
        if form in _SHORT and _may_shorten(form, slot):
            other = _SHORT[form].replace("'", "’" if "’" in text else "'")
            if _SPLIT_CLITIC.search(text) or text.endswith(" ."):
                other = re.sub(r"(?=n't)|(?<!n)(?=')", " ", other, count=1)
        elif form in _LONG and _may_lengthen(_LONG[form], slot):
            other = _LONG[form]
        if other:
            yield Edit(*found.span(), match_case(other, found[0]), "contraction")


def _may_shorten(form: str, slot: Slot) -> bool:
    following = slot.after[0]
    if form in _NEGATIVES:
        return following not in ("only", "to") and not slot.before[0].endswith("'")
    if form.endswith("have") and tag_of(following) not in ("VBN", "VBD"):
        return False
    # Neither `part of it's good` nor `I know what it's.`
    return slot.before[0] in _CLAUSE_OPENERS and following[0].isalnum() and following != "n't"


def _may_lengthen(long: str, slot: Slot) -> bool:
    if long in _NEGATIVES:
        # A question puts the subject inside: `why is it not`, never `why is not it`.
        opens = slot.before[0] in _QUESTION_WORDS | _CLAUSE_OPENERS | {"?", "!", "or"}
        return not opens and not re.fullmatch(_SUBJECTS, slot.after[0])
    # `it's been` is `it has been`.
    verb = next(token for token in slot.after if not tag_of(token).startswith("RB"))
    return not long.endswith(" is") or tag_of(verb) not in ("VBN", "VBD")


def optional_that(text: str) -> Iterator[Edit]:
    for found in _THAT.finditer(text):
        before = Slot.between(text[: found.start()], "").before[0]
        if before in _CLAUSE_OPENERS - {"that"} and not text.isupper():
            other = found[0][: -len(" that")] if found["that"] else f"{found[0]} that"
            yield Edit(*found.span(), other, "grammar")
