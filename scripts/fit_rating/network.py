"""Fit the network that scores a substitute where it stands."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics import roc_auc_score

from benchmarks.guided.runs import LABELS, read_lines
from lexaudit.judge.options import DEFAULT_FLUENCY_MODEL
from lexaudit.judge.rating.swap_features import FROM_LANGUAGE_MODEL, features, gap_of, offset_keys
from lexaudit.judge.rating.usage import Usage
from lexaudit.lexicon.places import Place
from lexaudit.models.helpers.masked_lm import load_masked_lm
from scripts.fit_rating.labelled import labelled_places

FILES = ("substitutes", "close_substitutes")
"""The second also asked whether a swap keeps the sentence's stance and strength."""
CLOSE_WEIGHT = 2.0
HIDDEN, STEPS = 32, 200
HELD_OUT, UNREAD = 10, 0.15
SENTENCES_A_RUN = 300


@dataclass(frozen=True)
class Table:
    """A row for each reading of each labelled substitute. The last three are by substitute."""

    features: torch.Tensor
    keys: list[dict[str, float]]
    substitute: torch.Tensor
    accepted: torch.Tensor
    close: torch.Tensor
    held_out: torch.Tensor


def runs(data: Path) -> Iterator[tuple[bool, list[tuple[Place, dict[str, bool]]]]]:
    """The labelled places of a few hundred sentences of one set, which stand for a user's rows."""
    for file in FILES:
        labels = read_lines(LABELS / f"{file}.jsonl.xz")
        for name in sorted({label["set"] for label in labels}):
            found = list(labelled_places(data, (one for one in labels if one["set"] == name)))
            count = len({place.text for place, _ in found}) // SENTENCES_A_RUN + 1
            for part in range(count):
                yield file == FILES[1], [one for one in found if _hash(one[0]) % count == part]


def tabulate(data: Path) -> Table:
    model = load_masked_lm(DEFAULT_FLUENCY_MODEL, "cpu", True)
    rows, keys, substitute, verdicts = [], [], [], []
    for close, run in runs(data):
        usage = Usage(list(dict.fromkeys(place.text for place, _ in run)))
        fillings = model.fill([gap_of(place) for place, _ in run])
        for (place, accepted), filling in zip(run, fillings, strict=True):
            numbers: dict[str, int] = {}
            for one, row in zip(place.synonyms, features(place, filling, usage), strict=True):
                if one.text not in accepted:
                    continue
                if one.text not in numbers:
                    numbers[one.text] = len(verdicts)
                    verdicts.append(
                        (accepted[one.text], close, _hash(place) // 999 % HELD_OUT == 0)
                    )
                rows.append(row.astype(np.float32))
                keys.append(offset_keys(place, one))
                substitute.append(numbers[one.text])
    columns = torch.tensor(verdicts).T
    return Table(torch.tensor(np.array(rows)), keys, torch.tensor(substitute), *columns)


def fit(table: Table, used: torch.Tensor) -> tuple[dict[str, Any], torch.Tensor]:
    """The weights, and each substitute's score under them."""
    torch.manual_seed(0)
    spreads = {key: spread for keys in table.keys for key, spread in keys.items()}
    numbers = {key: at for at, key in enumerate(spreads)}
    indices = torch.tensor([[numbers[key] for key in keys] for keys in table.keys])
    hidden, output = (
        torch.nn.Linear(table.features.shape[1], HIDDEN),
        torch.nn.Linear(HIDDEN, 1, False),
    )
    offsets = torch.zeros(len(numbers), requires_grad=True)
    strictness = torch.zeros(1, requires_grad=True)
    scales = torch.tensor(list(spreads.values()))
    # The search also scores places that the language model has not read.
    mixed = table.features.clone()
    mixed[torch.rand(len(table.accepted))[table.substitute] < UNREAD, -FROM_LANGUAGE_MODEL:] = 0
    weights = torch.where(table.close, CLOSE_WEIGHT, 1.0) * used

    def scores(rows: torch.Tensor) -> torch.Tensor:
        remembered = offsets.index_select(0, indices.flatten()).view_as(indices).sum(dim=1)
        each = output(hidden(rows).relu())[:, 0] + remembered
        best = torch.zeros(len(table.accepted))
        return best.scatter_reduce(0, table.substitute, each, "amax", include_self=False)

    layers = [*hidden.parameters(), *output.parameters()]
    optimiser = torch.optim.Adam([*layers, offsets, strictness], 0.02)
    for _ in range(STEPS):
        optimiser.zero_grad()
        odds = scores(mixed) + strictness * table.close
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            odds, table.accepted.float(), weights, reduction="sum"
        )
        loss += (offsets / scales).square().sum() / 2
        loss += 4 * (hidden.weight.square().sum() + output.weight.square().sum())
        loss.backward()
        optimiser.step()
    parts = {"hidden": hidden.weight.T, "bias": hidden.bias, "output": output.weight[0]}
    stored = {name: part.double().round(decimals=3).tolist() for name, part in parts.items()}
    fitted = sorted(zip(numbers, offsets.tolist(), strict=True))
    stored["offsets"] = {key: round(shift, 1) for key, shift in fitted if abs(shift) > 0.1}
    return stored, scores(table.features).detach()


def fitted_network(data: Path) -> dict[str, Any]:
    table = tabulate(data)
    scores = fit(table, ~table.held_out)[1]
    for file, own in zip(FILES, (~table.close, table.close), strict=True):
        among = own & table.held_out
        auc = roc_auc_score(table.accepted[among], scores[among])
        print(f"{own.sum():,} labels in {file}. AUC on held-out sentences: {auc:.3f}")
    return fit(table, torch.ones_like(table.held_out))[0]


def _hash(place: Place) -> int:
    return zlib.crc32(place.text.lower().encode())
