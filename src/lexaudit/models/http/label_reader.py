"""Which label a chat model's reply names, and how likely each label was."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from math import exp
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.models.http.chat import WrittenToken

_ANSWER_KEYS = (
    *("label", "class", "classification", "category", "prediction", "answer", "verdict"),
    *("sentiment", "intent", "result"),
)
_MOST_READ = 20_000
_GAP = r"[\s_-]+"
# Chinese, Japanese and Thai put no space between words.
_LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]"
_NEGATED = re.compile(
    r"(\b(not|no|non|never|neither|cannot|unable)\b|n['’]t\b)[^.,;:!?\n]{0,80}$|[不非][是]?$", re.I
)
_REFUSAL = re.compile(
    r"\W*(sorry|i(['’]m| am) (sorry|afraid|unable|not able)|i apologi[sz]e|as an ai"
    r"|i (cannot|can['’]t|won['’]t|will not|refuse))\b",
    re.I,
)
_FENCE = re.compile(r"\A```\w*|```\Z")
_NOT_AMONG_THE_TOP = 1e-7


class LabelReader:
    """A reader of replies such as `Positive.`, `**POSITIVE**` and `{"label": "positive"}`."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = {_plain(label): label for label in labels}
        if len(self._labels) < len(labels):
            raise InputError("Two of --labels would read the same in a reply; rename one.")
        # The longest first, so that "not spam" is not read as "spam".
        self._order = sorted(labels, key=len, reverse=True)
        self._pattern = re.compile("|".join(f"({_pattern(one)})" for one in self._order), re.I)

    def named(self, reply: str) -> set[str]:
        """The labels that a reply names. One that it denies, as in "not toxic", is not named."""
        reply = reply[-_MOST_READ:]
        with suppress(ValueError, RecursionError):
            value = json.loads(_FENCE.sub("", reply))
            if isinstance(value, dict | list):
                return {label for leaf in _leaves(value) for label in self._in_prose(leaf)}
        return self._in_prose(reply)

    def is_refusal(self, reply: str) -> bool:
        """Whether it opens as a refusal does, which may go on to mention a label."""
        return bool(_REFUSAL.match(reply)) and not self.opens_with_label(reply)

    def opens_with_label(self, reply: str) -> bool:
        return bool(self._pattern.match(re.sub(r"^[\W_]+", "", reply)))

    def probabilities(self, label: str, tokens: Sequence[WrittenToken]) -> dict[str, float]:
        """From the tokens that could have stood where the label was written; empty if unknown."""
        text = "".join(token.token for token in tokens)
        answer = text.rfind("</think>") + 1
        keyed = re.compile(rf'"({"|".join(_ANSWER_KEYS)})"\s*:', re.I).search(text, answer)
        found = self._pattern.finditer(text, keyed.end() if keyed else answer)
        start = next((one.start() for one in found if self._label_of(one) == label), None)
        if start is None:
            return {}
        mass = dict.fromkeys(self._labels.values(), 0.0)
        unseen = dict.fromkeys(mass, _NOT_AMONG_THE_TOP)
        written, path = "", 1.0
        ends = accumulate(len(token.token) for token in tokens)
        for token in (one for one, end in zip(tokens, ends, strict=True) if end > start):
            if token.logprob is None or not token.top_logprobs:
                return {}
            top = {one.token: _chance(one.logprob) for one in token.top_logprobs}
            top[token.token] = _chance(token.logprob)
            for other in self._fitting(written) or mass:
                # It is no likelier than the last that is listed, or than all that is left.
                most = min(*top.values(), 1 - sum(top.values()))
                unseen[other] = max(path * most / 2, _NOT_AMONG_THE_TOP)
            for other, chance in top.items():
                for fitting in (fits := self._fitting(written + other)) * (other != token.token):
                    mass[fitting] += path * chance / len(fits)
            written, path = written + token.token, path * top[token.token]
            if self._fitting(written) in ([label], []):
                break
        mass[label] += path
        mass = {name: value or unseen[name] for name, value in mass.items()}
        return {name: value / sum(mass.values()) for name, value in mass.items()}

    def _fitting(self, written: str) -> list[str]:
        """The labels that a reply which goes on like this may yet turn out to be."""
        begun = _plain(re.sub(r"^[\W_]+", "", written))
        return [
            label
            for plain, label in self._labels.items()
            if begun and (plain.startswith(begun) or re.fullmatch(rf"{re.escape(plain)}\W+", begun))
        ]

    def _in_prose(self, text: str) -> set[str]:
        if whole := self._labels.get(_plain(text.strip(" \n.*`'\""))):
            return {whole}
        found = [
            (
                self._label_of(one),
                bool(_NEGATED.search(text[max(one.start() - 99, 0) : one.start()])),
            )
            for one in self._pattern.finditer(text)
        ]
        named = {label for label, _ in found}
        return named if len(named) > 1 or not any(denied for _, denied in found) else set()

    def _label_of(self, match: re.Match[str]) -> str:
        return self._order[(match.lastindex or 1) - 1]


def _pattern(label: str) -> str:
    body = _GAP.join(map(re.escape, re.split(rf"(?<=\w){_GAP}(?=\w)", label)))
    if len(label) == 1 and label.isalpha():
        body = f"(?-i:{body})"  # Or the article "a" would name the label A.
    if label[-1].isdigit():
        body = rf"(?<!\d[.,])(?<!-){body}(?![.,]\d)"
    before = f"(?<!{_LETTER})" if re.match(_LETTER, label[0]) else ""
    return before + body + (f"(?!{_LETTER})" if re.match(_LETTER, label[-1]) else "")


def _plain(text: str) -> str:
    return re.sub(rf"(?<=\w){_GAP}", " ", text.casefold()).strip()


def _chance(logprob: float | None) -> float:
    return 0.0 if logprob is None else exp(min(logprob, 0.0))


def _leaves(value: Any) -> Iterator[str]:
    """JSON's values; where a key marks the answer, those under it alone."""
    if isinstance(value, dict):
        keys = {str(key).casefold(): key for key in value}
        marked = [value[keys[key]] for key in _ANSWER_KEYS if key in keys]
        value = marked[:1] or list(value.values())
    if isinstance(value, list):
        for child in value:
            yield from _leaves(child)
    else:
        yield value if isinstance(value, str) else json.dumps(value)
