"""How to scan. Importing this is cheap."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated

from lexaudit.core.options import Option, Options, StrPath
from lexaudit.core.severity import Severity

SCANNED_MODEL = Option("MODEL", "A hub id, a folder or a tokenizer file.", argument=True)


@dataclass(frozen=True, kw_only=True)
class EvidenceOptions(Options):
    out: Annotated[StrPath | None, Option("FILE", "Also write the report here, as JSON.")] = None


@dataclass(frozen=True, kw_only=True)
class LayerOptions(Options):
    """Which evidence a scan weighs, and how much of it fails."""

    panel = "Scan"

    reference: Annotated[
        StrPath | None, Option("MODEL_OR_LOCK", "A trusted copy or lock to compare with.")
    ] = None
    fail_on: Annotated[
        Severity | str, Option(None, "Exit 1 on a finding this grave.", choices=tuple(Severity))
    ] = Severity.MEDIUM
    skip: Annotated[
        Iterable[str],
        Option(
            None, "Leave out a layer.", repeats=True, choices=("lineage", "embeddings", "model")
        ),
    ] = ()


@dataclass(frozen=True, kw_only=True)
class ScanOptions(LayerOptions):
    """All that `scan` and `audit` share."""

    panel = "Scan"

    ignore: Annotated[
        Iterable[str] | Mapping[str, str],
        Option("RULE=REASON", "Accept a rule's findings; RULE:WORD,WORD narrows it.", repeats=True),
    ] = ()
    baseline: Annotated[
        StrPath | None,
        Option(
            "FILE", "Accept the findings that this lists, each for one model.", shapes_results=False
        ),
    ] = None
    fresh: Annotated[
        bool, Option(None, "Neither use nor keep the results of other scans.", shapes_results=False)
    ] = False
