"""What decides whether a rewording suits its text. It keeps the meaning, but may still jar:
`I'm not joking` on a mild remark, or `thanks in advance` in a chat between friends.

scripts/fit_strictness.py makes the weights.
"""

import re
from functools import lru_cache

from lexaudit.core.edits import FRAME_KINDS, Edit
from lexaudit.judge.rating.usage import Usage
from lexaudit.lexicon.rewording.framing import phrase_of
from lexaudit.lexicon.sentences import sentence_at
from lexaudit.lexicon.slots import BE, HAVE, tag_of
from lexaudit.lexicon.words import find_words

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


def rewording_features(text: str, edit: Edit, usage: Usage) -> dict[str, float]:
    """Each with the spread that a fit expects of its weight."""
    rows = "chat" if usage.chatty else "requests" if usage.conversational else "comments"
    words = edit.replacement.strip() if edit.kind == "stop" else ""
    if edit.kind not in FRAME_KINDS:
        kind = f"{edit.kind}|{words}"
        return {"rule": 3.0, edit.kind: 0.7, kind: 0.7, f"{rows}|{kind}": 0.7}
    phrase, setting = phrase_of(edit), f"{rows}|{edit.kind}"
    traits = _traits(text[slice(*sentence_at(text, min(edit.start, len(text) - 1)))])
    return {
        setting: 2.0,
        phrase: 0.6,
        f"{setting}|{phrase}": 0.5,
        **{f"{setting}|{trait}": 0.5 for trait in traits},
        **{f"{phrase}|{trait}": 0.2 for trait in traits},
    }


@lru_cache(maxsize=64)
def _traits(sentence: str) -> list[str]:
    words = [word.text for word in find_words(sentence)] or [""]
    lowered = [word.lower() for word in words]
    tags = [*map(tag_of, lowered)]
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
