"""What every rule has in common."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from lexaudit.core.findings import Finding, Severity

Confidence = Literal["low", "medium", "high"]
RESTORE = "Take the tokenizer from its publisher again, or run `lexaudit repair`."
MOST_FINDINGS = 1000
"""For one rule and one model."""
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Rule:
    id: str
    title: str
    remedy: str = RESTORE

    def finding(
        self,
        severity: Severity,
        file: str,
        message: str,
        tokens: Iterable[str] = (),
        *,
        written: str | None = None,
        read: str | None = None,
        confidence: Confidence = "high",
        evidence: object = None,
    ) -> Finding:
        """A finding of this rule. The runner fills in its model.

        `evidence` is what the message shows only in part. It goes into the finding's id, so that a
        baseline does not accept a later change too.
        """
        return Finding(
            rule=self.id,
            severity=severity,
            confidence=confidence,
            model="",
            file=file,
            message=message,
            tokens=tuple(dict.fromkeys(tokens)),
            as_written=written and written[:_LONGEST_TEXT],
            as_read=read and read[:_LONGEST_TEXT],
            evidence=None if evidence is None else sha256(ascii(evidence).encode()).hexdigest(),
            remedy="None is needed." if severity is Severity.INFO else self.remedy,
        )
