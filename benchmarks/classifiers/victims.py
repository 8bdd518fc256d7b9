"""The models under attack that train in seconds, and the rows of each set."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline

from benchmarks import students
from benchmarks.common import prepared, text_key
from benchmarks.data.sets import NOISE_KINDS, SNIPS_INTENTS
from lexaudit.data.rows import Row
from lexaudit.lexicon.sentences import count_words

_LONGEST = 45
_LEAST_OVERLAP = 0.5


@cache
def rows(name: str, part: str, data: Path) -> list[Row]:
    """The `train` or `test` rows. Forum posts and news are cut to what a reader can compare."""
    if name == "snips":
        return sorted(_snips(part, data), key=lambda row: text_key(row.text))
    if name == "forum":
        posts = [
            replace(row, text=_own_words(row.text))
            for row in students.rows("newsgroups-6", part, data)
        ]
        return [row for row in posts if 8 <= count_words(row.text) <= _LONGEST]
    if name == "headlines":
        return [
            replace(row, text=row.text.partition("\n")[0])
            for row in students.rows("news-raw", part, data)
        ]
    return students.rows(name, part, data)


def _own_words(post: str) -> str:
    """Its first paragraph of plain sentences, which leaves out quotations and signatures."""
    paragraphs = (" ".join(one.split()) for one in re.split(r"\n\s*\n", post))
    return next((one for one in paragraphs if re.fullmatch(r"[A-Z][\w ,.'?!-]+[.?!]", one)), "")


def _snips(part: str, data: Path) -> Iterator[Row]:
    for intent in SNIPS_INTENTS:
        file = prepared(data, f"data/snips/{part.replace('test', 'validate')}_{intent}.json")
        for one in json.loads(file.read_text("utf-8", "replace"))[intent]:
            yield Row(0, " ".join("".join(piece["text"] for piece in one["data"]).split()), intent)


def noisy_snips(data: Path) -> dict[str, list[str]]:
    """Each test request's noisy forms. The source has no originals, so the closest is taken."""
    originals = [(row, set(row.text.lower().split())) for row in rows("snips", "test", data)]
    found: dict[str, list[str]] = {}
    for kind in NOISE_KINDS:
        with prepared(data, f"data/snips/noise-{kind}.tsv").open(encoding="utf-8") as file:
            for line in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                noisy = " ".join(line["utterance"].split())
                words = set(noisy.lower().split())
                overlap, text = max(
                    (len(words & own) / len(words | own), row.text)
                    for row, own in originals
                    if row.label == line["intent"]
                )
                if _LEAST_OVERLAP <= overlap < 1:
                    found.setdefault(text, []).append(noisy)
    return found


def _linear(*features: object) -> Pipeline:
    return make_pipeline(
        *features, SGDClassifier("log_loss", alpha=1e-5, max_iter=15, tol=None, random_state=0)
    )


MODELS: dict[str, Callable[[], Pipeline]] = {
    "words": lambda: make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)),
    "word pairs": lambda: _linear(TfidfVectorizer(ngram_range=(1, 2))),
    "no stop words": lambda: _linear(TfidfVectorizer(stop_words="english")),
    "cased tokens": lambda: _linear(TfidfVectorizer(lowercase=False, token_pattern=r"\S+")),
    "word stems": lambda: _linear(TfidfVectorizer(token_pattern=r"\b\w{1,4}")),
    "naive Bayes": lambda: make_pipeline(CountVectorizer(), MultinomialNB(alpha=0.3)),
    "letters": lambda: _linear(TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4))),
    "cased letters": lambda: _linear(TfidfVectorizer(analyzer=_runs_of_letters, sublinear_tf=True)),
}


def _runs_of_letters(text: str) -> list[str]:
    """As written, so that case, punctuation and white space all matter."""
    text = f"^{text}$"
    return [text[at : at + size] for size in (3, 4) for at in range(len(text) - size + 1)]


def trained(model: str, on: Sequence[Row]) -> Pipeline:
    return MODELS[model]().fit([row.text for row in on], [row.label for row in on])
