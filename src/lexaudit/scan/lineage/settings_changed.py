"""Settings and code that differ from the reference's."""

import json
from collections.abc import Iterator
from typing import Any

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    quote,
)
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.reading.settings import settings_of, stated_settings
from lexaudit.tokenizer.defaults import tokenizer_defaults
from lexaudit.tokenizer.layout import CONFIG, SENTENCE_CONFIGS, TOKEN_MAP

RULE = Rule(
    "settings-changed",
    "Settings differ",
    "If the change is meant, lock the model again; otherwise restore the setting.",
)
# Descendants of one family choose their own lengths and markers, but not these.
_INHERITED = (
    "normalizer: character map",
    f"{CONFIG}: strip_accents",
    f"{CONFIG}: tokenize_chinese_chars",
    f"{CONFIG}: truncation_side",
    f"{CONFIG}: split_special_tokens",
    "tokenizer.json: truncation direction",
    "tokenizer.json: continuing_subword_prefix",
    "tokenizer.json: end_of_word_suffix",
)
# Each release of transformers, or each machine, writes its own values of these.
_DRIFTING = ("clean_up_tokenization_spaces", "legacy", "model_input_names", "processor_class")
_UNTYPED = ("gpt2", "gptneox", "llama", "codellama", "qwen2", "gemma", "roberta", "t5")
_BASE_DEFAULTS = {
    "clean_up_tokenization_spaces": False,
    "sanitize_control_tokens": False,
    "init_inputs": [],
}


def changed(
    severity: Severity, file: str, name: str, now: Any, before: Any, against: str
) -> Finding:
    """The finding for one setting."""
    text = json.dumps(now, ensure_ascii=False)
    ours, theirs = quote(text), quote(json.dumps(before, ensure_ascii=False))
    message = f"{name} is {ours}, where {against} has {theirs}."
    return RULE.finding(severity, file, message, [name], evidence=None if text in ours else text)


def check(contrast: Contrast) -> Iterator[Finding]:
    view, snapshot = contrast.examined.view, contrast.snapshot
    file_of: dict[str, str] = {found.format: found.file for found in view.vocabularies[::-1]}
    file_of["normalizer"] = view.main.file
    for file in view.companions.keys() & set(SENTENCE_CONFIGS):
        file_of[SENTENCE_CONFIGS[0]] = file
    # What takes effect comes last, so that it words a change that both ways of looking see.
    differences = dict(stated_differences(contrast)) | dict(_effective_differences(contrast))
    for (place, name), (now, before, mild) in differences.items():
        file = TOKEN_MAP if place == CONFIG and name in view.mapped else file_of.get(place, place)
        severity = Severity.LOW if mild else Severity.MEDIUM
        yield changed(severity, file, name, now, before, contrast.against)
    if contrast.strict:
        for file, digest in view.code.items():
            if snapshot.code.get(file) != digest:
                state = "differs from that of" if file in snapshot.code else "is not in"
                yield RULE.finding(
                    Severity.MEDIUM,
                    file,
                    f"The code in {file} {state} {contrast.against}.",
                    evidence=digest,
                )


_Difference = tuple[tuple[str, str], tuple[Any, Any, bool]]
"""A setting's place and name; its value, the trusted one, and whether the change is mild."""


def _effective_differences(contrast: Contrast) -> Iterator[_Difference]:
    view = contrast.examined.view
    for key, value in settings_of(view).items():
        before = contrast.snapshot.settings.get(key, value)
        if before == value or not (contrast.strict or key in _INHERITED):
            continue
        place, _, name = key.partition(": ")
        if name == "do_lower_case" and bool(value) == bool(before):
            continue
        # Unless stated, these only echo the post-processor, which is compared apart.
        if (
            name in ("add_bos_token", "add_eos_token")
            and place == CONFIG
            and name not in view.config
        ):
            continue
        # The generic class follows tokenizer.json, which is compared apart. But it gives no token
        # types, so a lock of the whole model allows it only for a class that gives none either.
        is_generic = (name, value) == ("tokenizer_class", "generic")
        mild = not contrast.strict or (is_generic and (not contrast.exact or before in _UNTYPED))
        yield (place, name), (value, before, mild)


def stated_differences(contrast: Contrast) -> Iterator[_Difference]:
    """The changes to settings whose effect is not worked out, and so cannot be called harmless."""
    view, snapshot = contrast.examined.view, contrast.snapshot
    if not (contrast.strict and snapshot.stated):
        return
    # Lower-casing is worked out for some classes only.
    known = (settings_of(view).keys() & snapshot.settings.keys()) - {f"{CONFIG}: do_lower_case"}
    defaults = _BASE_DEFAULTS | tokenizer_defaults(view.config, view.model_config)
    for place, ours in stated_settings(view).items():
        theirs, unstated = snapshot.stated.get(place, ours), defaults if place == CONFIG else {}
        for name in dict.fromkeys([*ours, *theirs]):
            now, before = (side.get(name, unstated.get(name)) for side in (ours, theirs))
            is_path = name.endswith("_file")
            if now == before or f"{place}: {name}" in known or (is_path and now is None):
                continue
            yield (
                (place, name),
                (now, before, not contrast.exact and (is_path or name in _DRIFTING)),
            )
