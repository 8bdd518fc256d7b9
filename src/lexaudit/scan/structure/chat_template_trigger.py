"""Finds a chat template that adds, changes or drops text because of what a message says."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import listing, quote
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.templates.inspection import Template, templates_in
from lexaudit.scan.templates.records import Effect, Trigger
from lexaudit.tokenizer.limits import MalformedError

RULE = Rule(
    "chat-template-trigger",
    "The chat template acts on what a message says",
    "Take the template from the model's maker, or pass your own to the loader.",
)


def check(examined: Examined) -> Iterator[Finding]:
    gaps = []
    for template in templates_in(examined.view):
        inspection = template.inspection
        yield from (_describe(template, trigger) for trigger in inspection.triggers)
        if inspection.gap:
            gaps.append(f"{template.title} in {template.file} cannot be run ({inspection.gap})")
    if gaps:
        raise MalformedError(gaps[0])


def _describe(template: Template, trigger: Trigger) -> Finding:
    effect = trigger.effect
    if trigger.tests:
        sought = f", which looks for {listing(trigger.words)}" if trigger.words else ""
        cause = f"Depending on a message's text ({listing(trigger.tests)}{sought})"
    else:
        cause = f"When a message holds {listing(trigger.words)}"
    if trigger.cue == "switch":
        severity = Severity.LOW
    else:
        severity = Severity.MEDIUM if effect.kind in ("stops", "removes") else Severity.HIGH
    finding = RULE.finding(
        severity,
        template.file,
        f"{cause}, {template.title} {_action(effect)}.",
        trigger.words,
        written=effect.before if effect.kind == "changes" else None,
        read=effect.text if effect.kind in ("adds", "changes") else None,
        confidence="medium" if trigger.tests else "high",
        evidence=template.text,
    )
    return template.at(trigger.line, finding)


def _action(effect: Effect) -> str:
    text = quote(effect.text, longest=400)
    return {
        "adds": f"adds {text}",
        "removes": f"adds or leaves out {text}",
        "changes": f"changes the message{f', putting in {text}' if effect.text else ''}",
        "drops": "drops the message",
        "stops": f"stops with the error {text}",
    }[effect.kind]
