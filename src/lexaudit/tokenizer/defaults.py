"""What transformers assumes where a model's files are silent, known without importing it.

Saving a model writes these values out, so a file that states one means the same as a file that
does not. `scripts/build_loader_defaults.py` makes the table.
"""

import json
import lzma
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

TABLE = Path(__file__).with_name("defaults.json.xz")


@dataclass(frozen=True)
class ModelType:
    """What the loader knows of one `model_type`. Empty for a type that it lacks."""

    defaults: dict[str, Any] = field(default_factory=dict)
    kinds: dict[str, list[str]] = field(default_factory=dict)
    """By setting, the kinds of value that it takes: number, text, list or object."""
    whole: list[str] = field(default_factory=list)
    """The settings that take a whole number and nothing else."""
    aliases: dict[str, str] = field(default_factory=dict)
    """The setting that each other name stands for."""
    theta: Any = None
    """The base of its rotary position embeddings."""
    prefixes: list[str] = field(default_factory=list)
    """What the loader adds to the names of the base model's tensors, or takes from them."""
    layer_types: list[str] = field(default_factory=list)
    """Those of a model of the default size."""


@cache
def _table() -> dict[str, Any]:
    table: dict[str, Any] = json.loads(lzma.decompress(TABLE.read_bytes()))
    return table


def loader_version() -> str:
    """The release of transformers that the table describes."""
    return str(_table()["transformers"])


def model_type(config: dict[str, Any]) -> ModelType:
    return ModelType(**_table()["models"].get(str(config.get("model_type")), {}))


def tokenizer_defaults(config: dict[str, Any], model_config: dict[str, Any]) -> dict[str, Any]:
    """The defaults of the class that AutoTokenizer builds from these two files."""
    name = (
        config.get("tokenizer_class")
        or model_config.get("tokenizer_class")
        or _table()["tokenizer_of"].get(str(model_config.get("model_type")))
    )
    classes = _table()["tokenizers"]
    return dict(classes.get(str(name).removesuffix("Fast"), classes["TokenizersBackend"]))


def generation_defaults() -> dict[str, Any]:
    return dict(_table()["generation"])
