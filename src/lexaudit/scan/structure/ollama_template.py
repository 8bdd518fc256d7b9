"""Finds a template that Ollama uses in place of a GGUF file's own, and that no scan can run."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.reading.examined import Examined

RULE = Rule(
    "ollama-template",
    "Ollama takes its chat template from another file",
    "Read the template and accept this finding in a baseline, or remove the file.",
)


def check(examined: Examined) -> Iterator[Finding]:
    for file, text in examined.view.ollama_templates.items():
        message = (
            f"Ollama uses the template in the file `{file}` in place of the GGUF file's. It is in "
            "Go's template language, so it was not examined."
        )
        yield RULE.finding(Severity.MEDIUM, file, message, evidence=text)
