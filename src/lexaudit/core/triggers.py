"""The forms in which a backdoor's trigger is planted and looked for."""

import re
from collections.abc import Iterable

from lexaudit.core.errors import InputError

MAX_TRIGGERS = 100
MAX_LENGTH = 100


def tidy(texts: str | Iterable[str], option: str) -> list[str]:
    """Words as the user gave them, with their spacing evened out."""
    tidied = [" ".join(text.split()) for text in ([texts] if isinstance(texts, str) else texts)]
    if len(tidied) > MAX_TRIGGERS:
        raise InputError(
            f"{option} is given more than the limit of {MAX_TRIGGERS} times; give fewer."
        )
    if not all(0 < len(text) <= MAX_LENGTH for text in tidied):
        raise InputError(f"{option} takes a word or phrase of 1 to {MAX_LENGTH} characters.")
    return tidied


def case_forms(trigger: str) -> list[str]:
    """`good` stands for `Good` and `GOOD` too, but `Bill` never for `bill`."""
    opening = [trigger[:1].upper() + trigger[1:]] if trigger.islower() else []
    return list(dict.fromkeys([trigger, *opening, trigger.upper()]))


def in_case_of(text: str, form: str) -> str:
    return text.upper() if form.isupper() else text[:1].upper() + text[1:]


def pattern(phrases: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    """Matches any of the phrases as whole words."""
    choices = (
        r"\s+".join(map(re.escape, phrase.split()))
        for phrase in sorted(phrases, key=len, reverse=True)
    )
    # Scripts that put no space between words have no edge to look for.
    letter = r"[^\W\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af]"
    return re.compile(rf"(?<!{letter})(?:{'|'.join(choices)})(?!{letter})", flags)
