"""Fit the guided search's naturalness model to scripts/naturalness_labels.jsonl.xz.

    python -m scripts.fit_naturalness --data FOLDER

FOLDER is what `python -m benchmarks prepare` filled. A label names its text by a hash.
"""

import argparse
import gzip
import json
import lzma
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics import roc_auc_score

from benchmarks.common import prepared, text_key
from lexaudit.attack.methods.options import DEFAULT_FLUENCY_MODEL
from lexaudit.judge import rating as naturalness
from lexaudit.judge.rating.features import FROM_LANGUAGE_MODEL, features
from lexaudit.judge.rating.offsets import offset_keys
from lexaudit.judge.rating.places import Place, editable_places
from lexaudit.judge.rating.stored import NETWORK_FILE
from lexaudit.lexicon.words import find_words
from lexaudit.models.helpers.masked_lm import load_masked_lm

LABELS = Path(__file__).with_name("naturalness_labels.jsonl.xz")
HIDDEN, STEPS = 32, 200
HELD_OUT = 10


@dataclass(frozen=True)
class Table:
    """A row for each reading of each labelled replacement."""

    features: torch.Tensor
    keys: list[dict[str, float]]
    replacement: torch.Tensor
    accepted: torch.Tensor
    """By replacement, as is `held_out`."""
    held_out: torch.Tensor


def read_labels(file: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, lzma.decompress(file.read_bytes()).splitlines()))


@cache
def texts_of(data: Path, name: str) -> dict[str, str]:
    """By their hashes."""
    with gzip.open(prepared(data, f"data/{name}.jsonl.gz"), "rt") as file:
        return {text_key(text := json.loads(line)["text"]): text for line in file}


def labelled_text(data: Path, label: dict[str, Any]) -> str:
    if label["text"] not in (texts := texts_of(data, label["set"])):
        sys.exit(f"{label['set']} lacks a labelled text; prepare it again, from its source.")
    return texts[label["text"]]


def labelled_places(
    data: Path, labels: Iterable[dict[str, Any]]
) -> Iterator[tuple[Place, dict[str, bool]]]:
    for label in labels:
        text = labelled_text(data, label)[slice(*label["sentence"])]
        text = text.lower() if label["lower"] else text
        for place in editable_places(text, find_words(text)):
            if [place.span.start, place.span.end] == label["span"] and place.synonyms:
                yield place, dict.fromkeys(label["no"], False) | dict.fromkeys(label["yes"], True)


def tabulate(data: Path) -> Table:
    places, verdicts = zip(*labelled_places(data, read_labels(LABELS)), strict=True)
    model = load_masked_lm(DEFAULT_FLUENCY_MODEL, "cpu", True)
    rows, keys, replacement, accepted, held_out = [], [], [], [], []
    fillings = model.fill([place.gap() for place in places])
    for place, verdict, filling in zip(places, verdicts, fillings, strict=True):
        numbers: dict[str, int] = {}
        for one, row in zip(place.synonyms, features(place, filling), strict=True):
            if one.text not in verdict:
                continue
            if one.text not in numbers:
                numbers[one.text] = len(accepted)
                accepted.append(float(verdict[one.text]))
                held_out.append(zlib.crc32(place.text.lower().encode()) % HELD_OUT == 0)
            rows.append(row)
            keys.append(offset_keys(place, one))
            replacement.append(numbers[one.text])
    columns = (replacement, accepted, held_out)
    return Table(torch.tensor(np.array(rows)).float(), keys, *map(torch.tensor, columns))


def fit(table: Table, used: torch.Tensor) -> tuple[dict[str, Any], torch.Tensor]:
    """The weights, and each replacement's log-odds under them."""
    torch.manual_seed(0)
    spreads = {key: spread for keys in table.keys for key, spread in keys.items()}
    numbers = {key: at for at, key in enumerate(spreads)}
    indices = torch.tensor([[numbers[key] for key in keys] for keys in table.keys])
    hidden, output = torch.nn.Linear(table.features.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, 1)
    offsets = torch.zeros(len(numbers), requires_grad=True)
    scales = torch.tensor(list(spreads.values()))
    unread = table.features.clone()
    unread[:, -FROM_LANGUAGE_MODEL:] = 0

    def total_offsets() -> torch.Tensor:
        return offsets.index_select(0, indices.flatten()).view_as(indices).sum(dim=1)

    def log_odds(rows: torch.Tensor, shifts: torch.Tensor) -> torch.Tensor:
        each = output(hidden(rows).relu())[:, 0] + shifts
        best = torch.zeros(len(table.accepted))
        return best.scatter_reduce(0, table.replacement, each, "amax", include_self=False)

    def misfit(odds: torch.Tensor) -> torch.Tensor:
        loss = torch.nn.functional.binary_cross_entropy_with_logits
        return loss(odds[used], table.accepted[used], reduction="sum")

    optimiser = torch.optim.Adam([*hidden.parameters(), *output.parameters(), offsets], 0.02)
    for _ in range(STEPS):
        optimiser.zero_grad()
        shifts = total_offsets()
        loss = 0.8 * misfit(log_odds(table.features, shifts))
        loss += 0.2 * misfit(log_odds(unread, shifts))
        loss += (offsets / scales).square().sum() / 2
        loss += 4 * (hidden.weight.square().sum() + output.weight.square().sum())
        loss.backward()
        optimiser.step()
    layers = {
        "hidden": hidden.weight.T,
        "hidden_bias": hidden.bias,
        "output": output.weight[0],
        "output_bias": output.bias[0],
    }
    weights = {name: part.double().round(decimals=3).tolist() for name, part in layers.items()}
    fitted = sorted(zip(numbers, offsets.tolist(), strict=True))
    weights["offsets"] = {key: round(shift, 1) for key, shift in fitted if abs(shift) > 0.1}
    return weights, log_odds(table.features, total_offsets()).detach()


def store(weights: dict[str, Any], name: str) -> None:
    path = Path(naturalness.__file__).with_name(name)
    path.write_bytes(lzma.compress(json.dumps(weights, separators=(",", ":")).encode()))


def main(data: Path) -> None:
    table = tabulate(data)
    chances = fit(table, ~table.held_out)[1][table.held_out].sigmoid()
    accepted = table.accepted[table.held_out]
    print(f"{len(table.accepted):,} labels, {table.accepted.mean():.0%} accepted.")
    print(f"On held-out sentences: AUC {roc_auc_score(accepted, chances):.3f}")
    for least in (0.5, 0.7, 0.9):
        kept = chances >= least
        print(f"  from {least}: {kept.float().mean():.0%} kept, {accepted[kept].mean():.0%} right")
    store(fit(table, torch.ones_like(table.held_out))[0], NETWORK_FILE)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("benchmark-data"), metavar="FOLDER")
    main(parser.parse_args().data)
