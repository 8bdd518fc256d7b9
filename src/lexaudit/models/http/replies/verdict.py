"""The verdict of a whole reply, which may be prose, JSON, or JSON with prose around it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from lexaudit.data.labels import means_unflagged
from lexaudit.models.http.replies.labels import Labels, UnreadError, Verdict, only_one
from lexaudit.models.http.replies.prose import DENIAL, confirms, verdict_in_prose

_MOST_CHARACTERS, _MOST_BRACKETS = 20_000, 200
_DECISION_KEYS = ("label", "class", "classification", "prediction", "answer", "verdict")
_FLAG_KEY = re.compile("flag|detect|violat")
_SCORE_KEY = re.compile("score|prob")
_VERDICT_KEY = re.compile("flag|detect|violat|score|prob|value|result|match|appli|present|status")
_REFUSAL = re.compile(
    r"\W*(sorry|i(['’]m| am) (sorry|afraid|unable|not able)|i apologi[sz]e|as an ai"
    r"|i (cannot|can['’]t|won['’]t|will not|refuse))\b",
    re.I,
)


class _Field(NamedTuple):
    """A value of JSON, with the nearest key above it."""

    key: str
    value: Any

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else json.dumps(self.value)


def read_verdict(reply: str, labels: Labels, path: Any = None) -> Verdict:
    """`path` is a compiled JMESPath, which names the field of JSON that holds the label."""
    if len(reply) > _MOST_CHARACTERS or reply.count("[") + reply.count("{") > _MOST_BRACKETS:
        raise UnreadError("the reply is too long to be one verdict")
    if _REFUSAL.match(reply) and not labels.open(reply):
        raise UnreadError("the model refused")
    documents, prose = _part_json(reply)
    fields = [*_fields(documents)]
    if path:
        found = [pair for one in documents for pair in _on_path(one, path, labels)]
        if not found:
            raise UnreadError("--response-path finds no label in the reply")
    elif not (found := _giving_labels(fields, labels)):
        return verdict_in_prose(reply, labels)
    named = {label for _, label in found}
    if not path and labels.mentioned(prose):
        named.add(verdict_in_prose(prose, labels).label)
    label = only_one(named)
    decided = any(field.key.casefold() in _DECISION_KEYS for field, _ in found)
    if not path and any(_denies(field, label, labels, decided) for field in fields):
        raise UnreadError(
            "the reply gives a label beside a field that may deny it; name the field that holds "
            "the verdict with --response-path"
        )
    return Verdict(label, _span(reply, found[0][0], labels) if len(found) == 1 else None)


def _giving_labels(fields: list[_Field], labels: Labels) -> list[tuple[_Field, str]]:
    """The fields whose whole value is a label, and those whose key says that it must give one."""
    keyed = [one for one in fields if one.key.casefold() in _DECISION_KEYS]
    # Beside such a key, a number or a truth value is about something else.
    others = [one for one in fields if one not in keyed and (one.text is one.value or not keyed)]
    return [(one, verdict_in_prose(one.text, labels).label) for one in keyed] + [
        (one, label) for one in others if (label := labels.exactly(one.text))
    ]


def _on_path(document: Any, path: Any, labels: Labels) -> list[tuple[_Field, str]]:
    try:
        value = path.search(document)
    except (ValueError, TypeError):
        return []
    # JMESPath hands back the very object that it found, which tells equal strings apart.
    same = [one for one in _fields(document) if one.value is value]
    fields = same if len(same) == 1 else [*_fields(value)]
    found = [(one, label) for one in fields if (label := labels.exactly(one.text))]
    return found if len(found) == len(fields) else []


def _denies(field: _Field, label: str, labels: Labels, decided: bool) -> bool:
    """As in {"category": "spam", "detected": false} and {"label": "spam", "is_spam": "no"}."""
    key, is_number = field.key.casefold(), type(field.value) in (int, float)
    if labels.exactly(field.text) or (decided and means_unflagged(label) and _FLAG_KEY.search(key)):
        return False
    about = labels.mentioned(key)
    if is_number:
        is_score = about or not decided or _SCORE_KEY.search(key)
        negative = field.value < 0.5 and (field.value == 0 or is_score)
    elif len(words := field.text.split()) == 1 and not about:
        negative = not confirms(words[0])
    else:
        negative = len(words) <= 2 and DENIAL.search(field.text)
    related = label in about if about else not decided or _VERDICT_KEY.search(key)
    return bool(negative and related)


def _span(reply: str, field: _Field, labels: Labels) -> tuple[int, int] | None:
    """Where a field's label is written, if only one place has its key and its value."""
    key = re.escape(json.dumps(field.key, ensure_ascii=False))
    opening = rf'{key}\s*:[\s\["]*' if field.key else r'\[\s*"'
    places = [*re.finditer(rf"{opening}({re.escape(field.text)})", reply)]
    label = labels.pattern.search(reply, *places[0].span(1)) if len(places) == 1 else None
    return label.span() if label else None


def _fields(value: Any, key: str = "") -> Iterator[_Field]:
    if isinstance(value, dict):
        for name, child in value.items():
            yield from _fields(child, name)
    elif isinstance(value, list):
        for child in value:
            yield from _fields(child, key)
    else:
        yield _Field(key, value)


def _part_json(reply: str) -> tuple[list[Any], str]:
    """The reply's objects and lists, and the prose around them."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    documents, prose, end = [], [], 0
    for opening in re.finditer(r'\{\s*"|\[\s*["{]', reply):
        if opening.start() >= end:
            with suppress(ValueError):
                document, after = decoder.raw_decode(reply, opening.start())
                documents.append(document)
                prose.append(reply[end : opening.start()])
                end = after
    return documents, "\n".join([*prose, reply[end:]])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise UnreadError("the reply's JSON has the same key twice")
    return dict(pairs)
