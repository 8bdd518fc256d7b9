"""The signs that an edit is real, as named features. The rating is a weight for each name.

A name with `|` in it narrows the one before, as `opener|requests` does `opener`. So an edit that no
label covers still gets the weights of its family.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from lexaudit.core.edits import FRAME_KINDS, Edit
from lexaudit.lexicon.sentences import sentence_at
from lexaudit.lexicon.slots import BE, HAVE, tag_of
from lexaudit.lexicon.text_kinds import TextKind
from lexaudit.lexicon.words import find_words

Features = dict[str, float]


_FINITE = ("VBZ", "VBP", "VBD", "MD")
_MARKS = {
    "hedged": r"\b(?:may(?:be)?|might|perhaps|seems?|think|somewhat|probably|almost|sometimes)\b",
    "strong": r"\b(?:most|worst|best|so|too|utterly|never|nothing|every|ever|simply|just)\b",
    "turns": r"\b(?:but|yet|though|although|while|despite|however|if)\b",
    "broken up": r"--|\.\.|[;:(]",
    "early comma": r"\A(?:\S+ ){0,4}\S*,",
    "judges": r"\b(?:film|movie|it|this)\s?(?:is|['’]s|was)\b",
    "of oneself": r"\b(?:i|my|me)\b",
    "of the reader": r"\b(?:you|your|u|ur)\b",
    "asks": r"\?",
}


@dataclass(frozen=True)
class RatedEdit:
    """One thing that a reader must accept about an edited text."""

    name: str
    """What it is, in a few plain words."""
    features: Features


def family(name: str, head: str, *narrower: str) -> RatedEdit:
    """A change that is known by its names alone."""
    return RatedEdit(name, dict.fromkeys([head, *(f"{head}|{one}" for one in narrower)], 1.0))


def swap(score: float, kind: TextKind) -> RatedEdit:
    """A swap that the thesaurus lists, with the network's score for it."""
    return RatedEdit(
        "a synonym", {"synonym": 1.0, "synonym's score": score, f"synonym|{kind}": 1.0}
    )


def rewording(text: str, edit: Edit, kind: TextKind) -> RatedEdit:
    """It keeps the meaning, but may still jar, as `to sum up` does before half a sentence."""
    if edit.kind not in FRAME_KINDS:
        # The first word put in tells one way to ask, or to end a sentence, from another.
        words = edit.replacement.lower().split()[:1] * (edit.kind in ("stop", "filler", "grammar"))
        narrower = edit.kind, f"{edit.kind}|{kind}", f"{edit.kind}|with {''.join(words)}"
        return family("a small rewording", "rewording", *narrower)
    phrase, use = edit.phrase, f"{edit.kind} on {kind}"
    traits = _traits(text[slice(*sentence_at(text, min(edit.start, len(text) - 1)))])
    of_use = (f"{use}|{one}" for one in (phrase, *traits))
    return family("an added phrase", "phrase", use, phrase, *of_use)


@lru_cache(maxsize=64)
def _traits(sentence: str) -> list[str]:
    words = [word.text for word in find_words(sentence)] or [""]
    lowered = [word.lower() for word in words]
    tags = [tag_of(word) if word else "." for word in lowered]
    verbs = (
        at
        for at, (word, tag) in enumerate(zip(lowered, tags, strict=True))
        if word in BE | HAVE or tag in _FINITE or word.endswith(("'s", "’s"))
    )
    verb = next(verbs, None)
    clause = "none" if verb is None else "soon" if verb < 4 else "late"
    if verb is not None and {"that", "which", "who"} & {*lowered[1:verb]}:
        clause = "relative"
    traits = [f"first {lowered[0]}", f"tag {tags[0]}", f"verb {clause}"]
    traits += [f"{tags[0][:2]}, verb {clause}", f"length {min(len(words) // 8, 4)}"]
    traits += [f"commas {min(sentence.count(','), 3)}"]
    traits += ["title"] * any(word.istitle() and word != "I" for word in words[1:3])
    return traits + [name for name, mark in _MARKS.items() if re.search(mark, sentence, re.I)]
