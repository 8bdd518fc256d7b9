"""Loading a Hugging Face model from an untrusted folder."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from lexaudit.core.errors import IncompleteError, InputError, RecipeError, first_line
from lexaudit.core.source import Source
from lexaudit.tokenizer.model_config import hub_kernels, read_model_configs
from lexaudit.tokenizer.stock import load_tokenizer, quiet_transformers, settings_files

__all__ = ["best_device", "files_hash", "load_pretrained", "load_tokenizer", "weights_hash"]

HARDENING_FILE = "hardening.json"
_NO_LIMIT = 1_000_000
_WEIGHTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def on_device(network: Any, device: str | None) -> Any:
    try:
        return network.to(device or best_device())
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"The device {device or best_device()} cannot be used ({first_line(error)}); change "
            "--device."
        ) from error


def refuse_parts_of_models(source: Source) -> None:
    """Name a trained model that is saved in a form that lexaudit does not open."""
    if {"model_head.pkl", "config_setfit.json"} & set(source.files):
        raise RecipeError(
            f"{source.name} is a SetFit model, whose model_head.pkl runs code when it is loaded. "
            "If you trust it, save these lines as model.py, and give model.py:predict as the "
            "model, with --labels for its classes in order:",
            "from setfit import SetFitModel",
            f"model = SetFitModel.from_pretrained({source.name!r})",
            "predict = lambda texts: model.predict_proba(texts).tolist()",
        )
    if "adapter_config.json" in source.files:
        raise RecipeError(
            f"{source.name} holds a PEFT adapter, such as LoRA, and lexaudit does not follow it "
            "to its base model. Merge the two with these lines, and give merged as the model:",
            "from peft import AutoPeftModelForSequenceClassification as Adapted",
            "from transformers import AutoTokenizer",
            f"model = Adapted.from_pretrained({source.name!r})  # add num_labels=N if it is not 2",
            "model.merge_and_unload().save_pretrained('merged')",
            "AutoTokenizer.from_pretrained(model.config.name_or_path).save_pretrained('merged')",
        )


def model_config(source: Source) -> dict[str, Any]:
    """The settings that the loader will take, unless any that it could take lead elsewhere."""
    try:
        configs = read_model_configs(source)
    except IncompleteError as error:
        raise InputError(str(error)) from None
    for file, config in configs.items():
        named = [key for key, _ in hub_kernels(config)]
        named += ["transformers_weights"] * ("transformers_weights" in config)
        named += ["configuration_files"] * (file not in settings_files(source))
        if named:
            raise InputError(
                f"{source.name} sends the loader elsewhere through {named[0]}, which lexaudit "
                "does not follow; save the model on its own with save_pretrained."
            )
    return next(iter(configs.values()), {})


def move_to(network: Any, device: str | None) -> None:
    try:
        network.to(device or best_device())
    except (RuntimeError, AssertionError) as error:
        raise InputError(
            f"The device {device} cannot be used ({first_line(error)}); change --device."
        ) from error


def weight_files(source: Source) -> list[str]:
    """The files that `transformers` takes the weights from."""
    first = next((file for file in _WEIGHTS if file in source.files), None)
    if first is None or "config.json" not in source.files:
        refuse_parts_of_models(source)
        raise InputError(
            f"{source.name} has no config.json with model.safetensors or pytorch_model.bin; "
            "give a complete Hugging Face model."
        )
    if not first.endswith(".json"):
        return [first]
    shards = read_object(source, first).get("weight_map", {})
    return [first, *sorted(set(shards.values()))]


def tokenizer_files(source: Source, tokenizer: Any) -> set[str]:
    """The files that a loaded tokenizer and its model's settings can have come from."""
    own = getattr(tokenizer, "vocab_files_names", {}).values()
    files = {*settings_files(source), *(file for file in own if file in source.files)}
    # `harden` adds its figures after the reports that they sum up, which name the model's hash.
    return files - {HARDENING_FILE}


def padding_id(config: Any) -> int | None:
    """The id of padding, which a model of text and vision keeps in its part for text."""
    return getattr(config.get_text_config(), "pad_token_id", None)


def positions(config: Any) -> int | None:
    """How many tokens a model declares that it can place."""
    declared = getattr(config.get_text_config(), "max_position_embeddings", None)
    return declared if declared and declared > 0 else None


def files_hash(source: Source, files: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with source.path(file).open("rb") as content:
            digest.update(file.encode() + hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def weights_hash(source: Source) -> str:
    return files_hash(source, weight_files(source))


def load_pretrained(
    source: Source,
    auto_class: str,
    *,
    device: str | None = None,
    trained: bool = False,
    **kwargs: Any,
) -> tuple[Any, Any]:
    """The model, in evaluation mode, and its tokenizer.

    With `trained`, refuse a checkpoint that would leave part of `auto_class` at random weights.
    """
    transformers = quiet_transformers()
    folder = source.fetch([*weight_files(source), *settings_files(source)])
    model_config(source)
    # A SetFit model's body is a sound encoder, but its head is not among these weights.
    if trained or "adapter_config.json" in source.files:
        refuse_parts_of_models(source)
    tokenizer = load_tokenizer(source)
    try:
        model, loading = getattr(transformers, auto_class).from_pretrained(
            folder,
            trust_remote_code=False,
            local_files_only=True,
            weights_only=True,
            output_loading_info=True,
            **kwargs,
            # By default, transformers fetches code from the hub for a model on a GPU, and runs it.
            use_kernels=False,
        )
    except Exception as error:
        raise InputError(
            f"{source.name} cannot be loaded ({first_line(error)}); "
            "give a complete Hugging Face model that needs no code of its own."
        ) from error
    if trained and loading["missing_keys"]:
        raise InputError(
            f"{source.name} is not trained for this task (it has no weights for "
            f"{min(loading['missing_keys'])}); give a model that was fine-tuned for it."
        )
    return on_device(model, device).eval(), tokenizer


def read_object(source: Source, file: str) -> dict[str, Any]:
    try:
        return dict(json.loads(source.path(file).read_bytes()))
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(
            f"{file} of {source.name} is not a JSON object ({first_line(error)}); "
            "download the model again."
        ) from error


def token_limit(model: Any, tokenizer: Any) -> int:
    """The most tokens that the model reads. Tokenizers often declare none, or too many."""
    limit = positions(model.config) or _NO_LIMIT
    # RoBERTa and its kin number positions from after the padding index.
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    if getattr(table, "padding_idx", None) is not None:
        limit -= getattr(table, "padding_idx", 0) + 1
    return int(min(limit, tokenizer.model_max_length))
