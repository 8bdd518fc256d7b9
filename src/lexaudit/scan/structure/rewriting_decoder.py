"""Finds a decoder that changes what the model said."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    is_ordinary,
    quote,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.rewrites import rewrites

RULE = Rule(
    "rewriting-decoder",
    "The decoder rewrites the model's output",
    "Remove the step, or run `lexaudit repair`.",
)


def check(examined: Examined) -> Iterator[Finding]:
    for file, step in examined.steps("decoder"):
        if found := rewrites(examined, "decoder", step):
            message = (
                f"Where the model says {quote(found.written)}, the decoder shows "
                f"{found.quoted_result}."
            )
            yield RULE.finding(
                found.severity, file, message, found.words, written=found.written, read=found.result
            )
    for vocabulary in examined.view.vocabularies:
        shown = str(vocabulary.pipeline.get("model", {}).get("unk_surface", ""))
        if is_ordinary(shown):
            message = f"Where the model says its unknown token, the decoder shows {quote(shown)}."
            yield RULE.finding(Severity.MEDIUM, vocabulary.file, message, [shown.strip()])
