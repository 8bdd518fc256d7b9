"""Findings that the user has looked at and accepts, each with a reason."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from lexaudit.core.errors import InputError
from lexaudit.core.findings import Finding, Severity
from lexaudit.core.printable import printable
from lexaudit.core.progress import say

_MISREADINGS = ("ids-out-of-order", "roles-exchanged", "row-misplaced")


@dataclass(frozen=True)
class Ignore:
    rule: str
    tokens: frozenset[str]
    """If any are given, only a finding that names no other token is ignored."""
    reason: str

    def covers(self, finding: Finding) -> bool:
        named = {
            token.removeprefix("Ġ").removeprefix("▁") for token in set(finding.tokens) - self.tokens
        }
        within = bool(finding.tokens) and named <= self.tokens
        return finding.rule == self.rule and (not self.tokens or within)


def parse_ignores(
    entries: Iterable[str] | Mapping[str, str], rules: Collection[str]
) -> list[Ignore]:
    """From `RULE=REASON` or `RULE:TOKEN,TOKEN=REASON`, or a map from the left side to the right."""
    if isinstance(entries, str):
        entries = [entries]
    pairs = (
        entries.items()
        if isinstance(entries, Mapping)
        else (entry.partition("=")[::2] for entry in entries)
    )
    ignores = []
    for what, reason in pairs:
        rule, _, tokens = what.strip().partition(":")
        if rule.lower() not in rules:
            raise InputError(
                f"There is no rule '{rule}' to ignore; use the id that the finding shows, such as "
                "loader-code."
            )
        if not reason.strip():
            raise InputError(
                f"Ignoring a finding takes a reason; write --ignore '{what}=why it is safe'."
            )
        ignores.append(
            Ignore(
                rule.lower(),
                frozenset(filter(None, map(str.strip, tokens.split(",")))),
                reason.strip(),
            )
        )
    return ignores


def apply_ignores(findings: Iterable[Finding], ignores: list[Ignore], many: bool) -> list[Finding]:
    """One model's findings, with the accepted ones marked.

    Among `many` models, a reason that was given for one would hide a misreading in another, so
    only an ignore that names the words can accept such a finding.
    """
    marked, withheld = [], set()
    for finding in findings:
        covering = [ignore for ignore in ignores if ignore.covers(finding)]
        is_grave = finding.severity is Severity.HIGH or finding.rule in _MISREADINGS
        fitting = [ignore for ignore in covering if ignore.tokens or not (many and is_grave)]
        marked.append(finding.accepted(fitting[0].reason) if fitting else finding)
        if covering and not fitting:
            withheld.add((finding.rule, printable(finding.model)))
    for rule, model in sorted(withheld):
        say(
            f"--ignore {rule} was not applied to {model}: among several models, name the words "
            f"as {rule}:WORD,WORD, or accept the finding with --baseline."
        )
    return marked
