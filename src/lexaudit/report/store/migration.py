"""Reports of earlier formats, in today's."""

from typing import Any

from lexaudit.core.attack_records import AttackSummary, Attempt, Example
from lexaudit.core.report import Report
from lexaudit.gate.limits import judged
from lexaudit.gate.summary import leading, summarise


def from_version_1(fields: dict[str, Any]) -> Report:
    """It put one method first, and gave its rates as the run's. They stay in `methods`."""
    if not fields.get("attack"):
        return Report.model_validate(fields | {"schema_version": 2})
    checked = fields["attack"]["flip_rate"]["total"] == fields["attack"]["raw_flip_rate"]["total"]
    old = AttackSummary.model_validate(fields["attack"] | {"meaning_checked": checked})
    methods = [
        one.model_copy(
            update={"unasked": at > 0, "flip_rate": one.flip_rate if checked else one.raw_flip_rate}
        )
        for at, one in enumerate(old.methods)
    ]
    examples = [_example(Example(**line), methods[0].method) for line in fields["examples"]]
    attack = summarise(examples, old.labels, methods, checked, old.profile)
    migrated = {"schema_version": 2, "attack": attack, "examples": examples}
    return judged(Report.model_validate(fields | migrated))


def _example(row: Example, first: str) -> Example:
    own = _with_cause(row.own_attempt())
    if not (own.tried or own.cause == "untried" or row.other_methods):
        return row.model_copy(update={"cause": own.cause})
    others = {name: _with_cause(one) for name, one in row.other_methods.items()}
    attempts = {first: own, **others}
    return row.model_copy(update=leading(attempts) | {"queries": row.queries})


def _with_cause(attempt: Attempt) -> Attempt:
    if attempt.outcome == "held" and attempt.reason:
        return attempt.model_copy(update={"outcome": "skipped", "cause": "untried"})
    failed = (attempt.reason or "").startswith("error: ")
    return attempt.model_copy(update={"cause": "model error"}) if failed else attempt
