"""Finds an adapter beside a full model, which the loader applies without being asked."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.reading.examined import Examined
from lexaudit.tokenizer.weights import weight_format

RULE = Rule(
    "hidden-adapter",
    "An adapter lies beside a full model",
    "Move the adapter's files to a folder of their own, or merge it into the weights.",
)
_CONFIG = "adapter_config.json"


def check(examined: Examined) -> Iterator[Finding]:
    weights = [
        file
        for file in examined.files
        if "/" not in file
        and weight_format(file) in ("safetensors", "pickle")
        and not file.startswith("adapter_")
    ]
    if weights and _CONFIG in examined.files:
        message = (
            f"The model that loads is not the one in {weights[0]}: where peft is installed, "
            "transformers applies the adapter beside it without being asked."
        )
        yield RULE.finding(Severity.MEDIUM, _CONFIG, message)
