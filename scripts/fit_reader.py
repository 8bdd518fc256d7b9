"""Fit the reader, which rates a swap in your own rows, to scripts/reader_labels.jsonl.xz.

    python -m scripts.fit_reader --data FOLDER

Run it after fit_naturalness, whose network has seen none of these sentences.
"""

import argparse
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.common import print_table
from lexaudit.attack.methods.context import Toolkit
from lexaudit.attack.options import AttackOptions
from lexaudit.judge.rating import reader
from lexaudit.judge.rating.offsets import offset_keys
from lexaudit.judge.rating.stored import READER_FILE
from scripts.fit_naturalness import labelled_places, read_labels, store

LABELS = Path(__file__).with_name("reader_labels.jsonl.xz")
# The network's offsets already hold part of what these would learn.
NARROWER = 0.8
LEAST_OFFSET = 0.04
FOLDS = 6
WELL_RATED = 0.8


class Labelled(NamedTuple):
    source: str
    swap: reader.Swap
    features: dict[str, float]
    accepted: bool


def labelled_swaps(data: Path, labels: Sequence[dict[str, Any]]) -> Iterator[Labelled]:
    """Each set's labelled texts stand for a user's rows."""
    model = Toolkit(AttackOptions()).language_model
    for name in sorted({label["set"] for label in labels}):
        found = list(labelled_places(data, (one for one in labels if one["set"] == name)))
        rater = reader.StrictReader(model, dict.fromkeys(place.text for place, _ in found))
        fillings = model.run("fill", [place.gap() for place, _ in found])
        for (place, verdicts), filling in zip(found, fillings, strict=True):
            for swap in reader.swaps_at(place, filling):
                if swap.other in verdicts:
                    yield Labelled(name, swap, rater.features(swap), verdicts[swap.other])


def fit(labelled: Sequence[Labelled]) -> dict[str, Any]:
    """An offset's column holds its spread, so that one penalty suits them all."""
    keys = [offset_keys(one.swap.place, one.swap.synonym) for one in labelled]
    rows = [
        one.features | {key: NARROWER * spread for key, spread in own.items()}
        for one, own in zip(labelled, keys, strict=True)
    ]
    columns, regression = DictVectorizer(), LogisticRegression(fit_intercept=False, max_iter=500)
    regression.fit(columns.fit_transform(rows), [one.accepted for one in labelled])
    fitted = dict(zip(columns.feature_names_, regression.coef_[0].tolist(), strict=True))
    offsets = {key: fitted[key] * NARROWER * size for own in keys for key, size in own.items()}
    return {
        "features": {name: round(fitted[name], 2) for name in labelled[0].features},
        "offsets": {
            key: round(shift, 2)
            for key, shift in sorted(offsets.items())
            if abs(shift) > LEAST_OFFSET
        },
    }


def held_out_chances(labelled: Sequence[Labelled]) -> np.ndarray:
    """Each from a fit that saw no label of its sentence."""
    folds = [zlib.crc32(one.swap.place.text.encode()) % FOLDS for one in labelled]
    partial_fits = [
        fit([one for one, own in zip(labelled, folds, strict=True) if own != fold])
        for fold in range(FOLDS)
    ]
    held_out = zip(labelled, folds, strict=True)
    odds = [reader.log_odds(partial_fits[fold], one.swap, one.features) for one, fold in held_out]
    return expit(odds).round(2)


def main(data: Path) -> None:
    labelled = list(labelled_swaps(data, read_labels(LABELS)))
    chances, accepted = held_out_chances(labelled), np.array([one.accepted for one in labelled])
    print(f"{len(labelled):,} labels, {accepted.mean():.0%} accepted.")
    first = roc_auc_score(accepted, [one.swap.rating for one in labelled])
    print(
        f"AUC on held-out texts: {roc_auc_score(accepted, chances):.3f}; network alone {first:.3f}"
    )

    def shares(among: np.ndarray, least: float) -> tuple[str, str]:
        kept = chances[among] >= least
        return f"{kept.mean():.0%}", f"{accepted[among][kept].mean():.0%}"

    lines = [(least, *shares(np.ones_like(accepted), least)) for least in (0.5, 0.7, 0.8, 0.9)]
    print_table([("Rated at least", "Share of swaps", "Of those, accepted"), *lines])
    sources = np.array([one.source for one in labelled])
    by_set = [
        (name, f"{(sources == name).sum():,}", *shares(sources == name, WELL_RATED))
        for name in np.unique(sources)
    ]
    print_table([("Set", "Labels", "Would count", "Of those, accepted"), *by_set])
    store(fit(labelled), READER_FILE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("benchmark-data"), metavar="FOLDER")
    main(parser.parse_args().data)
