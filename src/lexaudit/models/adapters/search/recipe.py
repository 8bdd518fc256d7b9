"""How a sentence-transformers folder turns token states into one vector.

The library's own loader imports whatever classes the folder names, so its files are read here.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from lexaudit.core.errors import InputError, first_line
from lexaudit.core.source import Source
from lexaudit.models.pretrained import read_object
from lexaudit.tokenizer.pooling import POOLING_MODES

_ACTIVATIONS: dict[str, Callable[[Any], Any]] = {"Identity": lambda x: x, "Tanh": torch.tanh}
_UNREAD_SETTINGS = ("processing_kwargs", "query_length", "document_length", "query_expansion")


@dataclass
class EncodingRecipe:
    """The defaults are the library's, for an encoder that has none of its files."""

    modes: list[str] = field(default_factory=lambda: ["mean"])
    pools_prompt: bool = True
    steps: list[Callable[[Any], Any]] = field(default_factory=list)
    query_prompt: str = ""
    document_prompt: str = ""
    similarity: str = "cosine"
    max_length: int | None = None
    lower_case: bool = False
    width: int | None = None
    files: list[str] = field(default_factory=list)

    def vectors(self, states: Any, mask: Any, prompt_tokens: int) -> Any:
        """From a batch that is padded on the right."""
        mask = mask.clone()
        mask[:, : 0 if self.pools_prompt else prompt_tokens] = 0
        pooled = torch.cat([_pool(mode, states.float(), mask) for mode in self.modes], dim=1).cpu()
        for step in self.steps:
            pooled = step(pooled)
        return pooled[:, : self.width]


def _pool(mode: str, states: Any, mask: Any) -> Any:
    places = torch.arange(1, mask.shape[1] + 1, device=mask.device)
    if mode in ("cls", "lasttoken"):
        return states[range(len(states)), (mask if mode == "cls" else mask * places).argmax(dim=1)]
    if mode == "max":
        return states.masked_fill(mask[..., None] == 0, -torch.inf).amax(dim=1)
    weights = (mask * places if mode == "weightedmean" else mask).float()
    total = weights.sum(dim=1, keepdim=True).clamp(min=1e-9)
    return (weights[:, None] @ states)[:, 0] / (total.sqrt() if "sqrt" in mode else total)


def read_recipe(source: Source | None) -> EncodingRecipe:
    if source is None or "modules.json" not in source.files:
        return EncodingRecipe()
    try:
        return _read(source)
    except (ValueError, LookupError, TypeError, AttributeError, SafetensorError) as error:
        raise InputError(
            f"The sentence-transformers files of {source.name} cannot be followed "
            f"({first_line(error)}); in Python, pass the SentenceTransformer itself, or give a "
            "file.py:function that returns the ranked ids."
        ) from error


def _read(source: Source) -> EncodingRecipe:
    recipe = EncodingRecipe(files=["modules.json"])

    def settings(file: str) -> dict[str, Any]:
        recipe.files += [file] * (file in source.files)
        return read_object(source, file) if file in source.files else {}

    modules = json.loads(source.path("modules.json").read_bytes())
    kinds = [one["type"].rpartition(".")[2] for one in modules]
    own = all(one["type"].startswith("sentence_transformers.") for one in modules)
    usual = kinds[:2] == ["Transformer", "Pooling"] and {*kinds[2:]} <= {"Dense", "Normalize"}
    if not (own and usual) or modules[0]["path"]:
        raise ValueError(f"its modules are {', '.join(kinds)[:100]}")
    encoder = settings("sentence_bert_config.json")
    if unread := [name for name in _UNREAD_SETTINGS if encoder.get(name)]:
        raise ValueError(f"it sets {unread[0]}")
    recipe.max_length = int(encoder.get("max_seq_length") or 0) or None
    recipe.lower_case = bool(encoder.get("do_lower_case"))
    pooling = settings(f"{modules[1]['path']}/config.json")
    old = [mode for name, mode in POOLING_MODES.items() if pooling.get(f"pooling_mode_{name}")]
    modes = pooling.get("pooling_mode") or old
    recipe.modes = [modes] if isinstance(modes, str) else list(modes)
    if not recipe.modes or not {*recipe.modes} <= {*POOLING_MODES.values()}:
        raise ValueError("its pooling is unknown")
    recipe.pools_prompt = bool(pooling.get("include_prompt", True))
    for kind, module in zip(kinds[2:], modules[2:], strict=True):
        if kind == "Normalize":
            recipe.steps.append(torch.nn.functional.normalize)
            continue
        dense, weights = (
            settings(f"{module['path']}/config.json"),
            f"{module['path']}/model.safetensors",
        )
        if weights not in source.files or dense.get("use_residual"):
            raise ValueError("its Dense module is not a plain layer in model.safetensors")
        recipe.files.append(weights)
        activation = _ACTIVATIONS[dense.get("activation_function", "Tanh").rpartition(".")[2]]
        recipe.steps.append(_Dense(load_file(source.path(weights)), activation))
    general = settings("config_sentence_transformers.json")
    prompts = general.get("prompts") or {}
    recipe.query_prompt = str(prompts.get("query") or "")
    recipe.document_prompt = str(prompts.get("document") or "")
    recipe.similarity = str(general.get("similarity_fn_name") or "cosine").removesuffix("_product")
    recipe.width = int(general.get("truncate_dim") or 0) or None
    return recipe


class _Dense:
    def __init__(self, tensors: dict[str, Any], activation: Callable[[Any], Any]) -> None:
        self._weight, self._activation = tensors["linear.weight"].float(), activation
        self._bias = tensors.get("linear.bias", 0)

    def __call__(self, vectors: Any) -> Any:
        return self._activation(vectors @ self._weight.T + self._bias)
