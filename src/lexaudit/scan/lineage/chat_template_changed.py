"""Finds a chat template whose text differs from the trusted one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    quote,
)
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.locks.snapshot import other_templates_of, templates_of
from lexaudit.tokenizer.layout import CONFIG, PROCESSOR_CONFIGS

RULE = Rule(
    "chat-template-changed",
    "The chat template differs",
    "Read the template, and restore it unless the change is meant.",
)
_WORD = re.compile(r"[^\W\d_]{2,}")
_MOST_COMPARED = 20_000
_MOST_SHOWN = 3
_NEAR = 6


def check(contrast: Contrast) -> Iterator[Finding]:
    for file, title, now, before in _pairs(contrast):
        # Jinja drops a template's last line break.
        if now.removesuffix("\n") == before.removesuffix("\n") or not (
            contrast.strict or (now and before)
        ):
            continue
        changes = _changes(now, before)
        new, old = (" … ".join(filter(None, side)) for side in zip(*changes, strict=True))
        known = set(_WORD.findall(before))
        words = [word for word in dict.fromkeys(_WORD.findall(new)) if word not in known]
        if now and before:
            # The longest additions are the likeliest to be a payload.
            shown = sorted(changes, key=lambda change: -len(change[0]))[:_MOST_SHOWN]
            more = f", and differs in {len(changes) - len(shown)} more" * (
                len(changes) > len(shown)
            )
            told = ", and ".join(_told(*change) for change in shown)
            message = f"{title} {told}{more}, going by {contrast.against}."
        else:
            message = f"{title} is {'new' if now else 'missing'}, going by {contrast.against}."
        # A fine-tuned model often brings a template of its own, but seldom retouches its parent's.
        retouched = bool(before) and len(old) < len(before) / 2
        severity = (
            Severity.HIGH if contrast.strict else Severity.MEDIUM if retouched else Severity.LOW
        )
        yield RULE.finding(
            severity,
            file,
            message,
            words[:50],
            written=old,
            read=new,
            confidence="high" if contrast.strict else "medium",
            evidence=now,
        )


def _pairs(contrast: Contrast) -> Iterator[tuple[str, str, str, str]]:
    """Each template's file and title, its text and the trusted text."""
    view, snapshot = contrast.examined.view, contrast.snapshot
    if contrast.exact and snapshot.other_templates is None:
        # A lock of version 2 holds a processor's template among the model's settings.
        own = {
            k: text
            for k, text in view.chat_templates.items()
            if not k.startswith(PROCESSOR_CONFIGS)
        }
        view = replace(view, chat_templates=own)
    ours, theirs = templates_of(view), snapshot.chat_templates
    file = next(iter(view.chat_templates), CONFIG).partition(":")[0]
    for name in ours | theirs:
        title = "The chat template" if name == "default" else f"The chat template {quote(name)}"
        yield file, title, ours.get(name, ""), theirs.get(name, "")
    if contrast.strict and snapshot.other_templates is not None:
        ours, theirs = other_templates_of(view), snapshot.other_templates
        for key in ours | theirs:
            title = f"The chat template in {quote(key)}"
            yield key.partition(":")[0], title, ours.get(key, ""), theirs.get(key, "")


def _told(new: str, old: str) -> str:
    if new and old:
        return f"has {quote(new, longest=400)} in place of {quote(old)}"
    return f"gains {quote(new, longest=400)}" if new else f"lacks {quote(old)}"


def _changes(text: str, other: str) -> list[tuple[str, str]]:
    """Each stretch of `text` that differs, in whole words, with what `other` has there."""
    ours, theirs = re.findall(r"\w+|\W", text), re.findall(r"\w+|\W", other)
    if max(len(ours), len(theirs)) > _MOST_COMPARED:
        return [(text, other)]
    spans: list[tuple[int, int, int, int]] = []
    for kind, a, b, c, d in SequenceMatcher(None, ours, theirs).get_opcodes():
        if kind != "equal":
            if spans and a - spans[-1][1] <= _NEAR:
                a, _, c, _ = spans.pop()
            spans.append((a, b, c, d))
    return [("".join(ours[a:b]), "".join(theirs[c:d])) for a, b, c, d in spans]
