"""Reading the entities or the ranked documents that a function or an endpoint returns."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.core.spans import Span, join_tags, split_tag
from lexaudit.data.spans import SPAN_FIELDS
from lexaudit.models.classifier import Scores
from lexaudit.models.errors import ModelError
from lexaudit.models.options import TaskName

_ID_NAMES = ("id", "_id", "doc_id", "docid", "corpus_id")
_SHAPES = {
    "entities": "a list of entities, each with a start, an end and a label",
    "search": "a list of document ids, the best first, or of objects with an id and a score",
}


class FoundReader:
    """Reads a list of entities or of hits for each text, once the answers have shown which."""

    def __init__(self, name: str, task: TaskName | None) -> None:
        self._name, self._task = name, task

    def read(self, answers: Sequence[Any]) -> list[Scores] | None:
        """None if these are a classifier's answers."""
        answers = [one.tolist() if hasattr(one, "tolist") else one for one in answers]
        lists = [one for one in answers if isinstance(one, list | tuple)]
        self._task = self._task or next((_task_of(one) for one in lists if one), None)
        if self._task is None and lists and len(lists) == len(answers):
            # Nothing was found in any text, which a tagger and a search model both may say.
            return [Scores({}, spans=(), ranking=()) for _ in answers]
        if self._task not in _SHAPES:
            return None
        if any(one is None for one in answers):
            raise ModelError("the model gave no answer")
        if len(lists) < len(answers):
            raise self._unusable()
        return list(map(self._entities if self._task == "entities" else self._hits, answers))

    def _entities(self, items: Sequence[Any]) -> Scores:
        spans = []
        for item in items:
            start, end, label = _span_fields(item)
            if not (_is_offset(start) and _is_offset(end) and start <= end and label):
                raise self._unusable()
            spans.append(Span(int(start), int(end), str(label), _score(item)))
        spans.sort(key=lambda span: (span.start, span.end))
        if all(split_tag(span.label)[1] == span.label.upper() for span in spans):
            found = [Span(one.start, one.end, one.label.upper(), one.score) for one in spans]
            return Scores({}, spans=tuple(one for one in found if one.label != "O"))
        # A pipeline that does not aggregate lists tokens, and leaves out those tagged O.
        tokens = []
        for before, span in zip([None, *spans], spans, strict=False):
            tokens += [Span(0, 0, "O")] * bool(before and span.start > before.end + 1) + [span]
        return Scores({}, spans=tuple(join_tags(tokens)))

    def _hits(self, items: Sequence[Any]) -> Scores:
        hits: dict[str, float | None] = {}
        for item in items:
            if isinstance(item, list | tuple) and len(item) == 2:
                item = {"id": item[0], "score": item[1]}
            found = item if isinstance(item, str | Integral) else _field(item, _ID_NAMES)
            if found is None:
                raise self._unusable()
            hits.setdefault(str(found), _score(item))
        return Scores({}, ranking=tuple(hits.items()))

    def _unusable(self) -> InputError:
        return InputError(
            f"An answer of {self._name} cannot be read; for each text it must give "
            f"{_SHAPES[str(self._task)]}."
        )


def _task_of(answer: Sequence[Any]) -> TaskName:
    first = answer[0]
    if all(map(_is_offset, _span_fields(first)[:2])):
        return "entities"
    has_id = _field(first, _ID_NAMES) is not None and _field(first, ["label"]) is None
    return "search" if has_id or (isinstance(first, str) and len(answer) > 1) else "classification"


def _span_fields(item: Any) -> Sequence[Any]:
    if isinstance(item, list | tuple) and len(item) == 3:
        return item
    return [_field(item, names) for names in SPAN_FIELDS]


def _field(item: Any, names: Sequence[str]) -> Any:
    values = (item.get(n) if isinstance(item, Mapping) else getattr(item, n, None) for n in names)
    return next((value for value in values if value is not None), None)


def _is_offset(value: Any) -> bool:
    return isinstance(value, Integral) and int(value) >= 0


def _score(item: Any) -> float | None:
    score = _field(item, ("score", "_score"))
    return float(score) if isinstance(score, Real) and math.isfinite(score) else None
