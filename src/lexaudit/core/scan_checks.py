"""A scan's findings and coverage as checks: one for each model, and one for each gap."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lexaudit.core.checks import Check, Status
from lexaudit.core.findings import Finding, ScannedModel, Severity
from lexaudit.core.wording import count


def by_model(
    models: Iterable[ScannedModel], findings: Iterable[Finding]
) -> list[tuple[ScannedModel, list[Finding]]]:
    found = defaultdict(list)
    for finding in findings:
        found[finding.model].append(finding)
    known = {one.model: one for one in models}
    return [
        (known.get(name) or ScannedModel(model=name), found[name])
        for name in dict.fromkeys([*known, *found])
    ]


def place_of(finding: Finding) -> str:
    return f"{finding.file}:{finding.line}" if finding.line else finding.file


def scan_checks(
    model: ScannedModel, found: Sequence[Finding], fail_on: Severity
) -> Iterator[Check]:
    name, unchecked = f"scan: {model.model}", f"{model.model} could not be checked in full."
    if failing := [one for one in found if one.fails_at(fail_on)]:
        sentence = f"{model.model} has {count(len(failing), 'finding')} at or above {fail_on}."
        details = tuple(
            f"{one.severity} {one.rule}, {place_of(one)}: {one.message} {one.remedy}"
            for one in failing
        )
        yield Check(name=name, status="failed", sentence=sentence, details=details)
    elif not model.complete:
        yield Check(name=name, status="incomplete", sentence=unchecked)
    elif any(layer.status == "checked" for layer in model.coverage):
        yield Check(name=name, status="passed")
    else:
        yield Check(name=name, status="skipped", sentence="No check applied to it.")
    for layer in model.coverage:
        if layer.is_gap:
            status: Status = "incomplete" if layer.status == "failed" else "skipped"
            sentence = unchecked if layer.status == "failed" else "It was not checked."
            own = f"{name}: {layer.layer}"
            yield Check(name=own, status=status, sentence=sentence, details=(layer.detail,))
