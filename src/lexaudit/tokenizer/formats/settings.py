"""The settings files: the tokens and templates that they name, and the values that load."""

from typing import Any

from lexaudit.tokenizer.defaults import model_type, tokenizer_defaults
from lexaudit.tokenizer.formats.strict_json import pairs_of
from lexaudit.tokenizer.formats.tokenizer_json import read_added_token
from lexaudit.tokenizer.limits import MalformedError
from lexaudit.tokenizer.view import AddedToken

SPECIAL_LISTS = (
    "additional_special_tokens",
    "extra_special_tokens",
    "model_specific_special_tokens",
)
_ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
_CONFIG_TYPES: dict[str, Any] = {
    **{f"{role}_token": str | dict | None for role in _ROLES},
    **dict.fromkeys(SPECIAL_LISTS, list | dict | None),
    "added_tokens_decoder": dict,
    "auto_map": dict | list,
    "tokenizer_class": str | None,
    "model_max_length": int | float | None,
    "model_input_names": list,
    "split_special_tokens": bool,
    "strip_accents": bool | None,
    "fast_tokenizer_files": list,
}
_SWITCHES = {"special", "single_word", "lstrip", "rstrip", "normalized"}
_KINDS = {bool: "number", int: "number", float: "number", str: "text", list: "list"}


def require_config_types(config: dict[str, Any], model_config: dict[str, Any]) -> None:
    """Raise MalformedError for a tokenizer's setting of a type that transformers refuses."""
    defaults = tokenizer_defaults(config, model_config)
    switches: dict[str, Any] = {
        key: bool | None for key, value in defaults.items() if isinstance(value, bool)
    }
    # BERT's classes hand these straight to a normalizer, which takes no null.
    if "tokenize_chinese_chars" in defaults:
        switches |= dict.fromkeys(("do_lower_case", "tokenize_chinese_chars"), bool)
    for key, kind in (switches | _CONFIG_TYPES).items():
        if key in config and not isinstance(config[key], kind):
            raise MalformedError(f"`{key}` has a value of the wrong type")
    for key in ("padding_side", "truncation_side"):
        if config.get(key, "right") not in ("left", "right"):
            raise MalformedError(f"`{key}` is neither left nor right")
    for entry in config.get("added_tokens_decoder", {}).values():
        if not isinstance(entry, dict) or any(
            type(entry[key]) is not bool for key in _SWITCHES & set(entry)
        ):
            raise MalformedError("an entry of `added_tokens_decoder` has a value of the wrong type")
    if isinstance(config.get("auto_map"), list) and len(config["auto_map"]) != 2:
        raise MalformedError("`auto_map` is not a pair of classes")
    templates = config.get("chat_template")
    if isinstance(templates, list) and not all("name" in entry for entry in templates):
        raise MalformedError("one of its chat templates has no name")


def require_model_types(config: dict[str, Any]) -> None:
    """The same for config.json. Releases differ on where they take a null, so most may be one."""
    known = model_type(config)
    kinds = {"model_type": ["text"]} | known.kinds
    if not isinstance(config.get("auto_map", {}), dict):
        raise MalformedError("`auto_map` is not an object")
    for key, value in config.items():
        is_float = isinstance(value, dict) and "__float__" in value
        kind = "number" if is_float else _KINDS.get(type(value), "object")
        if value is None and not (key in known.whole and key.endswith("_size")):
            continue
        if kind not in kinds.get(key, [kind]) or (key in known.whole and type(value) is not int):
            raise MalformedError(f"`{key}` has a value of the wrong type")
    labels = config.get("id2label")
    if isinstance(labels, dict) and not all(id.removeprefix("-").isdecimal() for id in labels):
        raise MalformedError("a key of `id2label` is not a whole number")


def read_named_tokens(file: str, settings: dict[str, Any]) -> list[AddedToken]:
    """The tokens that tokenizer_config.json or special_tokens_map.json names."""
    decoder = settings.get("added_tokens_decoder") or {}
    if not isinstance(decoder, dict):
        raise MalformedError("`added_tokens_decoder` is not an object")
    found = [read_added_token(entry, file, int(id)) for id, entry in decoder.items()]
    for key, value in settings.items():
        if key.endswith("_token") and isinstance(value, str | dict):
            found.append(read_added_token(value, file, role=key, special=True))
        elif key in SPECIAL_LISTS and isinstance(value, list | dict):
            entries = value.values() if isinstance(value, dict) else value
            found += [read_added_token(entry, file, special=True) for entry in entries]
    return found


def names_tokens(key: str, value: Any) -> bool:
    """Whether this entry of a settings file names special tokens, or leaves a role empty."""
    if key.endswith("_token") and not key.startswith("add_"):
        return isinstance(value, str | dict | None)
    return key in SPECIAL_LISTS


def read_added_tokens_json(file: str, document: dict[str, Any]) -> list[AddedToken]:
    return [read_added_token(content, file, id) for content, id in pairs_of(document)]


def read_templates(file: str, value: Any) -> dict[str, str]:
    if value is None:
        return {}
    if isinstance(value, str):
        return {file: value}
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        value = {str(entry.get("name")): entry.get("template") for entry in value}
    if not (isinstance(value, dict) and all(isinstance(text, str) for text in value.values())):
        raise MalformedError("its chat template is not text")
    return {file if name == "default" else f"{file}:{name}": text for name, text in value.items()}
