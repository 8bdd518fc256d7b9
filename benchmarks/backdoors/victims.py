"""Victims for the tasks that have no public model of some tokenizer family, trained and cached."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from transformers import AutoModelForTokenClassification, AutoTokenizer

import lexaudit
from benchmarks.backdoors import sets
from lexaudit.core.output import cache_folder, staged_folder
from lexaudit.core.progress import progress

LEARNING_RATE = 1e-4
EPOCHS = {"sst2": 1, "semeval": 2}
"""Either way, about 200 steps."""
ENTITY_SENTENCES = 1400
ENTITY_LAYERS = 6
"""A frozen encoder's middle layers say more about entities than its last, at half the cost."""


def trained(base: str, data: str, data_folder: Path) -> Path:
    """`base` fine-tuned for sentiment or, for "conll", frozen under a logistic regression."""
    folder = cache_folder("benchmarks", "backdoors", "victims") / f"{data}-{Path(base).name}"
    if folder.exists():
        return folder
    if data in EPOCHS:
        rows = (sets.sst2 if data == "sst2" else sets.semeval)(data_folder, "train")
        lexaudit.train(rows, base, out=folder, learning_rate=LEARNING_RATE, epochs=EPOCHS[data])
        return folder
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(base)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    model = _tagger(sets.conll(data_folder, "testa"), base, tokenizer)
    with staged_folder(folder) as stage:
        model.save_pretrained(stage)
        tokenizer.save_pretrained(stage)
    return folder


def _tagger(sentences: Sequence[Any], base: str, tokenizer: Any) -> Any:
    sentences = random.Random(0).sample(list(sentences), ENTITY_SENTENCES)
    labels = sorted({tag for sentence in sentences for tag in sentence.tags})
    model = AutoModelForTokenClassification.from_pretrained(
        base, num_hidden_layers=ENTITY_LAYERS, id2label=dict(enumerate(labels))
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
    model.classifier.load_state_dict(_fit(np.stack(features), answers))
    return model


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


def _fit(features: np.ndarray, answers: list[int]) -> dict[str, Any]:
    """A linear layer's weights, to be applied to the raw features."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    regression = LogisticRegression(C=0.01, max_iter=200).fit((features - mean) / spread, answers)
    weight = regression.coef_ / spread
    bias = regression.intercept_ - weight @ mean
    return {"weight": torch.from_numpy(weight), "bias": torch.from_numpy(bias)}
