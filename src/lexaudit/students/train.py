"""Training a student from a public teacher."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from lexaudit.core.errors import InputError
from lexaudit.core.progress import progress
from lexaudit.core.rates import Rate
from lexaudit.core.source import open_source
from lexaudit.data.labels import class_keys
from lexaudit.data.placeholders import with_minus_one_as_a_class
from lexaudit.data.rows import Row
from lexaudit.models.adapters.student.card import StudentCard, Teacher
from lexaudit.models.adapters.student.classifier import Network, Student
from lexaudit.models.adapters.student.networks import SentenceNetwork
from lexaudit.models.classifier import Input
from lexaudit.models.helpers.sentence_encoder import SentenceEncoder, Tokens, pad, run_by_length
from lexaudit.models.pretrained import move_to
from lexaudit.students.fit import (
    BATCH_ROWS,
    ENCODER_RATE,
    ENCODER_TOKENS_A_PASS,
    LSTM_RATE,
    LSTM_TOKENS_A_PASS,
    fast_arithmetic,
    fit,
    seeded,
)
from lexaudit.students.options import TrainOptions
from lexaudit.students.split import hold_out, learnable, split
from lexaudit.students.word_level import new_word_network

_LSTM_STEPS = 500
_HEAD_PENALTY = 10
_DEAD = 1e-3


def train_student(rows: Sequence[Row], teacher: str, options: TrainOptions) -> Student:
    """A vectors file makes a word-level student; a hub id or folder, a sentence-level one."""
    rows = learnable(with_minus_one_as_a_class(rows))
    pairs = any(row.pair is not None for row in rows)
    on_words = Path(teacher).expanduser().is_file()
    if pairs and on_words:
        raise InputError(
            "An LSTM reads one text a row, and this data has pairs; give an encoder as --teacher, "
            "or name one column with --text-column."
        )
    labels, class_of = _classes(rows)
    rule = hold_out(rows, options.held_out, options.seed)
    training, held_out = split(rows, rule)
    targets = [class_of[str(row.label)] for row in training]
    if missing := set(range(len(labels))) - set(targets):
        raise InputError(
            f"Every row of the class '{labels[min(missing)]}' fell among the held-out rows; "
            "add rows of that class, or lower --held-out."
        )
    lstm_epochs = min(30, max(2, ceil(_LSTM_STEPS * BATCH_ROWS / len(training))))
    card = StudentCard(
        level="word" if on_words else "sentence",
        labels=labels,
        pairs=pairs,
        teacher=Teacher.of(teacher),
        mode=options.mode,
        dropout=options.dropout,
        max_length=options.max_length,
        learning_rate=options.learning_rate or (LSTM_RATE if on_words else ENCODER_RATE),
        epochs=options.epochs or (lstm_epochs if on_words else 2),
        training_rows=len(training),
        held_out=rule,
    )
    network: Network
    with seeded(options.seed):
        if on_words:
            network = new_word_network(card, [row.text for row in training])
        else:
            encoder = SentenceEncoder.load(open_source(teacher), options.max_length, "cpu")
            card = card.model_copy(update={"max_length": encoder.max_length})
            network = SentenceNetwork(encoder, card)
    move_to(network, options.device)
    sequences = network.tokenize(_inputs(training, pairs))
    if isinstance(network, SentenceNetwork):
        _fit_head(network, sequences, targets)
    if on_words or options.mode == "fine-tune" or options.dropout:
        fit(
            network,
            lambda batch: network(
                *pad([sequences[at] for at in batch], network.head.weight.device)
            ),
            [len(sequence) for sequence in sequences],
            targets,
            learning_rate=card.learning_rate,
            epochs=card.epochs,
            seed=options.seed,
            tokens_a_pass=LSTM_TOKENS_A_PASS if on_words else ENCODER_TOKENS_A_PASS,
        )

    predicted = run_by_length(network, network.tokenize(_inputs(held_out, pairs))).argmax(1)
    correct = sum(predicted == [class_of[str(row.label)] for row in held_out])
    accuracy = Rate.of(int(correct), len(held_out))
    return Student(network, card.model_copy(update={"accuracy": accuracy}))


def _inputs(rows: Sequence[Row], pairs: bool) -> list[Input]:
    return [(row.text, row.pair or "") if pairs else row.text for row in rows]


def _classes(rows: Sequence[Row]) -> tuple[tuple[str, ...], dict[str, int]]:
    """The classes, and each spelling's class. Spellings that differ only in form are one class."""
    spellings = Counter(str(row.label) for row in rows)
    key_of = class_keys(spellings)
    commonest: dict[str, str] = {}
    for spelling, _ in spellings.most_common():
        commonest.setdefault(key_of[spelling], spelling)
    keys = sorted(commonest)
    if len(keys) < 2:
        raise InputError(f"Every row has the label '{rows[0].label}'; add rows of another class.")
    if len(keys) == 4 and keys[:2] == ["0", "1"] and not any(key[0].isdigit() for key in keys[2:]):
        raise InputError(
            f"The labels mix 0 and 1 with '{commonest[keys[2]]}' and '{commonest[keys[3]]}'; say "
            "which class each number stands for with --label-map 0=NAME --label-map 1=NAME."
        )
    if len(keys) > len(rows) / 2:
        raise InputError(
            f"The {len(rows):,} rows have {len(keys):,} different labels, too many to be classes; "
            "name the label column."
        )
    numbers = {key: number for number, key in enumerate(keys)}
    labels = tuple(commonest[key] for key in keys)
    return labels, {spelling: numbers[key_of[spelling]] for spelling in spellings}


def _fit_head(
    network: SentenceNetwork, sequences: Sequence[Tokens], targets: Sequence[int]
) -> None:
    """Fit the head on the teacher's own vectors: at an encoder's rate, it would learn nothing."""
    with progress("Encoding", len(sequences)) as advance, fast_arithmetic(network):
        vectors = run_by_length(network.encoder, sequences, advance)
    scaler = StandardScaler().fit(vectors)
    # Some encoders have dead features. Scaled up, their weights would swamp every gradient.
    scaler.scale_[scaler.scale_ < _DEAD * np.median(scaler.scale_)] = 1
    head = LogisticRegression(C=1 / _HEAD_PENALTY, max_iter=1000)
    head.fit(scaler.transform(vectors), targets)
    weight = torch.from_numpy(head.coef_ / scaler.scale_)
    bias = torch.from_numpy(head.intercept_ - weight.numpy() @ scaler.mean_)
    if len(weight) == 1:
        weight, bias = torch.cat([-weight, weight]) / 2, torch.cat([-bias, bias]) / 2
    network.head.load_state_dict({"weight": weight.float(), "bias": bias.float()})
