"""The decision of a search model: whether a wanted document is among its top hits."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import log, log2
from typing import Any

import numpy as np

from lexaudit.core.edits import Edit
from lexaudit.core.errors import InputError
from lexaudit.data.labels import listed
from lexaudit.models.classifier import Scores
from lexaudit.models.decision import Answer, Decision, RowDecision

_STEM = re.compile(r"(\w{1,5})\w*")
_LONG_WORD = 8


def top_hits(output: Scores, top_k: int) -> list[str]:
    return [document for document, _ in (output.ranking or ())[:top_k]]


def refuse_bare_lists(name: str, answers: Sequence[Answer]) -> None:
    """For a model that nothing else shows to be a search model."""
    hits = [score for answer in answers for _, score in answer.output.ranking or ()]
    if hits and all(score is None for score in hits):
        raise InputError(
            f"{name} returns a list of names for each text. If they are ranked documents, give "
            "--top-k. If they are labels, return a score for each, and give --flag-at."
        )


def ranking_quality(hits: Sequence[str], grades: Mapping[str, float], k: int) -> dict[str, float]:
    """As trec_eval's `recall` and `ndcg_cut` count them."""

    def gain(values: Sequence[float]) -> float:
        return sum(value / log2(rank + 2) for rank, value in enumerate(values[:k]))

    found = [grades.get(document, 0.0) for document in hits[:k]]
    return {
        f"recall@{k}": sum(map(bool, found)) / len(grades),
        f"nDCG@{k}": gain(found) / gain(sorted(grades.values(), reverse=True)),
    }


@dataclass(frozen=True)
class RankingDecision(RowDecision):
    """A flip is a query whose relevant documents all leave the top k, or else its first hit."""

    top_k: int = 1
    grades: Mapping[str, float] | None = None
    """Of the documents that are judged relevant. None if there are no judgments."""
    documents: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)

    task = "search"

    def for_row(self, text: str, label: str | None, answer: Answer) -> Decision:
        grades = json.loads(label) if label else None
        return replace(self, text=text, before=answer.output, grades=grades)

    def stored(self) -> dict[str, Any]:
        hits = top_hits(self.before, self.top_k)
        return {"task": self.task, "top_k": self.top_k, "relevant": self.grades, "hits": hits}

    @classmethod
    def restored(cls, text: str, stored: Mapping[str, Any], top_k: int | None) -> "RankingDecision":
        before = Scores({}, ranking=tuple((str(one), None) for one in stored["hits"]))
        grades = stored["relevant"] and dict(stored["relevant"])
        return cls(text=text, before=before, top_k=top_k or int(stored["top_k"]), grades=grades)

    @cached_property
    def _wanted(self) -> set[str]:
        return set(self.grades or top_hits(self.before, 1))

    @property
    def _kept(self) -> str:
        return (
            f"{'a relevant document' if self.grades else 'the first hit'} in the top {self.top_k}"
        )

    @property
    def expected(self) -> str | None:
        return self._kept if self.grades else None

    def is_wrong(self, answer: Answer, truth: str | None) -> bool:
        return answer.margin < 0

    def read(self, answer: Answer, edits: Sequence[Edit]) -> Answer:
        hits = top_hits(answer.output, self.top_k)
        lost = self._wanted.isdisjoint(hits)
        name = f"only {listed(hits)}" if hits else "no hits"
        distance = abs(self._lead(answer.output))
        return replace(
            answer, name=name if lost else self._kept, margin=-distance - 1e-6 if lost else distance
        )

    def quality(self, answer: Answer) -> dict[str, float]:
        hits = top_hits(answer.output, self.top_k)
        return ranking_quality(hits, self.grades, self.top_k) if self.grades else {}

    def focus(self, start: int, end: int) -> float:
        """Long words count most, and those that the wanted hit has and its rivals lack."""
        own, rivals = self._stems
        stems = _stems(self.text[start:end])
        telling = [
            (stem in own) * (1 - sum(stem in one for one in rivals) / (len(rivals) + 1))
            for stem in stems
        ]
        return min(end - start, _LONG_WORD) / _LONG_WORD * (0.6 + 1.5 * max(telling, default=0.0))

    @cached_property
    def _stems(self) -> tuple[set[str], list[set[str]]]:
        ids = top_hits(self.before, 2 * self.top_k + 5)
        own = [self.documents.get(one, one) for one in ids if one in self._wanted]
        rivals = (self.documents.get(one, one) for one in ids if one not in self._wanted)
        return _stems(" ".join(own[:1])), list(map(_stems, rivals))

    def _lead(self, output: Scores) -> float:
        """Of the best wanted document over the k-th other, in units of the hits' own spread."""
        if not (ranking := output.ranking):
            return 1.0
        scores = [score for _, score in ranking if score is not None]
        if len(scores) < len(ranking) or len(set(scores)) < 2:
            scores = [-log(rank + 1) for rank in range(len(ranking) + 1)]
        hits = [
            (one in self._wanted, score) for (one, _), score in zip(ranking, scores, strict=False)
        ]
        best = next((score for wanted, score in hits if wanted), scores[-1])
        others = [score for wanted, score in hits if not wanted][self.top_k - 1 :]
        return (best - next(iter(others), scores[-1])) / float(np.std(scores) or 1.0)


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(text[:2000].lower()))
