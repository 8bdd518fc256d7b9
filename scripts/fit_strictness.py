"""Fit the chances of swaps and rewordings to blind readers: scripts/strictness_labels.jsonl.xz.

    python -m scripts.fit_strictness --data FOLDER

Run it after fit_reader, whose ratings it scales.
"""

import argparse
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.common import print_table, text_key
from lexaudit.judge.rating.reader import log_odds
from lexaudit.judge.rating.rewordings import rewording_features
from lexaudit.judge.rating.stored import (
    READER_FILE,
    STRICTNESS_FILE,
    stored_weights,
)
from lexaudit.judge.rating.usage import Usage
from lexaudit.lexicon.rewording import rewordings
from scripts.fit_naturalness import labelled_text, read_labels, store, texts_of
from scripts.fit_reader import FOLDS, labelled_swaps

LABELS = Path(__file__).with_name("strictness_labels.jsonl.xz")
BARS = (0.5, 0.8, 0.9, 0.95)


class Labelled(NamedTuple):
    text: str
    features: dict[str, float]
    accepted: bool


def labelled_rewordings(data: Path, labels: Sequence[dict[str, Any]]) -> Iterator[Labelled]:
    """A label names its edit by a hash too."""
    sets = {label["set"] for label in labels}
    usages = {name: Usage(islice(texts_of(data, name).values(), 1000)) for name in sets}
    for label in labels:
        text, usage = labelled_text(data, label), usages[label["set"]]
        for edit in rewordings(text, usage.conversational):
            if text_key(repr((edit.start, edit.end, edit.replacement))) == label["rewording"]:
                yield Labelled(text, rewording_features(text, edit, usage), label["accepted"])


def fit(labelled: Sequence[Labelled]) -> dict[str, float]:
    """A column holds its weight's spread, so that one penalty suits them all."""
    _, rows, accepted = zip(*labelled, strict=True)
    columns, spreads = DictVectorizer(), {name: one for row in rows for name, one in row.items()}
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    fitted = model.fit(columns.fit_transform(rows), accepted).coef_[0].tolist()
    weights = zip(columns.feature_names_, fitted, strict=True)
    return {name: kept for name, one in weights if (kept := round(one * spreads[name], 2))}


def held_out_odds(labelled: Sequence[Labelled]) -> list[float]:
    folds = [zlib.crc32(one.text.encode()) % FOLDS for one in labelled]
    pairs = list(zip(labelled, folds, strict=True))
    fits = [fit([one for one, own in pairs if own != fold]) for fold in range(FOLDS)]
    return [sum(fits[fold].get(name, 0.0) for name in one.features) for one, fold in pairs]


def summary(name: str, odds: Sequence[float], verdicts: Sequence[bool]) -> tuple[str, ...]:
    chances, accepted = expit(odds), np.array(verdicts)
    shares = (f"{accepted[chances >= bar].mean():.0%} of {sum(chances >= bar):,}" for bar in BARS)
    return name, f"{len(accepted):,}", f"{roc_auc_score(accepted, chances):.2f}", *shares


def main(data: Path) -> None:
    labels = read_labels(LABELS)
    swaps = list(labelled_swaps(data, [one for one in labels if "span" in one]))
    lenient = [[log_odds(stored_weights(READER_FILE), one.swap, one.features)] for one in swaps]
    scale = LogisticRegression(C=100).fit(lenient, verdicts := [one.accepted for one in swaps])
    reworded = list(labelled_rewordings(data, [one for one in labels if "rewording" in one]))
    print_table(
        [
            ("Edits", "Labels", "AUC", *(f"Accepted at {bar} or more" for bar in BARS)),
            summary("Swaps", scale.decision_function(lenient), verdicts),
            summary("Rewordings", held_out_odds(reworded), [one.accepted for one in reworded]),
        ]
    )
    line = [round(float(one), 2) for one in (scale.coef_[0, 0], scale.intercept_[0])]
    store({"swaps": line, "rewordings": fit(reworded)}, STRICTNESS_FILE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("benchmark-data"), metavar="FOLDER")
    main(parser.parse_args().data)
