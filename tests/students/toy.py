"""A small world of reviews, with word vectors in which synonyms lie close together."""

import json

import numpy as np

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
ADJECTIVES = {
    "positive": ["good", "great", "wonderful", "excellent"],
    "negative": ["bad", "awful", "terrible", "poor"],
    "neutral": ["long", "new", "short", "recent"],
}
NOUNS = [("film", "movie"), ("plot", "story"), ("cast", "crew"), ("music", "score")]


def write_vectors(path):
    random = np.random.default_rng(0)
    groups = [*ADJECTIVES.values(), *NOUNS, *([word] for word in ("the", "was", "and", "."))]
    with path.open("w") as file:
        for group in groups:
            centre = random.normal(size=16)
            for word in group:
                print(word, *(centre + 0.3 * random.normal(size=16)).round(4), file=file)
    return path


def reviews(count, labels=("positive", "negative"), seed=0):
    random = np.random.default_rng(seed)
    rows = []
    for number in range(count):
        label = labels[number % len(labels)]
        nouns = [random.choice(NOUNS[at]) for at in random.permutation(len(NOUNS))[:2]]
        sentences = [f"The {noun} was {random.choice(ADJECTIVES[label])}." for noun in nouns]
        rows.append({"text": " ".join(sentences), "label": label})
    return rows


def biased_reviews(count):
    """Only the adjective decides the label, but each class keeps to its own half of the nouns."""
    random = np.random.default_rng(0)
    rows = []
    for number in range(count):
        label = ("positive", "negative")[number % 2]
        nouns = [NOUNS[at][number % 2] for at in random.integers(len(NOUNS), size=6)]
        text = f"The {' and '.join(nouns)} was {random.choice(ADJECTIVES[label])}."
        rows.append({"text": text, "label": label})
    return rows


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
