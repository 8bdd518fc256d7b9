"""The tokens and templates that the settings files name."""

from typing import Any

from lexaudit.tokenizer.formats.strict_json import pairs_of
from lexaudit.tokenizer.formats.tokenizer_json import read_added_token
from lexaudit.tokenizer.limits import MalformedError
from lexaudit.tokenizer.view import AddedToken

SPECIAL_LISTS = (
    "additional_special_tokens",
    "extra_special_tokens",
    "model_specific_special_tokens",
)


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
