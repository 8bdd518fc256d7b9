"""A stored run's flips, joined to their rows and rated again."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import text_key
from benchmarks.guided.cases import CASES, Part
from benchmarks.guided.runs import READINGS, ReadFlip, Run, read_runs
from lexaudit.judge.judge import JudgeTools
from lexaudit.judge.options import JudgeOptions
from lexaudit.judge.rating.evidence import Evidence
from lexaudit.judge.rating.rater import Rater

LEFT_OUT_WEIGHTS = READINGS / "left_out_weights.jsonl.xz"
"""A line for each case, with weights that were fitted to none of its verdicts."""


@dataclass(frozen=True)
class Rated:
    """One flip, with what the rating knows of it."""

    flip: ReadFlip
    evidence: Evidence


def runs_of(part: Part) -> list[Run]:
    return read_runs(READINGS / f"{part}.jsonl.xz")


def texts_of(data: Path, run: Run, part: Part) -> dict[str, str]:
    return {text_key(row.text): row.text for row in CASES[run.case].rows(data, part)}


def rated(data: Path, run: Run, part: Part) -> tuple[Rater, Sequence[Rated]]:
    texts = texts_of(data, run, part)
    tools = JudgeTools(JudgeOptions())
    rater = Rater([*texts.values()], tools.language_model, tools.entailment)
    evidence = rater.evidence([(texts[flip.row], flip.edits) for flip in run.flips])
    return rater, [Rated(*pair) for pair in zip(run.flips, evidence, strict=True)]
