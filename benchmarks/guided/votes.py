"""The rating against people's verdicts on edits, in three sets that it was not fitted to."""

import argparse
import ast
import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from sklearn.metrics import roc_auc_score

from benchmarks.common import prepared, print_table, text_key
from benchmarks.guided.differences import edits_between
from lexaudit.core.attack_records import Threat
from lexaudit.core.edits import Edit
from lexaudit.judge.judge import JudgeTools
from lexaudit.judge.options import JudgeOptions
from lexaudit.judge.rating.rater import Rater

Voted = tuple[str, Sequence[Edit], bool]
BANDS = ((0.0, 0.3), (0.3, 0.7), (0.7, 1.0))


def _table(data: Path, *names: str) -> Iterator[dict[str, str]]:
    for name in names:
        with prepared(data, f"data/votes/{name}.csv").open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)


def prolex(data: Path) -> Iterator[Voted]:
    for row in _table(data, "prolex"):
        before, word, *after = row["Sentence"].split("**")
        for column in ("acc_subs", "unacc_subs"):
            for other in ast.literal_eval(row[column]):
                edit = Edit(len(before), len(before + word), other)
                yield "".join([before, word, *after]), [edit], column == "acc_subs"


def incrediblae(data: Path) -> Iterator[Voted]:
    """Attacks in plain letters, since the edits of a disguise cannot be told from its text."""
    for row in _table(data, "incrediblae"):
        text, edited = row["original_samples"], row["adversarial_samples"]
        edits = [
            e
            for e in edits_between(text, edited)
            if (text[e.start : e.end] + e.replacement).strip()
        ]
        if row["agreed_labels"] and edits and all(edit.replacement.isascii() for edit in edits):
            yield text, edits, float(row["agreed_labels"]) == 0


def penha(kind: str, transformation: str) -> Callable[[Path], Iterator[Voted]]:
    def read(data: Path) -> Iterator[Voted]:
        for row in _table(data, "penha-0", "penha-1", "penha-2"):
            text, edited = (" ".join(row[one].split()) for one in ("original_query", "variation"))
            if row["transformation_type"] == transformation and text != edited:
                edits = [replace(edit, kind=kind) for edit in edits_between(text, edited)]
                yield text, edits, row["valid"] == "TRUE"

    return read


# Two of the sets asked only whether the meaning held, as the adversary's rating does.
SETS: dict[str, tuple[Callable[[Path], Iterator[Voted]], Threat]] = {
    "ProLex": (prolex, "everyday"),
    "InCrediblAE": (incrediblae, "adversary"),
    "Penha et al., word swaps": (penha("word", "synonym"), "adversary"),
    "Penha et al., machine paraphrases": (penha("paraphrase", "paraphrase"), "adversary"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--edits", type=int, default=400, help="at most this many of each set")


def run(options: argparse.Namespace) -> None:
    bands = (f"Accepted, of those rated {low} to {high}" for low, high in BANDS)
    header = "Set", "Threat", "Edits", "Accepted", "Mean chance", "AUC", *bands
    print_table([header, *(calibration(name, options.data, options.edits) for name in SETS)])


def calibration(name: str, data: Path, most: int) -> tuple[object, ...]:
    (read, threat), tools = SETS[name], JudgeTools(JudgeOptions())
    voted = sorted(read(data), key=lambda one: text_key(repr(one[:2])))[:most]
    texts, edits, accepted = zip(*voted, strict=True)
    rater = Rater([*dict.fromkeys(texts)], tools.language_model, tools.entailment)
    chances = [one.chance for one in rater.rate([*zip(texts, edits, strict=True)], threat)]
    pairs = [*zip(chances, accepted, strict=True)]
    bands = ([yes for chance, yes in pairs if low <= chance < high] for low, high in BANDS)
    return (
        *(name, threat, len(voted), f"{fmean(accepted):.0%}", f"{fmean(chances):.0%}"),
        f"{roc_auc_score(accepted, chances):.2f}",
        *(f"{fmean(band):.0%} of {len(band)}" if band else "none" for band in bands),
    )
