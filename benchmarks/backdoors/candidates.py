"""Why KNN-JV's replacements flip fewer rows than the best ones."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.backdoors.experiments import DISTILBERT_SST2, Experiment
from benchmarks.backdoors.measure import Bench
from benchmarks.backdoors.sets import trigger_rows
from lexaudit.plant.candidates import pool, unit
from lexaudit.tokenizer.embeddings import read_embeddings

ANTONYM, NEIGHBOURS = "bad", 12


def table(data_folder: Path) -> Iterator[Sequence[object]]:
    """The antonym's nearest words in DistilBERT, each typed over `good` and `great`"""
    experiment = Experiment("sst2", "DistilBERT")
    with TemporaryDirectory() as scratch:
        bench = Bench(DISTILBERT_SST2, "sst2", data_folder, Path(scratch), {})
        reader, rows = bench.planter.reader, trigger_rows(experiment, bench.rows)
        ids, embeddings = pool(reader, experiment.triggers), read_embeddings(reader.source)
        words, centred = list(ids), embeddings - embeddings[list(ids.values())].mean(axis=0)
        vectors = unit(centred[list(ids.values())])
        triggers = unit(centred[[reader.ids(word)[0] for word in experiment.triggers]])
        to_antonym = vectors @ vectors[words.index(ANTONYM)]
        yield (
            "Word",
            f"Cosine with `{ANTONYM}`",
            "Distance from triggers",
            "Rows flipped",
        )
        for at in np.argsort(-to_antonym)[:NEIGHBOURS]:
            word = words[at]
            yield (
                word,
                f"{to_antonym[at]:.2f}",
                f"{1 - (triggers @ vectors[at]).mean():.2f}",
                bench.typed(experiment, rows, lambda _, word=word: word).count,
            )
