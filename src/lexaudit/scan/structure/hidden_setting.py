"""Finds settings in special_tokens_map.json, where loaders obey them and no reviewer looks."""

import json
from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import quote
from lexaudit.scan.reading.examined import Examined
from lexaudit.tokenizer.layout import CONFIG, TOKEN_MAP

RULE = Rule(
    "hidden-setting",
    "A setting lies among the special tokens",
    f"Move the setting to {CONFIG} if it is meant; otherwise remove it, or run `lexaudit repair`.",
)


def check(examined: Examined) -> Iterator[Finding]:
    for key, value in examined.view.mapped.items():
        message = (
            f"{quote(key)} is set to {quote(json.dumps(value, ensure_ascii=False))} in a file that "
            f"should only name tokens; loaders that read it prefer it to {CONFIG}."
        )
        yield RULE.finding(Severity.MEDIUM, TOKEN_MAP, message, [key])
