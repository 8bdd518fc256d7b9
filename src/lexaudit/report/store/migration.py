"""Reports of earlier formats, in today's.

Those versions said yes or no to each flip, so an old flip has a chance of 1 or 0.
"""

from collections.abc import Mapping
from typing import Any

from lexaudit.core.attack_records import Attempt, Example, Judgement, JudgeSummary
from lexaudit.core.edits import Edit, sort_of
from lexaudit.core.marks import Marks
from lexaudit.core.report import Report
from lexaudit.gate.review import marked
from lexaudit.gate.summary import leading


def migrated(fields: dict[str, Any]) -> Report:
    """Version 2 keeps the figures and the verdict that it stored."""
    version, fields = fields["schema_version"], fields | {"schema_version": 3}
    if not (attack := fields.get("attack")):
        return Report.model_validate(fields)
    rows = [example_of(line) for line in fields["examples"]]
    verdicts = {
        row.id_of(one): one.review for row in rows for _, one in row.all_flips() if one.review
    }
    settings = fields.get("settings", {})
    evades = settings.get("flag_at") or "characters" in (settings.get("method") or ())
    known = {
        "meaning_checked": attack["flip_rate"]["total"] == attack["raw_flip_rate"]["total"],
        "judge": JudgeSummary(threat="adversary" if evades else "everyday"),
    }
    changes = {"examples": rows, "attack": known | attack, "marks": Marks(verdicts=verdicts)}
    report = Report.model_validate(fields | changes)
    return _from_version_1(report) if version == 1 else report


def example_of(line: Mapping[str, Any]) -> Example:
    """A line of examples.jsonl, of any version."""
    if "chance" in line:
        return Example.model_validate(line)
    others = {name: _attempt(one) for name, one in line.get("other_methods", {}).items()}
    return Example.model_validate(_attempt(line) | {"other_methods": others})


def _attempt(old: Mapping[str, Any]) -> dict[str, Any]:
    new = {key: value for key, value in old.items() if key not in ("judged_by_llm", "resisted")}
    if old.get("outcome") != "flipped":
        return new
    edits = [Edit(**edit) for edit in old.get("edits", ())]
    faults = {"it changed the meaning": old.get("meaning_kept") is False}
    faults["it may read oddly"] = old.get("doubtful", False)
    judgement = Judgement(
        chance=float(not any(faults.values())),
        source="llm" if old.get("judged_by_llm") else "earlier version",
        reason=next((fault for fault, found in faults.items() if found), "it passed the checks"),
        sort=sort_of(edits),
    )
    return new | {
        "judgement": judgement,
        "chance": float(old["review"] == "accept") if old.get("review") else judgement.chance,
        "some_edits_held": old.get("resisted", False),
    }


def _from_version_1(report: Report) -> Report:
    """It put one method first, and gave that method's rates as the run's."""
    assert report.attack
    methods = tuple(
        one.model_copy(update={"unasked": at > 0}) for at, one in enumerate(report.attack.methods)
    )
    rows = tuple(_led(row, methods[0].method) for row in report.examples)
    attack = report.attack.model_copy(update={"methods": methods})
    fresh = marked(report.model_copy(update={"examples": rows, "attack": attack}), Marks())
    assert fresh.attack
    kept = tuple(
        one if attack.meaning_checked else one.model_copy(update={"flip_rate": one.raw_flip_rate})
        for one in methods
    )
    return fresh.model_copy(update={"attack": fresh.attack.model_copy(update={"methods": kept})})


def _led(row: Example, first: str) -> Example:
    own = _with_cause(row.own_attempt())
    if not (own.tried or own.cause == "untried" or row.other_methods):
        return row.model_copy(update={"cause": own.cause})
    others = {name: _with_cause(one) for name, one in row.other_methods.items()}
    return row.model_copy(update=leading({first: own, **others}) | {"queries": row.queries})


def _with_cause(attempt: Attempt) -> Attempt:
    if attempt.outcome == "held" and attempt.reason:
        return attempt.model_copy(update={"outcome": "skipped", "cause": "untried"})
    failed = (attempt.reason or "").startswith("error: ")
    return attempt.model_copy(update={"cause": "model error"}) if failed else attempt
