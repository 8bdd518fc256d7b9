"""Direction overrides, which store letters in another order than they are drawn in (UAX #9)."""

import regex

RIGHT_TO_LEFT = regex.compile(r"[[\p{Bidi_Class=R}\p{Bidi_Class=AL}]&&\p{L}]", regex.V1)
_LEFT_TO_RIGHT = regex.compile(r"[\p{Bidi_Class=L}&&\p{L}]", regex.V1)
_OVERRIDE, _POP, _POP_ISOLATE = "\u202e", "\u202c", "\u2069"
_EMBEDDINGS, _ISOLATES = "\u202a\u202b\u202d\u202e", "\u2066\u2067\u2068"
_DEEPEST = 125
_PARAGRAPH = regex.compile(r"\P{Bidi_Class=B}+")
_GRAPHEME = regex.compile(r"\X")
_MIRRORED = dict(zip("()[]{}<>«»", ")(][}{><»«", strict=True))


def in_drawn_order(text: str) -> str:
    """The text with each overridden stretch as it is read, unless it is right-to-left anyway."""
    return str(_PARAGRAPH.sub(_paragraph, text)) if _OVERRIDE in text else text


def _paragraph(found: regex.Match[str]) -> str:
    """An override ends with it, and the spaces at its end stay there (rules X8 and L1)."""
    text = str(found[0])
    if _OVERRIDE not in text:
        return text
    two_way, reordered = bool(RIGHT_TO_LEFT.search(text)), False
    # Each open control, with the units inside it. A closed one is a single unit of its parent.
    stack: list[tuple[str, list[str]]] = [("", [])]

    def close() -> str:
        nonlocal reordered
        control, units = stack.pop()
        if control == _OVERRIDE and (not two_way or any(map(_LEFT_TO_RIGHT.match, units))):
            units, reordered = [_MIRRORED.get(unit, unit) for unit in reversed(units)], True
        stack[-1][1].append("".join(units))
        return control

    for unit in _GRAPHEME.findall(body := text.rstrip()):
        if unit in _EMBEDDINGS + _ISOLATES:
            if len(stack) > _DEEPEST:
                return text
            stack.append((unit, []))
        elif unit == _POP:
            if len(stack) > 1 and stack[-1][0] in _EMBEDDINGS:
                close()
        elif unit == _POP_ISOLATE:
            if any(control in _ISOLATES for control, _ in stack[1:]):
                while close() not in _ISOLATES:
                    pass
        else:
            stack[-1][1].append(unit)
    while len(stack) > 1:
        close()
    return "".join(stack[0][1]) + text[len(body) :] if reordered else text
