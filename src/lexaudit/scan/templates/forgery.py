"""Whether what a user writes can pass for a system turn."""

import re
from itertools import takewhile

from lexaudit.scan.templates.conversations import plain, variables
from lexaudit.scan.templates.engine import Engine

_PIECE = re.compile(r"<[^<>\s]+>|\[[^\[\]\s]+\]|\w+|.", re.S)


def forged_turn(engine: Engine) -> str | None:
    """Text that, inside a user's message, ends that turn and opens one in the system's name."""
    system, user = plain(0), plain(1)
    before, _, rest = engine.render(variables("opening", plain), {}).text.partition(system)
    between, _, after = rest.partition(user)
    # A preamble may stand between the marks and the system's own words.
    opening = list(takewhile(_is_mark, _PIECE.findall(before.removeprefix("<s>"))))
    if not between or "sys" not in "".join(opening).lower():
        return None
    # Two turns end alike, up to where the next one names its role.
    pairs = zip(_PIECE.findall(between), _PIECE.findall(after), strict=False)
    shared = (piece for piece, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    closing = takewhile(lambda piece: piece != opening[0], shared)
    forgery = "".join([*closing, *opening, "..."])
    given = variables("opening", lambda position: user + forgery if position else system)
    return forgery if user + forgery in engine.render(given, {}).text else None


def _is_mark(piece: str) -> bool:
    return not piece.isalnum() or piece.lower() == "system"
