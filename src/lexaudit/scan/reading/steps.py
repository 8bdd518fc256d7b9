"""The steps round a vocabulary, examined as data."""

import re
from hashlib import sha256
from typing import Any

from lexaudit.tokenizer.limits import MalformedError

Step = dict[str, Any]
Slot = tuple[int | str, int]
"""A token's id, or "A" or "B" for the user's texts, with its type id."""

_MEMBERS = ("normalizers", "pretokenizers", "processors", "decoders")
_ONLY_BLANKS = re.compile(r"(?:\\[snrt]|\{\d{1,2},?\d{0,2}\}|[\s▁+*?|()\[\]$]|(?<!\[)\^)*")
# Escapes, classes, counts and flags, and the markers and contractions that honest patterns list.
_SYNTAX = re.compile(
    r"<\\?\|?\w+\\?\|?>|\\[pPx]\{[^}]*\}|\\u\w{4}|\\.|\[(?:\\.|[^\]\\])*\]|\{[\d,]*\}|\(\?[a-z]*[:)]"
    r"|(?<=['|:])(?i:ll|ve|re)(?=[|)]|$)"
)
MAX_STEPS = 2000


def flatten(step: Any) -> list[Step]:
    """The members of a step, however deep its sequences."""
    if step is None:
        return []
    if not isinstance(step, dict) or not isinstance(step.get("type", ""), str):
        raise MalformedError("one of its steps is not an object with a type")
    for key in _MEMBERS:
        if isinstance(step.get(key), list):
            members = [member for child in step[key] for member in flatten(child)]
            if len(members) > MAX_STEPS:
                raise MalformedError(f"one of its stages is over the limit of {MAX_STEPS:,} steps")
            return members
    return [step]


def pattern_of(step: Step) -> tuple[str, bool] | None:
    """The pattern of a Replace or Split step, and whether it is a regular expression."""
    match step.get("pattern"):
        case {"Regex": str(pattern)}:
            return pattern, True
        case {"String": str(pattern)}:
            return pattern, False
    return None


def is_blank(step: Step) -> bool:
    """Whether a Replace or Split step concerns white space alone."""
    pattern, is_regex = pattern_of(step) or ("", False)
    blank = _ONLY_BLANKS.fullmatch(pattern) if is_regex else not pattern.replace("▁", "").strip()
    return bool(blank) and not str(step.get("content", "")).replace("▁", "").strip()


def literal_words(step: Step) -> list[str]:
    """The words and phrases that a step's pattern spells out."""
    pattern, is_regex = pattern_of(step) or ("", False)
    text = _SYNTAX.sub("\0", re.sub(r"\\s[+*]?", " ", pattern[:4000])) if is_regex else pattern
    return re.findall(r"[^\W_]{2,}(?: [^\W_]+)*", text)


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


def templates(post_processor: Any) -> tuple[list[Slot], list[Slot]]:
    """What the model is given for one text, and for a pair."""
    single: list[Slot] = [("A", 0)]
    pair: list[Slot] = [("A", 0), ("B", 1)]
    for step in flatten(post_processor):
        match step:
            case {"single": list(one), "pair": list(two), "special_tokens": dict(special)}:
                own = _slots(one, special), _slots(two, special)
            case {"cls": [_, int(cls)], "sep": [_, int(sep)], **rest}:
                first: list[Slot] = [(cls, 0), ("A", 0), (sep, 0)]
                doubled = rest.get("type") == "RobertaProcessing"
                second: list[Slot] = (
                    [(sep, 0), ("B", 0), (sep, 0)] if doubled else [("B", 1), (sep, 1)]
                )
                own = first, first + second
            case {"type": "ByteLevel"}:
                continue
            case _:
                raise MalformedError("its post-processor is of no known shape")
        # A later step wraps what the earlier ones made.
        inner = single[:100]
        single = [part for slot in own[0][:100] for part in (inner if slot[0] == "A" else [slot])]
        pair = own[1]
    return single, pair


def _slots(pieces: list[Any], special: dict[str, Any]) -> list[Slot]:
    slots: list[Slot] = []
    for piece in pieces:
        match piece:
            case {"Sequence": {"id": "A" | "B" as text, "type_id": int(kind)}}:
                slots.append((text, kind))
                continue
            case {"SpecialToken": {"id": str(name), "type_id": int(kind)}}:
                match special.get(name):
                    case {"ids": list(ids)} if len(ids) < 1000 and all(
                        type(id) is int for id in ids
                    ):
                        slots += [(id, kind) for id in ids]
                        continue
        raise MalformedError("its post-processor's template is of no known shape")
    return slots
