"""Finds values that no fine-tuning gives: NaN, infinity, or a tensor of zeros."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import listing
from lexaudit.scan.model.contrast import ModelContrast

RULE = Rule(
    "weights-ruined",
    "Weights are zero or not numbers",
    "Take the weights from their publisher again, or from an earlier checkpoint.",
)
_STATES = {"zero": "Nothing but zeros", "not-finite": "NaN or infinity"}


def check(contrast: ModelContrast) -> Iterator[Finding]:
    # A copy's tensors are held to the reference's, whatever they have become.
    for pair in contrast.pairs if contrast.unjudged else ():
        compared = pair.changes.pairs if pair.changes else {}
        for state, wording in _STATES.items():
            names = [
                name
                for name, ours in (pair.ours.tensors or {}).items()
                if ours.state == state
                # A new head starts with a bias of zeros.
                and (compared[name][1].state != state if name in compared else state != "zero")
            ]
            if names:
                message = f"{wording} in {listing(names)}, unlike in the reference."
                yield RULE.finding(
                    Severity.HIGH, pair.entry, message, names[:1000], evidence=pair.ours.identity
                )
