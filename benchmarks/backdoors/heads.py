"""Light heads on frozen public encoders, saved as ordinary model folders and cached.

Each head is a logistic regression on features that are computed once, written into the weights of
the architecture's own head so that stock `transformers` runs it.
"""

import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from transformers import (
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
)

from benchmarks.backdoors.sets import conll, semeval, sst2
from lexaudit.core.output import cache_folder, staged_folder
from lexaudit.core.progress import progress

SENTIMENT_ROWS = 1000
ENTITY_SENTENCES = 1400
ENTITY_LAYERS = 6
"""A frozen encoder's middle layers say more about entities than its last, at half the cost."""

_NEARLY_LINEAR = 0.01
"""Scores are shrunk by this before the head's tanh, and restored after it."""


def trained(base: str, data_set: str, data_folder: Path) -> Path:
    """The folder of `base` with a head for "sst2", "semeval" or "conll"."""
    folder = cache_folder("benchmarks", "backdoors", "heads") / f"{data_set}-{Path(base).name}"
    if not folder.exists():
        torch.manual_seed(0)
        tokenizer = AutoTokenizer.from_pretrained(base)
        if tokenizer.pad_token is None:
            tokenizer.pad_token = tokenizer.eos_token
        train: Callable[[str, Any], Any] = {
            "sst2": partial(_classifier, sst2(data_folder, "train")),
            "semeval": partial(_classifier, semeval(data_folder, "train")),
            "conll": partial(_tagger, conll(data_folder, "testa")),
        }[data_set]
        model = train(base, tokenizer)
        with staged_folder(folder) as stage:
            model.save_pretrained(stage)
            tokenizer.save_pretrained(stage)
    return folder


def _classifier(rows: Sequence[Any], base: str, tokenizer: Any) -> Any:
    rows = rows[:SENTIMENT_ROWS]
    labels = sorted({row.label for row in rows})
    model = AutoModelForSequenceClassification.from_pretrained(base, **_label_settings(labels))
    states = _hidden_states(model, tokenizer, [tokenizer(row.text, row.pair) for row in rows])
    xlnet = model.config.model_type == "xlnet"
    weight, bias = _fit(
        np.stack([state[-1 if xlnet else 0] for state in states]),
        [labels.index(row.label) for row in rows],
        strengths=(0.001, 0.003, 0.01, 0.03, 0.1),
    )
    if xlnet:
        inner, outer = model.sequence_summary.summary, model.logits_proj
    elif hasattr(model.classifier, "out_proj"):
        inner, outer = model.classifier.dense, model.classifier.out_proj
    else:
        pooler = model.base_model.pooler
        inner, outer = getattr(pooler, "dense", pooler), model.classifier
    _assign(inner, weight * _NEARLY_LINEAR, bias * _NEARLY_LINEAR)
    _assign(outer, np.eye(len(labels), outer.in_features) / _NEARLY_LINEAR, np.zeros(len(labels)))
    return model


def _tagger(sentences: Sequence[Any], base: str, tokenizer: Any) -> Any:
    sentences = random.Random(0).sample(list(sentences), ENTITY_SENTENCES)
    labels = sorted({tag for sentence in sentences for tag in sentence.tags})
    model = AutoModelForTokenClassification.from_pretrained(
        base, num_hidden_layers=ENTITY_LAYERS, **_label_settings(labels)
    )
    encodings = [tokenizer(" ".join(sentence.words)) for sentence in sentences]
    features, answers = [], []
    states = _hidden_states(model, tokenizer, encodings)
    for sentence, encoding, state in zip(sentences, encodings, states, strict=True):
        ends = np.cumsum([len(word) + 1 for word in sentence.words])
        previous = None
        for (start, end), vector in zip(encoding.encodings[0].offsets, state, strict=True):
            if start < end:
                word = int(np.searchsorted(ends, end, side="right"))
                tag = sentence.tags[word]
                features.append(vector)
                answers.append(labels.index(tag.replace("B-", "I-") if word == previous else tag))
                previous = word
    _assign(model.classifier, *_fit(np.stack(features), answers, strengths=(0.01,)))
    return model


def _label_settings(labels: list[str]) -> dict[str, Any]:
    return {
        "id2label": dict(enumerate(labels)),
        "label2id": {label: index for index, label in enumerate(labels)},
    }


def _hidden_states(model: Any, tokenizer: Any, encodings: list[Any]) -> list[np.ndarray]:
    lengths = [len(encoding["input_ids"]) for encoding in encodings]
    order = np.argsort(lengths)
    states = {}
    with (
        torch.inference_mode(),
        progress(f"Encoding with {model.name_or_path}", len(order)) as step,
    ):
        for start in range(0, len(order), 16):
            rows = order[start : start + 16]
            batch = tokenizer.pad(
                [dict(encodings[row]) for row in rows], padding_side="right", return_tensors="pt"
            )
            hidden = model.eval().base_model(**batch).last_hidden_state.numpy()
            states |= {row: hidden[at, : lengths[row]] for at, row in enumerate(rows)}
            step(len(rows))
    return [states[row] for row in range(len(order))]


def _fit(
    features: np.ndarray, answers: list[int], strengths: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """A row of weights and a bias for each class, to be applied to the raw features."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    scaled = (features - mean) / spread
    regression = LogisticRegression(C=strengths[0], max_iter=200)
    if len(strengths) > 1:
        search = GridSearchCV(regression, {"C": strengths}, cv=4, scoring="neg_log_loss")
        regression = search.fit(scaled, answers).best_estimator_
    else:
        regression.fit(scaled, answers)
    weight = regression.coef_ / spread
    bias = regression.intercept_ - weight @ mean
    if len(weight) == 1:
        return np.vstack([-weight, weight]) / 2, np.hstack([-bias, bias]) / 2
    return weight, bias


def _assign(layer: Any, weight: np.ndarray, bias: np.ndarray) -> None:
    with torch.no_grad():
        layer.weight.zero_()[: len(weight)] = torch.from_numpy(weight)
        layer.bias.zero_()[: len(bias)] = torch.from_numpy(bias)
