"""A model under comparison, parted into its tokenizer and its network.

Two models with the same network give the same output for the same ids, which is then computed once.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from lexaudit.core.errors import InputError, first_line
from lexaudit.core.source import Source, open_source
from lexaudit.models.adapters.pipeline import equivalent_parts, is_pipeline
from lexaudit.models.load import has_files
from lexaudit.models.pretrained import files_hash, load_pretrained, positions, weight_files
from lexaudit.tokenizer.stock import load_tokenizer, quiet_transformers

Network = Callable[[Sequence[Any]], list[Any]]


@dataclass(frozen=True)
class Checkpoint:
    """A `transformers` model whose weights are loaded only where they are run."""

    name: str
    tokenizer: Any
    config: Any
    identity: str
    """Equal for two models whose weights and settings are, the tokenizer's apart."""
    model: Source | Any

    @property
    def token_limit(self) -> int:
        """The most tokens read. RoBERTa and its kin use two positions fewer than they declare."""
        declared = positions(self.config)
        return int(min(self.tokenizer.model_max_length, declared - 2 if declared else 10**6))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(str(self.config.id2label[at]) for at in range(self.config.num_labels))


def open_checkpoint(model: Any) -> Checkpoint | None:
    """The model as a checkpoint, or None for another kind, such as a function or an endpoint."""
    if isinstance(model, Checkpoint):
        return model
    if has_files(model):
        return _open_files(open_source(os.fspath(model)))
    if is_pipeline(model) and type(model.model).__name__.endswith("ForSequenceClassification"):
        model = equivalent_parts(model)
    pair = (
        model
        if isinstance(model, tuple)
        else (getattr(model, "model", None), getattr(model, "tokenizer", None))
    )
    if len(pair) != 2 or not hasattr(pair[0], "save_pretrained") or pair[1] is None:
        return None
    name = pair[1].name_or_path or type(pair[0]).__name__
    return Checkpoint(name, pair[1], pair[0].config, f"memory:{id(pair[0])}", pair[0])


def _open_files(source: Source) -> Checkpoint | None:
    from lexaudit.models.adapters.student.card import is_student

    try:
        weights = weight_files(source)
    except InputError:
        return None
    if is_student(source):
        return None
    tokenizer = load_tokenizer(source)
    try:
        config = quiet_transformers().AutoConfig.from_pretrained(
            source.fetch(["config.json"]), trust_remote_code=False, local_files_only=True
        )
    except Exception as error:
        raise InputError(
            f"config.json of {source.name} cannot be loaded ({first_line(error)}); "
            "give a complete Hugging Face model that needs no code of its own."
        ) from error
    settings = [file for file in ("config.json", "generation_config.json") if file in source.files]
    return Checkpoint(
        source.name, tokenizer, config, files_hash(source, weights + settings), source
    )


def load_network(model: Source | Any, auto_class: str, device: str | None) -> Any:
    if not isinstance(model, Source):
        return model
    if model.repo and not model.folder.exists():
        # A worker on another machine fetches the same commit into its own cache.
        model = open_source(f"{model.repo}@{model.revision}")
    return load_pretrained(model, auto_class, device=device, trained=True)[0]


class Side(ABC):
    name: str
    identity: str | None = None
    """None where it cannot be known that two models share a network."""
    spreads: bool = True
    """Whether workers may run it."""

    @abstractmethod
    def encode(self, item: Any) -> Any:
        """All that the network's output depends on, as JSON values. None if that is unknown."""

    @abstractmethod
    def builder(self) -> Callable[[], Network]:
        """A loader of the network, which can be sent to a worker. Outputs are JSON values."""

    @abstractmethod
    def decode(self, item: Any, output: Any) -> Any:
        """The answer, as this model's tokenizer makes it of the network's output."""

    def job(self, item: Any) -> Any:
        """What the network is sent."""
        return self.encode(item)
