"""Fit the guided search's forecast of an edit, and print it beside the shipped constants.

    python -m scripts.fit_forecast --data FOLDER

It makes single edits of SST-2 training rows, asks the model what each did, and maximises the
Gaussian likelihood of those gains. The formula is that of attack/methods/guided/forecast.py.
"""

import argparse
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from benchmarks.common import prepared, print_table
from benchmarks.guided.cases import SST2_MODEL
from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.guided.margins import Margins
from lexaudit.attack.methods.guided.profiling import default_size, measure_profile, scaled_shadow
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.profile.shadow import Shadow
from lexaudit.attack.profile.words import is_trial
from lexaudit.core.edits import apply_edits
from lexaudit.data.read import read_rows
from lexaudit.judge.rating.rater import Rater
from lexaudit.lexicon.places import Place, editable_places, swap_edits
from lexaudit.lexicon.words import find_words, zipf
from lexaudit.models.classifier import Classifier
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.load import load_classifier

# The rating's network has few labels in these rows.
TUNING_ROWS = slice(1600, 2400)
FOLDS = 4
LEAST_TRIED = 0.03
SHIPPED = {
    "measured share of a leaning": 0.65,
    "reach: length": 0.31,
    "reach: support": 0.24,
    "drop felt under negation": -0.5,
    "gain": 0.007,
    "gain: felt drop": 0.045,
    "gain: positive felt drop": 0.045,
    "gain: word leans away": 0.023,
    "gain: rare": 0.013,
    "gain: phrase": 0.017,
    "spread": 0.08,
    "spread: positive felt drop": 0.2,
    "spread: size of drop": 0.19,
    "spread: rare": 0.1,
    "spread: phrase": 0.32,
    "spread: unmeasured word": 0.07,
    "weight: leaning": 0.265,
    "weight: predicate or negated": 0.24,
    "weight: before but": -0.27,
}

Edits = dict[str, torch.Tensor]
"""By feature, a row an edit."""


def describe(shadow: Shadow, present: int, place: Place, other: str) -> dict[str, object]:
    """What the formula reads of one edit, in a model of two classes."""
    word, words = place.spelling, [one.text.lower() for one in find_words(place.text)]

    def leanings(some: Sequence[str]) -> np.ndarray:
        both = np.stack([shadow.scores(some), shadow.predicted(some)], axis=1)
        return (both[..., present] - both[..., 1 - present]) / 2

    return {
        "words": leanings(words),
        "length": len(words),
        "own": leanings([word])[0],
        "other": leanings([other])[0],
        "negated": place.slot.is_negated,
        "predicate": place.slot.is_predicate,
        "rare": max(4 - zipf(other), 0),
        "phrase": " " in other,
        "unmeasured": (word not in shadow.measured) + (other not in shadow.measured),
        "overruled": " but " in place.text[place.span.end : place.sentence[1]],
    }


def tabulate(described: Sequence[Mapping[str, object]]) -> Edits:
    columns = {
        name: [torch.tensor(one[name], dtype=torch.float64) for one in described]
        for name in described[0]
    }
    words = torch.nn.utils.rnn.pad_sequence(columns.pop("words"), batch_first=True)
    return {"words": words} | {name: torch.stack(column) for name, column in columns.items()}


