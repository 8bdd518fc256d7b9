"""What every rule has in common."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from lexaudit.core.findings import Finding, Severity

Confidence = Literal["low", "medium", "high"]
RESTORE = "Take the tokenizer from its publisher again, or run `lexaudit repair`."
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
    ) -> Finding:
        """A finding of this rule. The runner fills in its model."""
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
            remedy="None is needed." if severity is Severity.INFO else self.remedy,
        )
