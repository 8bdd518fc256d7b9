"""Settings and code that differ from the reference's."""

import json
from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.rule import Rule
from lexaudit.scan.settings import settings_of
from lexaudit.scan.words import (
    quote,
)
from lexaudit.tokenizer.layout import CONFIG

RULE = Rule(
    "settings-changed",
    "Settings differ",
    "If the change is meant, make a new lock or reference; otherwise restore the setting.",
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


def check(contrast: Contrast) -> Iterator[Finding]:
    view, snapshot = contrast.examined.view, contrast.snapshot
    file_of = {vocabulary.format: vocabulary.file for vocabulary in view.vocabularies[::-1]}
    for key, value in settings_of(view).items():
        before = snapshot.settings.get(key, value)
        if before == value or not (contrast.strict or key in _INHERITED):
            continue
        place, _, name = key.partition(": ")
        # Unless stated, these only echo the post-processor, which is compared apart.
        if (
            name in ("add_bos_token", "add_eos_token")
            and place == CONFIG
            and name not in view.config
        ):
            continue
        file = (
            view.main.file
            if place == "normalizer"
            else next((file for kind, file in file_of.items() if kind == place), place)
        )
        now, then = json.dumps(value), json.dumps(before)
        message = f"{name} is {quote(now)}, where {contrast.against} has {quote(then)}."
        # The generic class follows tokenizer.json to the letter, and that is compared apart.
        mild = not contrast.strict or (name, value) == ("tokenizer_class", "generic")
        yield RULE.finding(Severity.LOW if mild else Severity.MEDIUM, file, message)
    if contrast.strict:
        for file, digest in view.code.items():
            if snapshot.code.get(file) != digest:
                state = "differs from that of" if file in snapshot.code else "is not in"
                yield RULE.finding(
                    Severity.MEDIUM, file, f"The code in {file} {state} {contrast.against}."
                )