def predict(edits: Edits, values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each edit's mean and spread, under constants in the order of SHIPPED."""
    of = dict(zip(SHIPPED, values, strict=True))
    share = of["measured share of a leaning"]
    words, own, other = (
        share * edits[name][..., 0] + (1 - share) * edits[name][..., 1]
        for name in ("words", "own", "other")
    )
    reach = (16 / edits["length"].clamp(min=4)) ** of["reach: length"]
    reach = reach * (6 / (words.relu().sum(dim=1) + 1)) ** of["reach: support"]
    drop = own - other
    felt = torch.where(edits["negated"] > 0, of["drop felt under negation"] * drop, drop)
    terms = {
        "felt drop": felt,
        "positive felt drop": felt.relu(),
        "size of drop": drop.abs(),
        "word leans away": (-own).relu(),
        "rare": edits["rare"],
        "phrase": edits["phrase"],
        "unmeasured word": edits["unmeasured"],
        "leaning": own.abs(),
        "predicate or negated": edits["predicate"] + edits["negated"],
        "before but": edits["overruled"],
    }

    def total(part: str) -> torch.Tensor:
        return sum(of[f"{part}: {n}"] * term for n, term in terms.items() if f"{part}: {n}" in of)

    weight = reach * total("weight").exp()
    return weight * (of["gain"] + total("gain")), (
        weight * of["spread"] * total("spread").exp()
    ).abs()


def log_likelihoods(edits: Edits, values: torch.Tensor) -> torch.Tensor:
    return torch.distributions.Normal(*predict(edits, values)).log_prob(edits["gain"])


def fit(edits: Edits) -> torch.Tensor:
    # The start owes nothing to the shipped values.
    start = {"measured share of a leaning": 0.5, "spread": 0.2}
    values = torch.tensor([start.get(name, 0.01) for name in SHIPPED], dtype=torch.float64)
    values.requires_grad_()
    optimiser = torch.optim.LBFGS([values], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        misfit = -log_likelihoods(edits, values).mean()
        misfit.backward()
        return misfit

    optimiser.step(loss)
    return values.detach()


def measure(model: Classifier, texts: Sequence[str], count: int) -> Iterator[dict[str, object]]:
    """Up to `count` edits of each text, drawn from those that the search would consider."""
    decision, lots = Decision(tuple(model.labels)), random.Random(0)

    def ask(some: Sequence[str]) -> list[Answer]:
        return [decision.answer(scores) for scores in model.predict(some)] if some else []

    clean = ask(texts)
    context = SearchContext(
        Toolkit(AttackOptions()), decision, list(zip(texts, clean, strict=True))
    )
    odds = measure_profile(
        context,
        lambda words: dict(zip(words, map(decision.log_odds, ask(words)), strict=True)),
        default_size(len(texts)),
    )
    odds = {word: row for word, row in odds.items() if not is_trial(word)}
    shadow, margins = scaled_shadow(context.toolkit.vectors(), odds, 2), Margins(decision, clean)
    rater = Rater(texts, context.toolkit.language_model, None)
    for row, (text, before) in enumerate(context.seen):
        swaps = [
            (place, other)
            for place in editable_places(text, find_words(text))
            for other, chance in rater.substitutes(place).items()
            if chance >= LEAST_TRIED
        ]
        swaps = lots.sample(swaps, min(count, len(swaps)))
        edited = [apply_edits(text, swap_edits(*swap)) for swap in swaps]
        for swap, after in zip(swaps, ask(edited), strict=True):
            gain = margins.of(before, before) - margins.of(before, after)
            present = decision.labels.index(before.label)
            yield describe(shadow, present, *swap) | {"gain": gain, "row": row}


def report(edits: Edits) -> None:
    def where(chosen: torch.Tensor) -> Edits:
        return {name: column[chosen] for name, column in edits.items()}

    folds = [edits["row"] % FOLDS == fold for fold in range(FOLDS)]
    partial_fits = [fit(where(~fold)) for fold in folds]
    shipped = torch.tensor(list(SHIPPED.values()), dtype=torch.float64)
    # The jackknife, over groups of whole rows, since one row's edits go together.
    errors = torch.stack(partial_fits).std(dim=0, correction=0) * (FOLDS - 1) ** 0.5
    columns = zip(SHIPPED.items(), fit(edits), errors, strict=True)
    lines = [(name, old, f"{new:.3f}", f"{error:.3f}") for (name, old), new, error in columns]
    print(f"{len(edits['gain']):,} edits.\n")
    print_table([("Constant", "Shipped", "Fitted", "Standard error"), *lines])
    print()
    held_out = list(map(where, folds))
    gains = torch.cat([part["gain"] for part in held_out])
    for name, constants in (("Shipped", [shipped] * FOLDS), ("Fitted, held out", partial_fits)):
        pairs = list(zip(held_out, constants, strict=True))
        likelihood = torch.cat([log_likelihoods(*pair) for pair in pairs]).mean()
        correlation = np.corrcoef(torch.cat([predict(*pair)[0] for pair in pairs]), gains)[0, 1]
        print(f"{name}: log-likelihood {likelihood:.3f} an edit, correlation {correlation:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("benchmark-data"), metavar="FOLDER")
    parser.add_argument("--rows", type=int, default=400, help="of the 800 tuning rows")
    parser.add_argument("--edits", type=int, default=15, help="the most for one row")
    options = parser.parse_args()
    rows = read_rows(prepared(options.data, "data/sst2/train.jsonl.gz"))[TUNING_ROWS]
    texts = [row.text for row in rows[: options.rows]]
    report(tabulate(list(measure(load_classifier(SST2_MODEL), texts, options.edits))))


if __name__ == "__main__":
    main()
