"""A cross-encoder, which scores each of a query's candidates together with the query."""

import hashlib
import json
from collections.abc import Sequence

from lexaudit.core.errors import InputError
from lexaudit.data.search import read_corpus
from lexaudit.models.adapters.huggingface import HuggingFaceModel
from lexaudit.models.classifier import Input, Scores
from lexaudit.models.options import ModelOptions


class Reranker(HuggingFaceModel):
    """Candidates are ids in the corpus or, with no corpus, the documents themselves."""

    auto_class = "AutoModelForSequenceClassification"
    task = "search"
    reranks = True

    def _set_up(self, options: ModelOptions) -> None:
        if (outputs := self.model.config.num_labels) != 1:
            raise InputError(
                f"{self.name} is a classifier with {outputs} classes, and a reranker gives one "
                "score; drop --corpus and --top-k."
            )
        self.documents = (
            {} if options.corpus is None else read_corpus(options.corpus, options.encoding)
        )

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        if any(isinstance(one, str) for one in inputs):
            raise InputError(f"{self.name} is a reranker; give each query's candidates.")
        asked = [(item[0], json.loads(item[1])) for item in inputs]
        pairs = [(query, self.documents.get(one, one)) for query, ids in asked for one in ids]
        logits = iter(self._forward(list(map(self._encode, pairs))))
        scored = ([(one, float(next(logits))) for one in ids] for _, ids in asked)
        return [Scores({}, ranking=tuple(sorted(one, key=lambda hit: -hit[1]))) for one in scored]

    def fingerprint(self) -> str:
        content = json.dumps([super().fingerprint(), self.documents])
        return hashlib.sha256(content.encode()).hexdigest()

    def tokens(self, item: Input) -> None:
        """Not worth encoding every candidate for."""

    def size(self, item: Input) -> int:
        return len(item[0])

    def window(self, item: Input, field: int = 0) -> tuple[int, int]:
        return 0, len(item[0])
