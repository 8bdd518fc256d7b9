"""Sentences to append, ranked with the public teacher alone."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.core.errors import InputError
from lexaudit.core.progress import progress
from lexaudit.core.source import open_source
from lexaudit.data.options import DataOptions
from lexaudit.data.read import read_rows
from lexaudit.lexicon.sentences import count_words, sentences_of
from lexaudit.lexicon.vectors import Matrix, load_vectors
from lexaudit.lexicon.words import find_words

MOST_SENTENCES = 2000
MOST_SAMPLES = 400
_TOKENS_READ = 256
_SENTENCE_WORDS = range(4, 41)
_SHRINKAGE = 0.1
_CHUNK = 200


class SentencePool:
    """The user's sentences, or else those of the data. The teacher is loaded on first use."""

    def __init__(self, context: SearchContext, given: Sequence[str] | None = None) -> None:
        self._teacher = context.toolkit.teacher
        random = np.random.default_rng(context.toolkit.options.seed)
        self._samples: defaultdict[str, list[str]] = defaultdict(list)
        share = max(2, MOST_SAMPLES // max(1, len({side for _, side in context.sides})))
        for position in random.permutation(len(context.seen)):
            text, side = context.sides[position]
            if len(self._samples[side]) < share:
                self._samples[side].append(text)
        self.classes = sorted(self._samples)
        if given is None:
            found = [
                sentence
                for label in self.classes
                for text in self._samples[label]
                for sentence in sentences_of(text)
                if count_words(sentence) in _SENTENCE_WORDS
            ]
        elif not (found := [sentence.strip() for sentence in given if sentence.strip()]):
            raise InputError("The pool of sentences is empty; give one sentence a line.")
        distinct = list(dict.fromkeys(found))
        chosen = random.permutation(len(distinct))[:MOST_SENTENCES]
        self.sentences = [distinct[position] for position in chosen]
        self.words = np.array([count_words(sentence) for sentence in self.sentences])

    def vectors(self, texts: list[str]) -> list[Matrix]:
        return list(self._encode(texts))

    def direction(self, present: str, goal: str) -> Matrix:
        """From one class's samples to another's, discounting how texts vary within a class."""
        centres, precision = self._geometry
        direction: Matrix = precision @ (centres[goal] - centres[present])
        return direction

    def ranked(self, present: str, goal: str, most_words: float | None) -> list[str]:
        """The sentences, first those that pull a text's mean vector furthest toward the goal."""
        pull = self._sentence_vectors @ self.direction(present, goal)
        order = np.argsort(-(pull - pull.mean()) * self.words, kind="stable")
        if most_words is not None:
            order = order[self.words[order] <= most_words]
        return [self.sentences[position] for position in order]

    @cached_property
    def _sentence_vectors(self) -> Matrix:
        return self._encode_all("Encoding the pool", self.sentences)

    @cached_property
    def _geometry(self) -> tuple[dict[str, Matrix], Matrix]:
        labels = np.array([label for label in self.classes for _ in self._samples[label]])
        texts = [text for label in self.classes for text in self._samples[label]]
        vectors = self._encode_all("Encoding the classes' samples", texts)
        centres = {label: vectors[labels == label].mean(axis=0) for label in self.classes}
        residuals = vectors - np.stack([centres[label] for label in labels])
        covariance = residuals.T @ residuals / len(residuals)
        ridge = _SHRINKAGE * covariance.diagonal().mean() + 1e-6
        return centres, np.linalg.inv(covariance + ridge * np.eye(len(covariance)))

    def _encode_all(self, title: str, texts: list[str]) -> Matrix:
        parts = []
        with progress(title, len(texts)) as advance:
            for start in range(0, len(texts), _CHUNK):
                parts.append(self._encode(texts[start : start + _CHUNK]))
                advance(len(parts[-1]))
        return np.concatenate(parts)

    @cached_property
    def _encode(self) -> Callable[[Sequence[str]], Matrix]:
        if not is_encoder(self._teacher):
            return self._mean_word_vectors
        from lexaudit.models.helpers.sentence_encoder import SentenceEncoder

        return SentenceEncoder.load(open_source(self._teacher), _TOKENS_READ).vectors

    def _mean_word_vectors(self, texts: Sequence[str]) -> Matrix:
        table = load_vectors(self._teacher)
        words = ([word.text.lower() for word in find_words(text)] or [""] for text in texts)
        return np.stack([table.directions(some[:_TOKENS_READ]).mean(axis=0) for some in words])


def read_pool(toolkit: Toolkit) -> list[str] | None:
    if path := toolkit.options.sentence_pool:
        rows = read_rows(path, DataOptions(encoding=toolkit.encoding))
        return [row.text for row in rows if not row.problem]
    return None


def is_encoder(teacher: str) -> bool:
    return not Path(teacher).expanduser().is_file()
