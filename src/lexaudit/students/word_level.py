"""A fresh LSTM student on a teacher's word vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from lexaudit.core.errors import InputError
from lexaudit.lexicon.vectors import load_vectors
from lexaudit.models.adapters.student.card import StudentCard
from lexaudit.models.adapters.student.networks import WordNetwork

_UNKNOWN = "[UNK]"
_LEAST_KNOWN = 0.2


def new_word_network(card: StudentCard, texts: Sequence[str]) -> WordNetwork:
    """The vocabulary is the teacher's, in lower case. An unknown word starts as a zero vector."""
    vectors = load_vectors(card.teacher.name)
    rows: dict[str, int] = {}
    for row, word in enumerate(vectors.words):
        rows.setdefault(word.lower(), row)
    vocabulary = {word: number for number, word in enumerate([_UNKNOWN, *rows])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token=_UNKNOWN))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    table = np.zeros((len(vocabulary), vectors.matrix.shape[1]), dtype=np.float32)
    table[1:] = vectors.matrix[list(rows.values())]
    network = WordNetwork(tokenizer, torch.from_numpy(table), card)

    sample = network.tokenize(texts[:: len(texts) // 200 + 1])
    known = np.mean([token != 0 for tokens in sample for token in tokens] or [False])
    if known < _LEAST_KNOWN:
        raise InputError(
            f"{card.teacher.name} knows only {known:.0%} of the words in the data; choose vectors "
            "for the data's language, or name the text column."
        )
    return network
