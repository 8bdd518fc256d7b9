"""The models and the rows that are measured."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lexaudit
from benchmarks.common import prepared
from lexaudit.api.rows import read_for
from lexaudit.data.rows import Row

TAGGER, EMBEDDER = "dslim/bert-base-NER", "sentence-transformers/all-MiniLM-L6-v2"
CORPUS = "data/cranfield/documents.jsonl.gz"
_QUERIES = "data/cranfield/queries.jsonl.gz"
TOP_K = 3
# The search was shaped on CoNLL's development file and on these first queries alone.
TUNING_QUERIES = 60


@dataclass(frozen=True)
class Case:
    file: str
    rows: int
    model: str = TAGGER
    budget: int = 15
    sides: tuple[str, ...] = ("search", "random edits", "LangTest")

    def model_options(self, data: Path) -> dict[str, Any]:
        return {"corpus": prepared(data, CORPUS), "top_k": TOP_K} if self.model == EMBEDDER else {}

    def every_row(self, model: lexaudit.LoadedModel, data: Path) -> list[Row]:
        file = prepared(data, self.file)
        return read_for(model.adapter, file, lexaudit.DataOptions())[1]

    def sample(self, model: lexaudit.LoadedModel, data: Path, rows: int | None) -> list[Row]:
        """Of a tagger's rows, those of five words or more with an entity of a type that it tags."""
        every = self.every_row(model, data)
        if self.model == EMBEDDER:
            every = every[TUNING_QUERIES:]
        else:
            known = {"PER", "PERSON", "LOC", "GPE", "ORG", "ORGANIZATION", "MISC"}
            every = [
                row
                for row in every
                if sum(word.isalpha() for word in row.text.split()) >= 5
                and known & {kind for *_, kind in json.loads(row.label or "[]")}
            ]
        return random.Random(0).sample(every, min(rows or self.rows, len(every)))


CASES = {
    "conll": Case("data/conll2003/eng.testb.gz", 50),
    "presidio": Case("data/presidio_synth/sentences.jsonl.gz", 50),
    "cranfield": Case(
        _QUERIES, 165, EMBEDDER, sides=("search", "random edits", "random sets", "LangTest")
    ),
    "cranfield-4": Case(_QUERIES, 165, EMBEDDER, 4, ("search", "random edits")),
}
