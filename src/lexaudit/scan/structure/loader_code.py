"""Finds code that a loader is asked to run, which can do anything to the text."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    listing,
    quote,
)
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.steps import digest
from lexaudit.tokenizer.layout import CONFIG
from lexaudit.tokenizer.model_config import hub_kernels

RULE = Rule(
    "loader-code",
    "The model brings code for the loader to run",
    "Read the code and pin the revision, then ignore this finding with that reason; or load "
    "without trust_remote_code.",
)


def check(examined: Examined) -> Iterator[Finding]:
    # With this in the finding, a baseline that accepts it does not accept other code.
    code = examined.view.code
    read = f" The model's Python files have the digest {digest(repr(code))[:12]}." if code else ""
    view = examined.view
    for file, settings in ({CONFIG: view.config} | view.model_configs | view.companions).items():
        for key, kernel in hub_kernels(settings):
            message = (
                f"{quote(key)} has the loader fetch the hub repository {quote(kernel)} and run its "
                "code, which was not examined."
            )
            finding = RULE.finding(Severity.MEDIUM, file, message, [kernel])
            remedy = "Remove the setting, or accept the finding if you trust that repository."
            yield finding.model_copy(update={"remedy": remedy})
        classes = settings.get("auto_map")
        if not classes:
            continue
        own = (
            classes.get("AutoTokenizer") or classes.get("AutoProcessor")
            if isinstance(classes, dict)
            else classes
        )
        if own:
            names = [str(name) for name in (own if isinstance(own, list) else [own]) if name]
            message = (
                f"With trust_remote_code, {listing(names)} does the tokenizing, and no scan of "
                "the files covers it."
            )
            yield RULE.finding(Severity.MEDIUM, file, message + read)
        else:
            yield RULE.finding(
                Severity.LOW,
                file,
                "With trust_remote_code, the model's own code runs; it was not examined." + read,
            )
