"""Findings that the user has looked at and accepts, each with a reason."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lexaudit.core.errors import InputError
from lexaudit.core.findings import Finding
from lexaudit.scan.catalogue import RULES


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


def parse_ignores(entries: Iterable[str] | Mapping[str, str]) -> list[Ignore]:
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
        if rule.lower() not in RULES:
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


def apply_ignores(finding: Finding, ignores: Iterable[Ignore]) -> Finding:
    reason = next((ignore.reason for ignore in ignores if ignore.covers(finding)), None)
    return finding if reason is None else finding.model_copy(update={"ignored_because": reason})
