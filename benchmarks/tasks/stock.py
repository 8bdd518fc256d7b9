"""Whether the stock libraries, with none of lexaudit's code, show each flip."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.common import prepared
from benchmarks.tasks.cases import CORPUS, EMBEDDER, TAGGER, TOP_K
from lexaudit.core.attack_records import Example
from lexaudit.core.output import cache_folder
from lexaudit.data.search import read_corpus


def confirms(row: Example, data: Path) -> bool:
    """A tagger must give just the entities that the report shows, before and after."""
    if row.baseline["task"] == "entities":
        shown = _entities(row.text), _entities(row.adversarial)
        return shown == (row.prediction, row.adversarial_prediction)
    found = (
        _search(data)(text) & row.baseline["relevant"].keys()
        for text in (row.text, row.adversarial)
    )
    return list(map(bool, found)) == [True, False]


@cache
def _pipeline() -> Callable:
    from transformers import pipeline

    return pipeline("ner", TAGGER, aggregation_strategy="first")


@cache
def _entities(text: str) -> str:
    def bare(words: str) -> str:
        inside = [at for at, letter in enumerate(words) if letter.isalnum()]
        return words[inside[0] : inside[-1] + 1] if inside else ""

    found = [
        (bare(text[one["start"] : one["end"]]), one["entity_group"]) for one in _pipeline()(text)
    ]
    return ", ".join(f"{words} [{kind}]" for words, kind in found if words) or "no entities"


@cache
def _search(data: Path) -> Callable[[str], set[str]]:
    from sentence_transformers import SentenceTransformer

    model, documents = SentenceTransformer(EMBEDDER), read_corpus(prepared(data, CORPUS))
    file, ids = cache_folder("benchmarks", "tasks") / "cranfield.npy", list(documents)
    if not file.exists():
        np.save(file, model.encode_document(list(documents.values()), batch_size=4))
    vectors = np.load(file)

    def top(query: str) -> set[str]:
        scores = model.similarity(model.encode_query([query]), vectors)[0]
        return {ids[at] for at in scores.topk(TOP_K).indices}

    return top
