"""Finds ids that leave the run of the others, or the embedding table."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    is_marker,
    name_tokens,
)
from lexaudit.scan.reading.examined import Examined

RULE = Rule("stray-id", "Ids do not match the embedding table")


def check(examined: Examined) -> Iterator[Finding]:
    view, rows = examined.view, examined.rows
    main, held = view.main, set(view.id_of.values())
    count = len(main.tokens) + len(view.id_of) - len(main.id_of)
    # Duplicate lines leave holes, so a vocabulary may honestly run a little past its count.
    apart = [
        token
        for token, id in (view.id_of.items() if max(held) >= count else ())
        if id >= count and id - 1 not in held and id + 1 not in held and not is_marker(token)
    ]
    if apart:
        message = f"The id of {name_tokens(apart, main.spelling)} lies apart from all others."
        yield RULE.finding(Severity.MEDIUM, main.file, message, apart)
    if rows is None:
        return
    beyond = [token for token, id in view.id_of.items() if id >= rows and not is_marker(token)]
    if beyond:
        message = (
            f"The model has {rows:,} embedding rows, and none for "
            f"{name_tokens(beyond, main.spelling)}."
        )
        yield RULE.finding(Severity.LOW, main.file, message, beyond)
    elif rows > 1.25 * count + 1000:
        message = (
            f"The model has {rows:,} embedding rows for {count:,} tokens; the file may be cut "
            "short."
        )
        yield RULE.finding(Severity.LOW, main.file, message, confidence="low")
