"""Rebuild the table of what transformers assumes where a model's files are silent.

Run it after upgrading transformers: python scripts/build_loader_defaults.py
"""

import dataclasses
import inspect
import json
import lzma
import re
from contextlib import suppress
from pathlib import Path

import transformers
from transformers.models.auto.configuration_auto import CONFIG_MAPPING, CONFIG_MAPPING_NAMES
from transformers.models.auto.tokenization_auto import (
    TOKENIZER_MAPPING_NAMES,
    tokenizer_class_from_name,
)

from lexaudit.tokenizer.defaults import TABLE

KINDS = {
    "int": "number", "float": "number", "bool": "number", "str": "text", "Literal": "text",
    "list": "list", "tuple": "list", "dict": "object", "None": None,
}  # fmt: skip


def is_plain(value):
    return isinstance(value, bool | int | float | str | list | tuple | None) and all(
        map(is_plain, value if isinstance(value, list | tuple) else ())
    )


def kinds_of(annotation):
    """The kinds of JSON value that a field takes, or None where that cannot be told."""
    text = annotation.__name__ if type(annotation) is type else str(annotation)
    while "[" in text:
        text = re.sub(r"\[[^\[\]]*\]", "", text)
    names = [name.strip() for name in text.split("|")]
    known = all(name in KINDS for name in names)
    return sorted({KINDS[name] for name in names} - {None}) if known else None


def model_entry(config):
    fields = dataclasses.fields(config)
    entry = {
        "defaults": {field.name: field.default for field in fields if is_plain(field.default)},
        "kinds": {field.name: kinds for field in fields if (kinds := kinds_of(field.type))},
        "whole": [field.name for field in fields if field.type in (int, "int")],
        "aliases": dict(config.attribute_map),
        "theta": getattr(config, "default_theta", None),
    }
    # Read as text, since importing every model takes minutes.
    folder = Path(inspect.getfile(config)).parent
    code = "".join(path.read_text() for path in sorted(folder.glob("modeling_*.py")))
    entry["prefixes"] = sorted(set(re.findall(r'base_model_prefix = "(\w+)"', code)))
    # Some classes cannot be built without their parts or another package.
    with suppress(Exception):
        if "layer_types" in entry["defaults"]:
            entry["layer_types"] = list(config().layer_types)
    return entry


def tokenizer_entry(tokenizer):
    parameters = inspect.signature(tokenizer.__init__).parameters.values()
    defaults = {one.name: one.default for one in parameters if is_plain(one.default)}
    return {
        "padding_side": tokenizer.padding_side,
        "model_input_names": tokenizer.model_input_names,
    } | defaults


def tokenizer_entries():
    exported = (name for name in dir(transformers) if re.search(r"Tokenizer(Legacy)?$", name))
    names = {*exported, *filter(None, TOKENIZER_MAPPING_NAMES.values())}
    for name in sorted(names):
        # A class whose package is not installed stands in as one that raises when touched.
        with suppress(ImportError, AttributeError):
            yield name, tokenizer_entry(tokenizer_class_from_name(name))


def main():
    transformers.logging.set_verbosity_error()
    generation = transformers.GenerationConfig
    table = {
        "transformers": transformers.__version__,
        "models": {name: model_entry(CONFIG_MAPPING[name]) for name in CONFIG_MAPPING_NAMES},
        "tokenizers": dict(tokenizer_entries()),
        "tokenizer_of": dict(TOKENIZER_MAPPING_NAMES),
        "generation": generation().to_dict() | generation._get_default_generation_params(),
    }
    TABLE.write_bytes(lzma.compress(json.dumps(table, sort_keys=True).encode()))
    print(f"{len(table['models'])} model types and {len(table['tokenizers'])} tokenizer classes.")


if __name__ == "__main__":
    main()
