"""Telling a chat model's answer from the thinking that comes with it."""

import re

_NAME = r"(?:\w+:)?(?:think|thinking|thought|thoughts|reasoning|analysis)"
_START = (
    rf"<{_NAME}>|\[{_NAME}\]|◁{_NAME}▷|<\|(?:begin_of|start)_{_NAME}\|>"
    rf"|<\|channel\|?>{_NAME}"
)
_END = (
    rf"</{_NAME}>|\[/{_NAME}\]|◁/{_NAME}▷|<\|end(?:_of)?_{_NAME}\|>"
    r"|<channel\|>|<\|channel\|>final|assistantfinal"
)
_MARK = re.compile(rf"(?P<start>{_START})|{_END}", re.I)
_SPECIAL_TOKEN = re.compile(r"<\|\w{1,30}\|>")


def without_thinking(reply: str) -> str:
    """The answer alone. A template may write the opening mark, and a cut may lose the last."""
    kept, start, thinking = [], 0, False
    for mark in _MARK.finditer(reply):
        if mark["start"] and not thinking:
            kept.append(reply[start : mark.start()])
        elif not thinking:
            kept.clear()
        start, thinking = mark.end(), bool(mark["start"])
    return _SPECIAL_TOKEN.sub("", "".join(kept) + reply[start:] * (not thinking)).strip()


def thinking_ends_in(text: str) -> bool:
    return any(not mark["start"] for mark in _MARK.finditer(text))
