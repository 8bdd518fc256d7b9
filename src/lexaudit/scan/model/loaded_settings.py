"""A file of settings as its loader understands it, however a release of that loader spells it."""

import posixpath
import re
from collections import Counter
from typing import Any

from lexaudit.scan.locks.contents import Contents
from lexaudit.scan.model.transformers_config import generation_settings, model_settings
from lexaudit.tokenizer.layout import SENTENCE_CONFIGS
from lexaudit.tokenizer.pooling import POOLING_MODES

_GENERATION = "generation_config.json"
_MODULE = re.compile(r"\d+_(Pooling|Normalize)")
_NOTES = {"transformers_version", "__version__", "_diffusers_version", "peft_version"}
# Lists of layers that are sets to their loader. peft saves them in a new order each time.
_SETS = re.compile(
    r"(target|exclude|feedforward|llm_int8_skip)_modules|modules_to_(save|not_convert)"
    r"|target_parameters"
)
_DTYPES = {"BF16": "bfloat16", "F16": "float16", "F32": "float32", "F64": "float64"}
_SENTENCE_DEFAULTS = {
    "do_lower_case": False,
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}
_NORMALIZE_DEFAULTS = dict.fromkeys(
    ("module_input_name", "module_output_name"), "sentence_embedding"
)


def is_optional(file: str) -> bool:
    """Whether a loader makes up this file's settings when it is absent, and saving writes them."""
    return posixpath.basename(file) == _GENERATION or file.endswith("_Normalize/config.json")


def loaded_settings(contents: Contents, file: str) -> dict[str, Any]:
    """By dotted name. A file of a kind that is not known stays as written."""
    folder, name = posixpath.split(file)
    stated = contents.settings.get(file, {})
    if name == "modules.json" and isinstance(stated, list):
        return _flat({str(at): _module(module) for at, module in enumerate(stated)})
    if not isinstance(stated, dict):
        return {"the content": stated}
    document: dict[str, Any] = {key: stated[key] for key in stated if key not in _NOTES}
    generation = contents.settings.get(posixpath.join(folder, _GENERATION))
    if name == _GENERATION:
        document = generation_settings(generation, contents.config(folder))
    elif name == "config.json" and (module := _MODULE.fullmatch(posixpath.basename(folder))):
        document = _pooling(document) if module[1] == "Pooling" else _NORMALIZE_DEFAULTS | document
    elif name == "config.json":
        document = model_settings(document, generation)
        document["dtype"] = document.get("dtype") or _stored_dtype(contents, folder)
    elif name in SENTENCE_CONFIGS:
        document = _SENTENCE_DEFAULTS | document
    elif name == "config_sentence_transformers.json":
        document = _sentence_model(document)
    return _flat(document)


def _flat(document: dict[str, Any], start: str = "") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in document.items():
        # Quoted, so that a key with a dot cannot stand in for a nested one.
        name = start + (f'"{key}"' if "." in key or '"' in key else key)
        if isinstance(value, dict) and value and key not in ("id2label", "label2id"):
            found |= _flat(value, f"{name}.")
        elif isinstance(value, list) and _SETS.fullmatch(key):
            found[name] = sorted(value, key=repr)
        else:
            found[name] = value
    return found


def _stored_dtype(contents: Contents, folder: str) -> str | None:
    """The type that the loader takes from the weights when the config names none."""
    entry = contents.preferred(folder)
    tensors = (entry and contents.weights[entry].tensors) or {}
    kinds = Counter(_DTYPES[one.type] for one in tensors.values() if one.type in _DTYPES)
    return next((kind for kind, _ in kinds.most_common(1)), None)


def _module(module: Any) -> Any:
    """An entry of modules.json, whose classes move between packages from release to release."""
    if isinstance(module, dict) and str(module.get("type")).startswith("sentence_transformers."):
        package = "sparse_encoder." * ("sparse_encoder" in module["type"])
        return module | {"type": f"sentence_transformers.{package}{module['type'].split('.')[-1]}"}
    return module


def _pooling(stated: dict[str, Any]) -> dict[str, Any]:
    found = {"include_prompt": True} | stated
    if "word_embedding_dimension" in found:
        found.setdefault("embedding_dimension", found.pop("word_embedding_dimension"))
    # Where both spellings are given, releases differ in which they obey, so both are kept.
    if "pooling_mode" not in found:
        modes = [
            mode
            for old, mode in POOLING_MODES.items()
            if found.pop(f"pooling_mode_{old}", mode == "mean")
        ]
        return found | {"pooling_mode": modes[0] if len(modes) == 1 else modes}
    return found


def _sentence_model(stated: dict[str, Any]) -> dict[str, Any]:
    found = {"model_type": "SentenceTransformer", "default_prompt_name": None} | stated
    if isinstance(prompts := found.pop("prompts", None) or {}, dict):
        prompts = {name: text for name, text in prompts.items() if text}
    return (
        found
        | {"similarity_fn_name": found.get("similarity_fn_name") or "cosine"}
        | ({"prompts": prompts} if prompts else {})
    )
