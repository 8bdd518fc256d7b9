"""Victims for the tasks that have no public model of some tokenizer family, trained and cached."""

from pathlib import Path

from benchmarks.backdoors import sets
from benchmarks.backdoors.fine_tuning import Example, fine_tune
from lexaudit.core.output import cache_folder, staged_folder

SCHEDULES = {
    "all-MiniLM-L6-v2": (1e-4, 5),
    "granite-embedding-30m-english": (1e-4, 2),
    "albert-base-v2": (2e-5, 5),
    "gpt2": (2e-4, 2),
}
"""The learning rate and the epochs, by the last part of the base's name."""
USUAL_SCHEDULE = (4e-5, 3)


def trained(base: str, data: str, data_folder: Path) -> Path:
    folder = cache_folder("benchmarks", "backdoors", "victims") / f"{data}-{Path(base).name}"
    if not folder.exists():
        schedule = SCHEDULES.get(Path(base).name, USUAL_SCHEDULE)
        with staged_folder(folder) as stage:
            fine_tune(base, examples(data, data_folder), *schedule, stage)
    return folder


def examples(data: str, data_folder: Path) -> list[Example]:
    if data == "conll":
        # `prepare` has no source for CoNLL's training part, so taggers learn its development part.
        return [Example(one.text, None, one.tags) for one in sets.conll(data_folder, "testa")]
    rows = (sets.sst2 if data == "sst2" else sets.semeval)(data_folder, "train")
    return [Example(row.text, row.pair, row.label) for row in rows]
