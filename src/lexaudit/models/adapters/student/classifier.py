"""A student behind the classifier protocol."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from scipy.special import softmax

from lexaudit.core.errors import InputError, LexauditError, first_line
from lexaudit.core.source import Source
from lexaudit.models.adapters.student.card import CARD, StudentCard
from lexaudit.models.adapters.student.networks import SentenceNetwork, WordNetwork
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.errors import models_own_code
from lexaudit.models.helpers.sentence_encoder import Tokens, run_by_length
from lexaudit.models.pretrained import (
    HARDENING_FILE,
    files_hash,
    move_to,
    tokenizer_files,
    weight_files,
)

Network = WordNetwork | SentenceNetwork


class Student(Classifier):
    labels: tuple[str, ...]
    tells_window = True

    def __init__(self, network: Network, card: StudentCard, source: Source | None = None) -> None:
        self.network = network
        self.card = card
        self.labels = card.labels
        self.name = source.name if source else "student"
        self.teacher = card.teacher.locate()
        self._source = source
        self.revision = source.revision if source else None
        self.hash_covers_weights = source is not None

    @classmethod
    def load(cls, source: Source, card: StudentCard, device: str | None = None) -> "Student":
        try:
            network = (WordNetwork if card.level == "word" else SentenceNetwork).load(source, card)
        except LexauditError:
            raise
        except Exception as error:  # `tokenizers` raises nothing narrower.
            raise InputError(
                f"The student {source.name} is damaged ({first_line(error)}); train it again."
            ) from error
        move_to(network, device)
        return cls(network, card, source)

    def save(self, folder: Path) -> None:
        self.network.save(folder)
        (folder / CARD).write_text(self.card.model_dump_json(indent=2) + "\n", encoding="utf-8")

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        if not inputs:
            return []
        texts = list(map(self._readable, inputs))
        with models_own_code():
            logits = run_by_length(self.network, self.network.tokenize(texts))
        return [
            Scores(dict(zip(self.labels, row.tolist(), strict=True)))
            for row in softmax(logits.astype(float), axis=1)
        ]

    def window(self, item: Input, field: int = 0) -> tuple[int, int]:
        return 0, self.network.read_until(self._readable(item), field)

    def tokens(self, item: Input) -> Tokens:
        """All that the network is given of an input."""
        return self.network.tokenize([self._readable(item)])[0]

    def network_hash(self) -> str:
        """Equal for two students that differ at most in their tokenizers."""
        if self._source is None:
            return f"memory:{id(self.network)}"
        own = (CARD, "config.json")
        files = [f for f in self._source.files if f in own or f.endswith((".safetensors", ".bin"))]
        return files_hash(self._source, files)

    def fingerprint(self) -> str | None:
        return self._hash

    @cached_property
    def _hash(self) -> str | None:
        if self._source is None:
            return None
        source, encoder = self._source, getattr(self.network, "encoder", None)
        names = {name for name in source.files if name.endswith((".safetensors", ".json"))}
        names.discard(HARDENING_FILE)
        if encoder:
            names |= {*weight_files(source), *tokenizer_files(source, encoder.tokenizer)}
        return files_hash(source, sorted(names))

    def _readable(self, item: Input) -> Input:
        if isinstance(item, str) != self.card.pairs:
            return item
        if self.card.pairs:
            raise InputError(
                f"{self.name} was trained on pairs of texts; name the second with --pair-column."
            )
        raise InputError(
            f"{self.name} reads one text a row, and this data has pairs; name one column with "
            "--text-column."
        )
