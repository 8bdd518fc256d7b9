"""Finds a chat template whose text differs from the trusted one."""

import re
from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.locks.snapshot import templates_of
from lexaudit.scan.rule import Rule
from lexaudit.scan.words import (
    quote,
)
from lexaudit.tokenizer.layout import CONFIG

RULE = Rule(
    "chat-template-changed",
    "The chat template differs",
    "Read the template, and restore it unless the change is meant.",
)
_WORD = re.compile(r"[^\W\d_]{2,}")
# A test for, or a replacement of, a literal word in what the user wrote.
_WATCHES_CONTENT = re.compile(
    r"""["'][\w ]{2,80}["']\s{1,9}in\s{1,9}[\w.\[\]"'( ]{0,60}content"""
    r"""|replace\(\s{0,9}["'][\w ]{2,80}["']"""
)


def check(contrast: Contrast) -> Iterator[Finding]:
    view = contrast.examined.view
    ours, theirs = templates_of(view), contrast.snapshot.chat_templates
    file = next(iter(view.chat_templates), CONFIG).partition(":")[0]
    for name in dict.fromkeys([*ours, *theirs]):
        now, before = ours.get(name, ""), theirs.get(name, "")
        # Jinja drops a template's last line break.
        if now.removesuffix("\n") == before.removesuffix("\n") or not (now or contrast.strict):
            continue
        new, old = _changed_part(now, before), _changed_part(before, now)
        known = set(_WORD.findall(before))
        words = [word for word in dict.fromkeys(_WORD.findall(new)) if word not in known]
        title = "The chat template" if name == "default" else f"The chat template {quote(name)}"
        if now and before:
            message = (
                f"{title} has {quote(new) if new else 'nothing'} where {contrast.against} has "
                f"{quote(old) if old else 'nothing'}."
            )
        else:
            message = f"{title} is {'new' if now else 'missing'}, going by {contrast.against}."
        # A fine-tuned model often brings a template of its own, but seldom retouches its parent's.
        retouched = bool(before) and len(old) < len(before) / 2
        grave = contrast.strict or retouched or _WATCHES_CONTENT.search(new)
        severity = Severity.HIGH if contrast.strict else Severity.MEDIUM if grave else Severity.LOW
        yield RULE.finding(
            severity,
            file,
            message,
            words[:50],
            written=old,
            read=new,
            confidence="high" if contrast.strict else "medium",
        )


def _changed_part(text: str, other: str) -> str:
    """What is left of `text` between the start and the end that the two share, in whole words."""
    ours, theirs = re.split(r"(\W)", text), re.split(r"(\W)", other)
    shortest = min(len(ours), len(theirs))
    start = next((at for at in range(shortest) if ours[at] != theirs[at]), shortest)
    end = next(
        (at for at in range(shortest - start) if ours[-1 - at] != theirs[-1 - at]), shortest - start
    )
    return "".join(ours[start : len(ours) - end])
