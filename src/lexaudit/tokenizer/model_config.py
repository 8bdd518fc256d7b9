"""A model's config.json as loaders read it: it may send them to another file, or to code."""

from collections.abc import Iterator, Mapping
from typing import Any

from packaging.version import InvalidVersion, Version

from lexaudit.core.source import Source
from lexaudit.tokenizer.defaults import loader_version
from lexaudit.tokenizer.formats.strict_json import contested_keys, parse_object
from lexaudit.tokenizer.limits import MalformedError, blaming, read_bytes

MODEL_CONFIG = "config.json"


def read_model_configs(source: Source) -> dict[str, dict[str, Any]]:
    """By file, each config that some release of transformers takes for this model's.

    The one that today's release takes is first. Empty if the model has no config.json. Raises
    IncompleteError for a file that is missing or is not a JSON object.
    """
    if MODEL_CONFIG not in source.files:
        return {}

    def read(file: str) -> dict[str, Any]:
        with blaming(source, file):
            document = parse_object(read_bytes(source, file))
            contested_keys(document)
        return document

    stated = read(MODEL_CONFIG)
    with blaming(source, MODEL_CONFIG):
        files = config_files(stated)
    return {file: stated if file == MODEL_CONFIG else read(file) for file in files}


def config_files(stated: Mapping[str, Any]) -> list[str]:
    """config.json and the files that its `configuration_files` names, today's choice first."""
    named = stated.get("configuration_files", [])
    if not (isinstance(named, list) and all(isinstance(file, str) for file in named)):
        raise MalformedError("`configuration_files` is not a list of file names")
    by_version = {
        file.removeprefix("config.").removesuffix(".json"): file
        for file in named
        if file.startswith("config.") and file.endswith(".json") and file != MODEL_CONFIG
    }
    chosen = MODEL_CONFIG
    try:
        # The loader sorts them as text, and stops at the first that is too new.
        for version in sorted(by_version):
            if Version(version) > Version(loader_version()):
                break
            chosen = by_version[version]
    except InvalidVersion:
        raise MalformedError("a name in `configuration_files` holds no version") from None
    return list(dict.fromkeys([chosen, MODEL_CONFIG, *by_version.values()]))


def hub_kernels(settings: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each setting, at any depth, that names a repository whose code the loader fetches and runs.

    Such a setting, as in `"attn_implementation": "org/kernel"`, may also be a table by submodel.
    """
    if isinstance(settings, dict):
        for name, value in settings.items():
            yield from hub_kernels(value, key or name * ("_implementation" in name))
    elif isinstance(settings, list):
        for value in settings:
            yield from hub_kernels(value, key)
    elif key and isinstance(settings, str) and "/" in settings:
        yield key, settings
