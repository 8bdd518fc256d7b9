"""What a scan reports."""

import json
import re
from hashlib import sha256
from typing import Any, Literal

from pydantic import computed_field, model_validator

from lexaudit.core.record import Record
from lexaudit.core.severity import Severity

_ABOUT_THE_MODEL = ("weights-changed", "weights-ruined", "files-changed", "files-missing")


class Finding(Record):
    rule: str
    severity: Severity
    confidence: Literal["low", "medium", "high"]
    model: str
    file: str
    line: int | None = None
    """In `file`, where the rule knows it."""
    message: str
    tokens: tuple[str, ...] = ()
    as_written: str | None = None
    as_read: str | None = None
    evidence: str | None = None
    """A digest of what was found, where the sentence shows only a part of it."""
    remedy: str
    ignored_because: str | None = None
    also: tuple["Finding", ...] = ()
    """What other rules saw of the same change."""

    @model_validator(mode="before")
    @classmethod
    def _without_id(cls, stored: Any) -> Any:
        is_stored = isinstance(stored, dict)
        return {key: stored[key] for key in stored if key != "id"} if is_stored else stored

    @computed_field  # type: ignore[prop-decorator]
    @property
    def id(self) -> str:
        """Names the change, for a baseline: the same in any model, and new with new evidence."""
        # A cosine's last digit may differ between machines.
        facts = [
            (
                one.rule,
                one.severity,
                one.file,
                one.tokens,
                one.message.partition(" with a cosine")[0],
                *filter(None, [one.evidence]),
            )
            for one in (self, *self.also)
        ]
        return sha256(json.dumps(sorted(facts)).encode()).hexdigest()[:16]

    @property
    def is_about_tokenizer(self) -> bool:
        """As against the weights, the model's own settings or its other files."""
        if self.rule == "settings-changed":
            return bool(re.search(r"token|vocab|\.(model|spm)$", self.file))
        return self.rule not in _ABOUT_THE_MODEL

    def fails_at(self, least: Severity) -> bool:
        return self.severity.reaches(least) and self.ignored_because is None

    def accepted(self, reason: str) -> "Finding":
        return self.model_copy(update={"ignored_because": reason})


class Coverage(Record):
    """What one layer of evidence did for one model."""

    layer: str
    status: Literal["checked", "not-applicable", "left-out", "failed"]
    detail: str

    @property
    def is_gap(self) -> bool:
        """Whether a summary must name it as not checked. Weights that were not judged are."""
        unjudged = (self.layer, self.status) == ("model", "not-applicable")
        return unjudged or self.status in ("failed", "left-out")


class ScannedModel(Record):
    model: str
    revision: str | None = None
    """The commit of a hub model."""
    digest: str | None = None
    """A SHA-256 of the model's files, those that change no behaviour apart."""
    reference: str | None = None
    lock_digest: str | None = None
    """The SHA-256 of the reference, if that is a lock."""
    family: str | None = None
    files: tuple[str, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    reused: bool = False
    """Whether the result was kept from an earlier scan of the same content."""

    @property
    def complete(self) -> bool:
        return all(layer.status != "failed" for layer in self.coverage)
