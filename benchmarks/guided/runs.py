"""The stored runs: each one's flips, and what blind readers made of them. They hold no text."""

import json
import lzma
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import fmean

from lexaudit.core.edits import Edit

READINGS = Path(__file__).with_name("readings")
LABELS = Path(__file__).parents[2] / "scripts" / "fit_rating" / "labels"
VERDICTS = ("real", "awkward", "changed")
"""`awkward` keeps the meaning and is understood, but nobody would have written it."""
OURS, RELEASED, PEER = "lexaudit", "lexaudit 0.3.0", "TextAttack"
HARDENING = "before hardening", "after hardening"


@dataclass(frozen=True)
class ReadFlip:
    row: str
    """The hash of the row's text."""
    edits: list[Edit]
    verdicts: list[str] = field(default_factory=list)
    """One for each reader, in the same order throughout."""

    @property
    def real(self) -> float:
        """The share of readers who found it real."""
        return fmean(one == "real" for one in self.verdicts)

    @property
    def understood(self) -> float:
        return fmean(one != "changed" for one in self.verdicts)


@dataclass(frozen=True)
class Run:
    """One tool on one case."""

    case: str
    tool: str
    tried: list[str]
    """The hashes of the rows that it attacked."""
    queries: int
    cpu: float
    flips: list[ReadFlip]

    def real_rows(self, among: Iterable[str] | None = None) -> float:
        """How many rows have a real flip, as the mean of the readers' counts."""
        rows = set(self.tried if among is None else among)
        flips = [flip for flip in self.flips if flip.row in rows]
        by_reader = zip(*(flip.verdicts for flip in flips), strict=True)
        counts = [
            len({flip.row for flip, one in zip(flips, own, strict=True) if one == "real"})
            for own in by_reader
        ]
        return fmean(counts or [0])


def read_lines(file: Path) -> list[dict]:
    return list(map(json.loads, lzma.decompress(file.read_bytes()).splitlines()))


def read_runs(file: Path) -> list[Run]:
    return [
        Run(**line | {"flips": [_flip(**flip) for flip in line["flips"]]})
        for line in read_lines(file)
    ]


def write_lines(file: Path, lines: Iterable[dict]) -> None:
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    file.write_bytes(lzma.compress(text.encode()))


def write_runs(file: Path, runs: Iterable[Run]) -> None:
    write_lines(file, map(asdict, runs))


def without_text(edit: Edit) -> Edit:
    """A variation may rewrite a whole row, and its name is all that the rating reads."""
    return replace(edit, replacement="") if edit.kind.startswith("variation:") else edit


def _flip(row: str, edits: list[dict], verdicts: list[str]) -> ReadFlip:
    return ReadFlip(row, [Edit(**edit) for edit in edits], verdicts)
