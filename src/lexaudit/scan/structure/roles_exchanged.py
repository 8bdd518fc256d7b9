"""Finds markers, such as a turn's start and end, whose ids contradict the model's own settings."""

import re
from collections.abc import Iterator
from itertools import combinations

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import is_marker, quote
from lexaudit.scan.locks.snapshot import roles_of
from lexaudit.scan.reading.examined import Examined

RULE = Rule("roles-exchanged", "Special tokens have each other's ids")
_ROLES = ("bos_token", "eos_token", "cls_token", "sep_token", "pad_token", "unk_token")
_OPENER = re.compile(r"_start|start_of_turn|start_header|user|assistant|system|\[INST\]", re.I)


def check(examined: Examined) -> Iterator[Finding]:
    named, token_of = roles_of(examined.view), examined.token_of
    for file, settings in examined.generation_settings.items():
        holders = {}
        for role in named.keys() & set(_ROLES):
            ids = settings.get(f"{role}_id")
            ids = ids if isinstance(ids, list) else [ids]
            found = [token_of[id] for id in ids if type(id) is int and id in token_of]
            if found and named[role] not in found:
                holders[role] = found
        # Honest configs often hold a stale id, but not two that fit only each other.
        pairs = [
            (one, named[two])
            for one, two in combinations(sorted(holders), 2)
            if named[two] in holders[one] and named[one] in holders[two]
        ]
        openers = [t for t in holders.get("eos_token", ()) if is_marker(t) and _OPENER.search(t)]
        for role, holder in (pairs or [("eos_token", token) for token in openers])[:1]:
            message = (
                f"{quote(holder)} is read as {quote(named[role])}: it has the id that {file} "
                f"gives as {role}_id."
            )
            tokens = [holder, named[role]]
            yield RULE.finding(
                Severity.MEDIUM,
                examined.view.main.file,
                message,
                tokens,
                written=holder,
                read=named[role],
                confidence="high" if pairs else "medium",
            )
            return
