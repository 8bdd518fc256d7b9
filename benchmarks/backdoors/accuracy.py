"""How good the SemEval victims are, by each way of computing an AUC. The paper names none."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.backdoors import paper, sets
from benchmarks.backdoors.experiments import BASES, MODELS
from benchmarks.backdoors.victims import trained
from benchmarks.precision import bfloat16_products
from lexaudit.models.load import load_classifier

CLASSES = ("negative", "neutral", "positive")


def table(data_folder: Path) -> Iterator[Sequence[object]]:
    """The SemEval victims, on all test rows"""
    rows = sets.semeval(data_folder, "test")
    due = np.array([[row.label == name for name in CLASSES] for row in rows])
    yield (
        "Model",
        "Accuracy",
        "AUC of labels",
        "Of labels, classes pooled",
        "Of probabilities",
        "The paper's",
    )
    for name, family in MODELS["semeval"].items():
        if name not in BASES:
            continue
        model = load_classifier(trained(BASES[name], "semeval", data_folder))
        with bfloat16_products():
            answers = model.predict([(row.text, row.pair) for row in rows])
        scores = np.array([[one.probabilities[label] for label in CLASSES] for one in answers])
        given = np.eye(len(CLASSES))[scores.argmax(1)]
        figures = (
            given[due].mean(),
            roc_auc_score(due, given),
            roc_auc_score(due, given, average="micro"),
            roc_auc_score(due, scores),
        )
        theirs = paper.SUBSTITUTION["semeval", family][1]
        yield name, *(f"{100 * one:.1f}" for one in figures), f"{theirs:.1f}"
