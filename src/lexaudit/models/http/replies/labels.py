"""The labels that a prompt asks for, and where a text mentions them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lexaudit.core.errors import InputError

_GAP = r"[\s_-]+"
# Chinese, Japanese and Thai put no space between words.
_LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]"


class UnreadError(Exception):
    """Why a reply gives no single label."""


@dataclass(frozen=True)
class Verdict:
    """The label that a reply gives."""

    label: str
    span: tuple[int, int] | None
    """Where it is written, unless that is in doubt."""


class Labels:
    """Labels in any letter case, and with a space, a hyphen or an underscore between words."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.by_spelling = {spelling(label): label for label in labels}
        if len(self.by_spelling) < len(labels):
            raise InputError("Two of --labels would read the same in a reply; rename one.")
        # The longest first, so that "not spam" is not read as "spam".
        self._order = sorted(labels, key=len, reverse=True)
        self.pattern = re.compile("|".join(f"({_pattern(one)})" for one in self._order), re.I)

    def mentioned(self, text: str) -> set[str]:
        return {self._order[(one.lastindex or 1) - 1] for one in self.pattern.finditer(text)}

    def exactly(self, text: str) -> str | None:
        """The label that is all of this text."""
        return self.by_spelling.get(spelling(text.strip(" \n.*`'\"")))

    def open(self, text: str) -> bool:
        return bool(self.pattern.match(re.sub(r"^[\W_]+", "", text)))


def only_one(labels: set[str]) -> str:
    if not labels:
        raise UnreadError("the reply names no label")
    if len(labels) > 1:
        raise UnreadError(
            "the reply names more than one label; give --structured-output, or --response-path "
            "to choose a field of JSON"
        )
    return min(labels)


def spelling(text: str) -> str:
    """The form in which a label and a reply are compared."""
    return re.sub(rf"(?<=\w){_GAP}", " ", text.casefold()).strip()


def _pattern(label: str) -> str:
    body = _GAP.join(map(re.escape, re.split(rf"(?<=\w){_GAP}(?=\w)", label)))
    if len(label) == 1 and label.isalpha():
        body = f"(?-i:{body})"  # Or the article "a" would name the label A.
    if label[-1].isdigit():
        body = rf"(?<!\d[.,])(?<!-){body}(?![.,]\d)"
    before = f"(?<!{_LETTER})" if re.match(_LETTER, label[0]) else ""
    return before + body + (f"(?!{_LETTER})" if re.match(_LETTER, label[-1]) else "")
