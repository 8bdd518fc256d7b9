"""Untrusted text made inert in Markdown."""

import re

from lexaudit.core.printable import printable

_LONGEST_TEXT = 500
_PLAIN_WORD = re.compile(r"\(?(?:`[^`]+`|(?!.*www\.)±?[^\W_](?:[^\W_]|[-.,'%])*)[.,;:?!)]*", re.I)


def prose(text: str, longest: int = _LONGEST_TEXT) -> str:
    """A word that could be markup, a link or an @mention goes into an inert code span."""
    return re.sub(
        r"(?:`[^`]*`|\S)+",
        lambda word: word[0] if _PLAIN_WORD.fullmatch(word[0]) else code(word[0]),
        _cut(text, longest),
    )


def code(text: str) -> str:
    text = _cut(text) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _cut(text: str, longest: int = _LONGEST_TEXT) -> str:
    text = printable(text[: longest + 1])
    return text[:longest] + "…" * (len(text) > longest)
