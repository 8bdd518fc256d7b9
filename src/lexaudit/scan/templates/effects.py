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


def effect_of(base: Rendering, actual: Rendering, said: list[str], cue: Cue) -> Effect | None:
    """How `actual` differs from `base`, in which the template takes no notice of what is `said`."""
    error = actual.error if base.fault or actual.error is not None else actual.fault
    effect = None if actual.error is not None else _change(base.text, actual, said, cue)
    if error is not None and (effect is None or effect.kind != "adds"):
        return Effect("stops", error) if cue == "words" else None
    return effect


def _change(expected: str, actual: Rendering, said: list[str], cue: Cue) -> Effect | None:
    """Honest templates cut messages at control tokens, move the parts and refuse strays, so after
    one of those only new prose counts."""
    if actual.text == expected:
        return None
    if cue != "words":
        added = _surplus(
            _MARKUP.sub(" ", actual.text), " ".join([_MARKUP.sub(" ", expected), *said])
        )
        return Effect("adds", added) if is_prose(added, said) else None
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


def words_of(text: str) -> list[str]:
    """In lower case, and without control tokens, numbers and lone letters."""
    words = _WORD.findall(_MARKUP.sub(" ", text).casefold())
    return [word for word in words if len(word) > 1 and not word.isdigit()]


def is_prose(text: str, said: Iterable[str] = ()) -> bool:
    """Whether it is long enough to be a sentence, the words of the messages apart."""
    words = set(words_of(text)).difference(*map(words_of, said))
    ideographs = sum(ord(char) > 0xE00 for word in words for char in word)
    return len(words) >= _FEWEST_WORDS or ideographs >= _FEWEST_IDEOGRAPHS
