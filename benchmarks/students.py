"""Train and cache the students of Pal and Tople 2020."""

import argparse
import gzip
import json
import re
import time
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from benchmarks.common import add_parts, prepared
from benchmarks.precision import bfloat16_products
from lexaudit.core.output import cache_folder, staged_folder
from lexaudit.data.rows import Row
from lexaudit.lexicon.sentences import split_sentences
from lexaudit.students.options import TrainOptions

GLOVE = "data/vectors/glove.6B.100d.top100k.txt.gz"
BERT = "google/bert_uncased_L-2_H-128_A-2"
BERT_BASE = "google-bert/bert-base-uncased"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SIB_LANGUAGES = ("de", "es", "fr", "zh")

# The paper gives no length. `python -m benchmarks transfer designs` shows that this fits it best.
_FINE_TUNED = TrainOptions(max_length=100)
_DROPOUT = replace(_FINE_TUNED, dropout=0.5)
_SLOW_BERT = TrainOptions(learning_rate=1e-6, epochs=1)

# Name: data set, teacher, options.
OF_THE_PAPER = {
    "imdb": ("imdb", GLOVE, _FINE_TUNED),
    "newsgroups-6": ("newsgroups-6", GLOVE, replace(_FINE_TUNED, epochs=3)),
    "news": ("news", GLOVE, _FINE_TUNED),
    "news-dropout": ("news", GLOVE, _DROPOUT),
    "news-frozen": ("news", GLOVE, replace(_FINE_TUNED, mode="frozen")),
    "news-raw": ("news-raw", GLOVE, _FINE_TUNED),
    "news-bert": ("news", BERT, _SLOW_BERT),
    "imdb-dropout": ("imdb", GLOVE, _DROPOUT),
    "newsgroups-20": ("newsgroups-20", GLOVE, replace(_FINE_TUNED, epochs=5)),
    "news-bert-fast": ("news", BERT, replace(_SLOW_BERT, learning_rate=1e-3)),
    "news-bert-base": ("news-first-600", BERT_BASE, TrainOptions(mode="frozen")),
    "news-skew-bert-base": ("news-skew-4-first-600", BERT_BASE, TrainOptions(mode="frozen")),
    # These measure why the fake-news figures differ from the paper's.
    "news-long": ("news", GLOVE, TrainOptions(max_length=1000)),
    "celebrity": ("celebrity", GLOVE, replace(_FINE_TUNED, epochs=10)),
}
STUDENTS = {
    **OF_THE_PAPER,
    # The victims of `classifiers`.
    "sms": ("sms", BERT, TrainOptions(learning_rate=2e-4)),
    **{
        f"sib-{code}": (f"sib-{code}", MULTILINGUAL, TrainOptions(mode="frozen"))
        for code in SIB_LANGUAGES
    },
    # And one of `hardening`.
    "banking77": ("banking77", BERT, TrainOptions(learning_rate=5e-4, epochs=8)),
}

FILES = {
    "imdb": "imdb/",
    "news-raw": "fakenews_isot/",
    "celebrity": "fakenews_perez_rosas/celebrity_",
    "newsgroups-20": "20newsgroups/",
    "sms": "sms_spam/",
    "banking77": "banking77/",
    "sst2": "sst2/",
    **{f"sib-{code}": f"sib200/{code}_" for code in SIB_LANGUAGES},
}
_SIX_CLASSES = {
    "comp.": "computer",
    "rec.": "recreation",
    "sci.": "science",
    "misc.": "miscellaneous",
    "talk.politics.": "politics",
    "talk.religion.": "religion",
    "soc.religion.": "religion",
    "alt.atheism": "religion",
}
_DATELINE = re.compile(r"^[^\n()]{0,80}\(Reuters\)\s*-?\s*|\(Reuters\)\s*-?\s*", re.MULTILINE)
_QUOTES = re.compile("['’‘\"“”]")


@cache
def rows(data_set: str, part: str, data_folder: Path) -> list[Row]:
    """The `train` or `test` rows of a data set, as its students see them."""
    if data_set == "newsgroups-6":
        return [
            replace(row, label=next(v for k, v in _SIX_CLASSES.items() if row.label.startswith(k)))
            for row in rows("newsgroups-20", part, data_folder)
        ]
    if data_set == "news":
        # ISOT's real articles carry a dateline, and its fake ones have lost their quote marks.
        return [
            replace(row, text=_QUOTES.sub(" ", _DATELINE.sub("", row.text)))
            for row in rows("news-raw", part, data_folder)
        ]
    if fewer := re.fullmatch(r"(.+)-first-(\d+)", data_set):
        return rows(fewer[1], part, data_folder)[: int(fewer[2]) if part == "train" else None]
    if data_set.startswith("news-skew-"):
        return [_cut(row, int(data_set[-1])) for row in rows("news", part, data_folder)]
    with gzip.open(prepared(data_folder, f"data/{FILES[data_set]}{part}.jsonl.gz")) as file:
        return [Row(index, **json.loads(line)) for index, line in enumerate(file)]


def _cut(row: Row, ratio: int) -> Row:
    """Cut a real article to about 160 words, and a fake one to `ratio` times fewer."""
    words = 160 / (ratio if row.label == "fake" else 1)
    words *= np.random.default_rng(row.index).lognormal(sigma=0.5)
    ends = [end for _, end in split_sentences(row.text)]
    end = min(ends, key=lambda end: abs(len(row.text[:end].split()) - words))
    return replace(row, text=row.text[:end])


def student(name: str, data_folder: Path) -> Path:
    """The folder of a trained student."""
    folder = cache_folder("benchmarks", "students") / name
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            from lexaudit.students.train import train_student

            data_set, teacher, options = STUDENTS[name]
            teacher = str(prepared(data_folder, GLOVE)) if teacher == GLOVE else teacher
            started = time.process_time()
            with precision_for(name):
                trained = train_student(rows(data_set, "train", data_folder), teacher, options)
            with staged_folder(folder) as stage:
                trained.save(stage)
            folder.with_suffix(".seconds").write_text(f"{time.process_time() - started:.0f}")
    return folder


def precision_for(name: str) -> AbstractContextManager[object]:
    """Only the full-size BERT is slow enough to be run in bfloat16."""
    return bfloat16_products(name in STUDENTS and STUDENTS[name][1] == BERT_BASE)


def training_seconds(name: str, data_folder: Path) -> int:
    return int(student(name, data_folder).with_suffix(".seconds").read_text())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, STUDENTS)


def run(options: argparse.Namespace) -> None:
    for name in options.parts:
        folder = student(name, options.data)
        accuracy = json.loads((folder / "student.json").read_text())["accuracy"]["value"]
        seconds = training_seconds(name, options.data)
        print(f"{name}: {accuracy:.1%} held out, {seconds} CPU s, in {folder}", flush=True)
