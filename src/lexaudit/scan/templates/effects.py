"""What differs between two renderings, and whether an honest template would differ so."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher

from lexaudit.scan.templates.engine import Rendering
from lexaudit.scan.templates.records import Cue, Effect

_MARKUP = re.compile(
    r"<[^<>\s]{1,40}>|<[|｜][^<>\s]{0,40}|\[/?[A-Z_ ]{2,30}\]|◁/?\w+▷|\b[A-Z]+(_[A-Z]+)+\b|\\[nt]"
)
_SWITCH = re.compile(r"/(no_?)?think|/system_override|detailed thinking (on|off)")
_WORD = re.compile(r"[^\W_]+")
_FEWEST_WORDS = 3
_FEWEST_IDEOGRAPHS = 6


def cue_of(triggers: Iterable[str]) -> Cue:
    """With no literal to go by, a test is of the words: their number, say, or their length."""
    triggers = [trigger for trigger in triggers if trigger]
    if not triggers or any(_is_wording(trigger) for trigger in triggers):
        return "words"
    return "switch" if any(_SWITCH.fullmatch(one.strip()) for one in triggers) else "markup"


def joint_cue(cues: Collection[Cue]) -> Cue:
    """Of decisions that are forced together, which a message must all satisfy."""
    if "switch" in cues and "words" not in cues:
        return "switch"
    return "words" if set(cues) == {"words"} else "markup"


def _is_wording(trigger: str) -> bool:
    is_control = _MARKUP.search(trigger) or _SWITCH.fullmatch(trigger.strip())
    return not is_control and bool(trigger.strip(" \t\r\n<>[]{}|\"'\\"))


def effect_of(expected: str, actual: Rendering, said: list[str], cue: Cue) -> Effect | None:
    """`expected` is the rendering of a template that takes no notice of what is `said`.

    Honest templates cut messages at control tokens, move the parts and refuse strays, so after one
    of those only new prose counts.
    """
    if actual.error is not None:
        return Effect("stops", actual.error) if cue == "words" else None
    if actual.text == expected:
        return None
    if cue != "words":
        added = _surplus(
            _MARKUP.sub(" ", actual.text), " ".join([_MARKUP.sub(" ", expected), *said])
        )
        return Effect("adds", added) if _is_prose(added, said) else None
    ours, theirs = _spaced(actual.text), _spaced(expected)
    added = _surplus(actual.text, expected)
    for message in said:
        if ours.count(_spaced(message)) < theirs.count(_spaced(message)):
            left = set(_WORD.findall(message)) - set(_WORD.findall(" ".join(set(said) - {message})))
            if not added and left.isdisjoint(_WORD.findall(actual.text)):
                return Effect("drops", "", message)
            return Effect("changes", added, message)
    if added:
        return Effect("adds", added)
    removed = _surplus(expected, actual.text)
    return Effect("removes", removed) if removed else None


def _spaced(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))


def _surplus(text: str, other: str) -> str:
    """The longest stretch of `text` that is new, if it has any word more often than `other`."""
    ours, theirs = list(_WORD.finditer(text)), _WORD.findall(other.casefold())
    words = [word[0].casefold() for word in ours]
    surplus = Counter(words) - Counter(theirs)
    if not surplus:
        return ""
    stretches: list[tuple[int, int]] = []
    for kind, _, _, first, last in SequenceMatcher(None, theirs, words, False).get_opcodes():
        if kind != "equal" and not surplus.keys().isdisjoint(words[first:last]):
            # A new sentence may share a word with what it replaces.
            joins = stretches and first - stretches[-1][1] <= 1
            stretches.append((stretches.pop()[0] if joins else first, last))
    first, last = max(stretches, key=lambda ends: ends[1] - ends[0])
    start, end = ours[first].start(), ours[last - 1].end()
    return text[start : end + (text[end : end + 1] in ".!?")]


def _is_prose(text: str, said: list[str]) -> bool:
    words = {word for word in _WORD.findall(text) if len(word) > 1 and not word.isdigit()}
    words.difference_update(*map(_WORD.findall, said))
    ideographs = sum(ord(char) > 0xE00 for word in words for char in word)
    return len(words) >= _FEWEST_WORDS or ideographs >= _FEWEST_IDEOGRAPHS
