"""Fit the reader, which has the last word on a swap, to scripts/reader_labels.jsonl.xz.

    python -m scripts.fit_reader --data FOLDER

Run it after fit_naturalness, whose network has seen none of these sentences.
"""

import argparse
import json
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.common import print_table
from lexaudit.attack.methods.guided.naturalness import reader
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.setting import Toolkit
from scripts.fit_naturalness import labelled_places, read_labels

LABELS = Path(__file__).with_name("reader_labels.jsonl.xz")
# The spread that the fit expects of a pair's offset, and of a head's.
OFFSET_SPREADS = (0.9, 0.55)
FOLDS = 6

Labelled = tuple[reader.Swap, dict[str, float], bool]


def labelled_swaps(data: Path) -> Iterator[Labelled]:
    """Each set's labelled texts stand for a user's rows."""
    model, labels = Toolkit(AttackOptions()).language_model, read_labels(LABELS)
    for name in sorted({label["set"] for label in labels}):
        found = list(labelled_places(data, (one for one in labels if one["set"] == name)))
        rater = reader.StrictReader(model, dict.fromkeys(place.text for place, _ in found))
        fillings = model.run("fill", [place.gap() for place, _ in found])
        for (place, verdicts), filling in zip(found, fillings, strict=True):
            for swap in reader.swaps_at(place, filling):
                if swap.other in verdicts:
                    yield swap, rater.features(swap), verdicts[swap.other]


def fit(labelled: Sequence[Labelled]) -> dict[str, float]:
    """Features first: offsets would take their credit, and help only with the labelled words."""
    swaps, features, accepted = zip(*labelled, strict=True)
    general = _regress(features, accepted)
    rows = [
        {"odds": reader.log_odds(general, swap, one)}
        | dict(zip(reader.offset_names(swap), OFFSET_SPREADS, strict=True))
        for swap, one in zip(swaps, features, strict=True)
    ]
    offsets = _regress(rows, accepted)
    scale, spreads = offsets.pop("odds"), {k: v for row in rows for k, v in row.items()}
    shifts = {name: round(weight * spreads[name], 2) for name, weight in offsets.items()}
    weights = {name: round(weight * scale, 2) for name, weight in general.items()}
    return weights | {name: shift for name, shift in shifts.items() if abs(shift) > 0.1}


def _regress(rows: Sequence[dict[str, float]], accepted: Sequence[bool]) -> dict[str, float]:
    columns = DictVectorizer()
    fitted = LogisticRegression(fit_intercept=False).fit(columns.fit_transform(rows), accepted)
    return dict(zip(columns.feature_names_, fitted.coef_[0].tolist(), strict=True))


def main(data: Path) -> None:
    labelled = list(labelled_swaps(data))
    swaps, accepted = [one[0] for one in labelled], np.array([one[2] for one in labelled])
    folds = [zlib.crc32(one.place.text.encode()) % FOLDS for one in swaps]
    partial_fits = [
        fit([one for one, own in zip(labelled, folds, strict=True) if own != fold])
        for fold in range(FOLDS)
    ]
    held_out = zip(labelled, folds, strict=True)
    chances = expit([reader.log_odds(partial_fits[fold], *one[:2]) for one, fold in held_out])
    print(f"{len(swaps):,} labels, {accepted.mean():.0%} accepted.")
    first = roc_auc_score(accepted, [one.rating for one in swaps])
    print(
        f"AUC on held-out texts: {roc_auc_score(accepted, chances):.3f}; network alone {first:.3f}"
    )
    kept = {least: chances >= least for least in (0.5, 0.7, 0.8, 0.9)}
    lines = [(at, f"{one.mean():.0%}", f"{accepted[one].mean():.0%}") for at, one in kept.items()]
    print_table([("Rated at least", "Share of swaps", "Of those, accepted"), *lines])
    weights = json.dumps(fit(labelled))
    Path(reader.__file__).with_name(reader.READER_FILE).write_text(weights + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("benchmark-data"), metavar="FOLDER")
    main(parser.parse_args().data)
