"""Audit what a text model inherits from its public upstream."""

from pkgutil import resolve_name as _resolve
from typing import TYPE_CHECKING

# `scan`, `plant` and `attack` are packages too. Each verb imports its package first, and Python
# binds a package to its parent only once, so the names stay with the verbs.
from lexaudit.api.attack import attack
from lexaudit.api.audit import audit
from lexaudit.api.compare import compare
from lexaudit.api.drill import drill
from lexaudit.api.harden import harden
from lexaudit.api.load import load
from lexaudit.api.lock import lock
from lexaudit.api.plant import plant
from lexaudit.api.repair import repair
from lexaudit.api.replay import replay
from lexaudit.api.review import review
from lexaudit.api.scan import scan
from lexaudit.api.train import train
from lexaudit.api.verify import verify
from lexaudit.attack.options import AttackOptions
from lexaudit.comparison.options import CompareOptions
from lexaudit.core.errors import (
    CheckError,
    IncompleteError,
    InputError,
    LexauditError,
    MismatchError,
)
from lexaudit.core.severity import Severity
from lexaudit.core.version import __version__
from lexaudit.data.options import DataOptions
from lexaudit.gate.options import GateOptions
from lexaudit.models.loaded import LoadedModel
from lexaudit.models.options import ModelOptions
from lexaudit.plant.drill.options import DrillOptions
from lexaudit.plant.options import PlantOptions
from lexaudit.regression.replay.options import ReplayOptions
from lexaudit.scan.options import ScanOptions
from lexaudit.students.options import HardenOptions, TrainOptions

__all__ = [
    "AttackOptions",
    "Augmentation",
    "CheckError",
    "CompareOptions",
    "Comparison",
    "DataOptions",
    "Drill",
    "DrillOptions",
    "Example",
    "Finding",
    "GateOptions",
    "HardenOptions",
    "Hardening",
    "IncompleteError",
    "InputError",
    "LexauditError",
    "LoadedModel",
    "Lock",
    "MismatchError",
    "ModelOptions",
    "Plant",
    "PlantOptions",
    "Rate",
    "Repair",
    "Replay",
    "ReplayOptions",
    "Report",
    "ReportComparison",
    "Result",
    "ScanOptions",
    "Severity",
    "StudentCard",
    "TrainOptions",
    "Verification",
    "__version__",
    "attack",
    "audit",
    "clean_text",
    "compare",
    "drill",
    "harden",
    "load",
    "lock",
    "plant",
    "read_report",
    "repair",
    "replay",
    "review",
    "scan",
    "train",
    "verify",
]  # fmt: skip

# The records need pydantic, and `clean_text` Unicode's tables, so they load on first use.
if TYPE_CHECKING:
    from lexaudit.comparison.record import Comparison
    from lexaudit.core.attack_records import Example
    from lexaudit.core.checks import Result
    from lexaudit.core.findings import Finding
    from lexaudit.core.rates import Rate
    from lexaudit.core.report import Report
    from lexaudit.lexicon.characters.cleaning import clean_text
    from lexaudit.models.adapters.student.card import StudentCard
    from lexaudit.plant.drill.record import Drill
    from lexaudit.plant.manifest import Plant
    from lexaudit.regression.replay.record import Replay
    from lexaudit.regression.reports.record import ReportComparison
    from lexaudit.report.store.folder import read_report
    from lexaudit.scan.locks.lock import Lock
    from lexaudit.scan.repair.record import Repair
    from lexaudit.scan.verification.record import Verification
    from lexaudit.students.hardening.record import Augmentation, Hardening
else:
    _HOMES = {
        "Comparison": "comparison.record",
        "Replay": "regression.replay.record",
        "ReportComparison": "regression.reports.record",
        "Example": "core.attack_records",
        "Finding": "core.findings",
        "Rate": "core.rates",
        "Result": "core.checks",
        "Report": "core.report",
        "clean_text": "lexicon.characters.cleaning",
        "StudentCard": "models.adapters.student.card",
        "Drill": "plant.drill.record",
        "Plant": "plant.manifest",
        "read_report": "report.store.folder",
        "Lock": "scan.locks.lock",
        "Verification": "scan.verification.record",
        "Repair": "scan.repair.record",
        "Augmentation": "students.hardening.record",
        "Hardening": "students.hardening.record",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return _resolve(f"{__name__}.{_HOMES[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
