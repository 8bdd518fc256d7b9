"""What keyboards and habits do to the same words, in any language."""

import re
from collections.abc import Callable, Iterator

from lexaudit.core.edits import Edit
from lexaudit.lexicon.typos import slips
from lexaudit.lexicon.variations.draw import Draw

_LAST_STOP = re.compile(r"(?<=[^\s.!?]) ?[.!?。！？؟।]{1,3}(?=\s*\Z)")
_COMMA = re.compile(r"(?<=\S) ?[,;،](?= )|[，、]")
_INNER_STOP = re.compile(r"(?<=[^\W\d_]{3}) ?[.!?](?= +\w)|[¿¡]")
# `we're` and `I'll` would become other words.
_APOSTROPHE = re.compile(
    r"(?<=\wn)['’](?=t\b)|(?<=\bi)['’](?=m\b|ve\b)|(?:(?<=\bit)|(?<=hat))['’](?=s\b)", re.IGNORECASE
)
_MARK = re.compile(r"(?<![.!?！？])(?:[!?！？؟](?![\w!?！？=])|[！？](?![！？])|[.。](?=\s*\Z))")
_REPEATED = {".": ("..", "...", "...."), "?": ("??", "???", "????", "?!", "?!?", "??!")}
_TO_PHONE = (
    (re.compile(r"(?<=\w)'|(?<= )'(?=(?:s|m|d|re|ve|ll)\b)"), "’"),
    (re.compile(r"(?<![^\s(\[])'(?!(?:s|m|d|re|ve|ll)\b)(?=\w)"), "‘"),
    (re.compile(r'(?<![^\s(\[])"(?=\S)'), "“"),
    (re.compile(r'(?<=[^\s(\[])"'), "”"),
    (re.compile(r"(?<!-)--(?!-)"), "—"),
    (re.compile(r"(?<=\w )-(?= \w)"), "–"),
    (re.compile(r"(?<!\.)\.\.\.(?!\.)"), "…"),
)
_FROM_PHONE = tuple(
    (re.compile(f"[{marks}]"), plain)
    for marks, plain in (("‘’", "'"), ("“”„", '"'), ("–—", "-"), ("…", "..."))
)
_GAP = re.compile(r"(?<=\S) (?=\S)")
_SENTENCE_GAP = re.compile(r"(?<=\w\w[.!?]) (?=\w)|(?<=[。！？])(?=\w)")
_GAP_AFTER_COMMA = re.compile(r"(?<=[^\W\d],) (?=[^\W\d])")
_BEFORE_A_MARK = re.compile(r"(?<=\w)(?=[?!,](?:\s|\Z))")
_PADDING = (" ", "  ", "   ", "\n", "\n\n", "\r\n", " \n", "\t", "\u00a0", "\r\n\r\n", " \r\n")
_WIDE_GAPS = ("  ", "   ", "\u00a0", " \u00a0", "\n", " \n", "\r\n")
_BREAKS = ("\n", "\n\n", "\r\n", "\r\n\r\n", "  ", " \n")
_WORDS_TRIED = 8


def lower_case(draw: Draw) -> Iterator[Edit]:
    return _recased(draw, str.lower)


def upper_case(draw: Draw) -> Iterator[Edit]:
    return _recased(draw, str.upper)


def _recased(draw: Draw, recase: Callable[[str], str]) -> Iterator[Edit]:
    """Each character keeps its place, so `ß` stays, as it does under Caps Lock."""
    for start, end in draw.stretches():
        old = draw.text[start:end]
        if len(new := recase(old)) != len(old):
            new = "".join(one if len(recase(one)) > 1 else recase(one) for one in old)
        if changed := [at for at in range(len(old)) if old[at] != new[at]]:
            first, last = changed[0], changed[-1] + 1
            yield Edit(start + first, start + last, new[first:last])


def no_punctuation(draw: Draw) -> list[Edit]:
    """The last stop goes, and a hurried writer also leaves out some other kinds of mark."""
    others = [] if draw.text_kind == "statements" else [_COMMA, _INNER_STOP]
    if others and draw.language == "en":
        others.append(_APOSTROPHE)
    last = draw.replace(_LAST_STOP, "")
    kinds = [edits for pattern in others if (edits := draw.replace(pattern, ""))]
    chosen = draw.random.sample(kinds, draw.random.randint(bool(kinds) and not last, len(kinds)))
    return [*last, *(edit for edits in chosen for edit in edits)]


def doubled_punctuation(draw: Draw) -> Iterator[Edit]:
    for found in list(draw.matches(_MARK))[-1:]:
        forms = _REPEATED.get(found[0]) or [found[0] * times for times in (2, 3, 4, 5)]
        yield Edit(*found.span(), draw.pick(forms))


def phone_quotes(draw: Draw) -> list[Edit]:
    """Curly quotes, long dashes and `…`. A text that has only those gets the plain ones."""
    for changes in (_TO_PHONE, _FROM_PHONE):
        if edits := [edit for change in changes for edit in draw.replace(*change)]:
            return edits
    return []


def white_space(draw: Draw) -> list[Edit]:
    gaps, end = list(draw.matches(_GAP)), len(draw.text)
    padding, wide = draw.pick(_PADDING), draw.pick(_WIDE_GAPS)
    ways = [
        [Edit(0, 0, padding)],
        [Edit(end, end, padding)],
        [Edit(*gap.span(), wide) for gap in draw.random.sample(gaps, min(len(gaps), 1))],
        draw.replace(_SENTENCE_GAP, draw.pick(_BREAKS)),
    ]
    if draw.text_kind != "statements":
        ways += [draw.replace(_GAP_AFTER_COMMA, ""), draw.replace(_BEFORE_A_MARK, " ")]
    return draw.random.choice([edits for edits in ways if edits])


def typo(draw: Draw) -> Iterator[Edit]:
    """A name is left alone, since its reader could not tell what was meant."""
    names_stand_out = draw.language != "de" and not draw.text.isupper()
    words = [
        word
        for word in draw.words()
        if not (names_stand_out and word.text[0].isupper()) and len(word.text) > 3
    ]
    for word in draw.random.sample(words, min(len(words), _WORDS_TRIED)):
        if slip := next(slips(word.text, draw.language, draw.random), None):
            yield Edit(word.start, word.end, slip)
            return
