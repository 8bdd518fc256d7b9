"""Finds settings that send a loader to another file than the one that a reviewer would open."""

from collections.abc import Iterator
from typing import Any

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    listing,
    quote,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.tokenizer.layout import CONFIG, REDIRECTS
from lexaudit.tokenizer.model_config import MODEL_CONFIG

RULE = Rule(
    "redirect",
    "Loaders are sent to another file",
    "Remove the setting, or run `lexaudit repair`.",
)
KEYS = (*REDIRECTS, "merges_file", "vocab", "merges")
_USUAL = ("tokenizer.json", "vocab.txt", "vocab.json", "merges.txt")


def check(examined: Examined) -> Iterator[Finding]:
    view = examined.view
    for key in KEYS:
        value = view.config.get(key)
        # One in the token map has a rule of its own.
        if not value or key in view.mapped:
            continue
        if key in ("vocab", "merges") and not isinstance(value, str):
            if len(view.vocabularies) > 1:
                message = (
                    f"{quote(key)} is written into the settings, where some loaders prefer it to "
                    "the files."
                )
                yield RULE.finding(Severity.MEDIUM, CONFIG, message)
            continue
        for target in map(str, value if isinstance(value, list) else [value]):
            if target in _USUAL or target == view.main.file:
                continue
            # Old versions of transformers saved the path of the author's own cache here.
            stale = (
                target not in view.files and key != "fast_tokenizer_files" and _is_elsewhere(target)
            )
            message = f"{key} sends some loaders to {quote(target)}" + (
                ", a path on another machine." if stale else "."
            )
            yield RULE.finding(Severity.LOW if stale else Severity.MEDIUM, CONFIG, message)
    name = str(view.config.get("tokenizer_class"))
    if name.endswith("Legacy") and view.main.format == "tokenizer.json":
        message = f"The class {quote(name)} makes transformers pass over tokenizer.json."
        yield RULE.finding(Severity.MEDIUM, CONFIG, message)
    yield from _other_configs(view.model_configs)


def _other_configs(configs: dict[str, dict[str, Any]]) -> Iterator[Finding]:
    shown = configs.get(MODEL_CONFIG, {})
    for file, config in configs.items():
        differing = [key for key in config | shown if config.get(key) != shown.get(key)]
        if keys := [key for key in differing if key != "configuration_files"]:
            message = (
                f"configuration_files sends some releases of transformers to {quote(file)}, which "
                f"differs in {listing(keys)}."
            )
            finding = RULE.finding(Severity.MEDIUM, MODEL_CONFIG, message, keys, evidence=config)
            remedy = f"Put the settings that you mean in {MODEL_CONFIG}, and remove that one."
            yield finding.model_copy(update={"remedy": remedy})


def _is_elsewhere(path: str) -> bool:
    return path.startswith(("/", "~")) or path[1:2] == ":" or path.endswith(_USUAL)
