"""Fit the weight of each sign to blind readers' verdicts, and measure how far the result errs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics import roc_auc_score

from benchmarks.common import print_table, text_key
from benchmarks.guided.cases import CASES
from benchmarks.guided.rated import rated, runs_of
from benchmarks.guided.runs import LABELS, read_lines
from lexaudit.core.attack_records import Threat
from lexaudit.core.edits import Edit, sort_of
from lexaudit.judge.judge import JudgeTools
from lexaudit.judge.options import JudgeOptions
from lexaudit.judge.rating.evidence import Evidence
from lexaudit.judge.rating.rater import Rater, rating_of
from lexaudit.lexicon.places import swap_edits
from lexaudit.lexicon.rewording import rewordings
from scripts.fit_rating.doubt import Marked, likeliest_spreads
from scripts.fit_rating.labelled import labelled_places, labelled_text, texts_of

STARTS = {
    # Where the fit starts from, under `everyday` and under `adversary`.
    "synonym": (0.0, 2.0),
    "synonym's score": (0.8, 0.5),
    "word": (-2.5, -0.5),
    "entailment": (1.5, 2.0),
    "phrase": (1.5, 4.0),
    "rewording": (2.5, 4.0),
    "variation": (2.2, 4.0),
    "variation|aside": (-1.5, 0.0),
    "typo": (2.2, 3.5),
    # No verdict here bears on the rest, so they stay as they are. They are judgements, not fits.
    "paraphrase": (2.5, 3.0),
    "disguise": (-3.0, 3.0),
    # Outside English, people do drop accents and mix letters of two widths.
    "disguise|accent|other": (4.5, 0.0),
    "disguise|width|other": (4.0, 0.0),
    "unreadable": (-3.0, -4.0),
    "repeat": (-3.5, 1.5),
    "cut": (0.0, 0.5),
    "sentence": (-1.0, 2.0),
    "padding": (-1.0, 3.0),
    "out of proportion": (-2.5, -1.0),
    "contradiction": (-3.0, -3.0),
}
THREATS: tuple[Threat, ...] = ("everyday", "adversary")
SPREADS = (1.0, 0.6, 0.35)
"""How far a weight may move from its start, by the number of `|` in its name."""
CASE_OF_SET = {"sst2/train": "films", "banking77/train": "bank", "sms_spam/train": "sms"}
EARLIER = "earlier readers"
"""They read single edits, not flips. Their own level is fitted, and then left out."""


@dataclass(frozen=True)
class Judged:
    case: str
    evidence: Evidence
    real: dict[Threat, float]
    """The share of readers who found it real, under each threat that they were asked about."""


def single_edits(data: Path) -> Iterator[Judged]:
    labels, tools = read_lines(LABELS / "single_edits.jsonl.xz"), JudgeTools(JudgeOptions())
    for name in sorted({label["set"] for label in labels}):
        rater = Rater([*texts_of(data, name).values()][:300], tools.language_model, None)
        own = [label for label in labels if label["set"] == name]
        found: list[tuple[str, Sequence[Edit], bool]] = [
            (place.text, swap_edits(place, other), accepted)
            for place, verdicts in labelled_places(data, (one for one in own if "span" in one))
            for other, accepted in verdicts.items()
            if any(one.text == other for one in place.synonyms)
        ]
        for label in (one for one in own if "rewording" in one):
            for edit in rewordings(text := labelled_text(data, label), rater.kind_of_text):
                if text_key(repr((edit.start, edit.end, edit.replacement))) == label["rewording"]:
                    found.append((text, [edit], label["accepted"]))
        gathered = rater.evidence([(text, edits) for text, edits, _ in found])
        for evidence, (*_, accepted) in zip(gathered, found, strict=True):
            level = f"{EARLIER} of {evidence.changes[0].name} in {rater.kind_of_text}"
            evidence = replace(evidence, whole={level: 1.0})
            yield Judged(CASE_OF_SET[name], evidence, {"everyday": float(accepted)})


def fit(judged: Sequence[Judged], threat: Threat) -> dict[str, float]:
    """The likeliest weights for the formula of `rating_of`, with a normal prior on each."""
    starts = {name: both[THREATS.index(threat)] for name, both in STARTS.items()}
    judged = [one for one in judged if threat in one.real]
    if not judged:
        return starts
    changes = [(at, c.features) for at, one in enumerate(judged) for c in one.evidence.changes]
    owners, real = np.array([at for at, _ in changes]), np.array([o.real[threat] for o in judged])
    columns = DictVectorizer()
    rows = columns.fit_transform([f for _, f in changes] + [one.evidence.whole for one in judged])
    of_changes, of_wholes, names = (
        rows[: len(changes)],
        rows[len(changes) :],
        columns.feature_names_,
    )
    means = np.array([starts.get(name, 0.0) for name in names])
    spreads = np.array([SPREADS[name.count("|")] for name in names])

    def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
        weights = means + spreads * moves
        each = of_changes @ weights
        logs = np.bincount(owners, log_expit(each), len(real))
        odds = logs - np.log(-np.expm1(logs)) + of_wholes @ weights
        errors = expit(odds) - real
        slopes = of_changes.T @ ((errors / -np.expm1(logs))[owners] * expit(-each))
        misfit = -real @ log_expit(odds) - (1 - real) @ log_expit(-odds)
        return misfit + moves @ moves / 2, spreads * (slopes + of_wholes.T @ errors) + moves

    fitted = means + spreads * minimize(loss, 0 * means, jac=True, method="L-BFGS-B").x
    weights = starts | dict(zip(names, fitted.round(2).tolist(), strict=True))
    return {name: one for name, one in weights.items() if abs(one) >= 0.03}


def fitted_weights(data: Path) -> tuple[dict[str, Any], dict[str, dict[str, float]]]:
    """The weights to ship, and by case those that were fitted without it."""
    found = [(run, one) for run in runs_of("training") for one in rated(data, run, "training")[1]]
    judged = list(single_edits(data))
    for run, one in found:
        shares = {"everyday": one.flip.real, "adversary": one.flip.understood}
        judged.append(Judged(run.case, one.evidence, shares))
    left_out = {case: fit([j for j in judged if j.case != case], "everyday") for case in CASES}
    readings = defaultdict(list)
    for run, one in found:
        chance = rating_of(one.evidence, "everyday", left_out[run.case]).chance
        for reader, verdict in enumerate(one.flip.verdicts):
            readings[run.case, reader].append((sort_of(one.flip.edits), chance, verdict == "real"))
    print_table([("Left out", "Flips", "Real", "Mean chance", "AUC"), *_summaries(readings)])
    of_run, of_sort = likeliest_spreads(readings.values())
    weights = {threat: fit(judged, threat) for threat in THREATS}
    # Readers who are given the same instructions differ less than owners do.
    levels = [weight for name, weight in weights["everyday"].items() if name.startswith(EARLIER)]
    of_readers = float(np.sqrt(np.mean(np.square(levels)) / 2))
    print(f"\nSpreads: {of_run} by text, {of_readers:.2f} by reader, and {of_sort} by sort.")
    doubt = [round(float(np.hypot(of_run, of_readers)), 2), of_sort]
    return {threat: _shipped(own) for threat, own in weights.items()} | {"doubt": doubt}, left_out


def _shipped(weights: dict[str, float]) -> dict[str, float]:
    return {name: weight for name, weight in weights.items() if not name.startswith(EARLIER)}


def _summaries(readings: dict[tuple[str, int], list[Marked]]) -> Iterator[tuple[object, ...]]:
    for (case, reader), marked in readings.items():
        _, chances, real = zip(*marked, strict=True)
        shares = f"{np.mean(real):.0%}", f"{np.mean(chances):.0%}"
        yield (
            f"{case}, reader {reader + 1}",
            len(real),
            *shares,
            f"{roc_auc_score(real, chances):.2f}",
        )
