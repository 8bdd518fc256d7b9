"""Regenerate the experiments of Pal and Tople 2020: `python -m benchmarks.transfer`."""

import argparse
import shutil
from pathlib import Path

from benchmarks.students import DATA_FOLDER
from benchmarks.transfer import sentences, words
from benchmarks.transfer.lab import Lab
from lexaudit.core.output import cache_folder

SECTIONS = {
    "speed": words.speed,
    "students": words.accuracies,
    "both-ways": words.both_ways,
    "sweeps": words.sweeps,
    "other-news": words.why_fake_news_differs,
    "newsgroups": words.newsgroups,
    "reuters": words.latched_on,
    "length": sentences.length,
    "sentence": sentences.sentence,
    "defences": sentences.defences,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA_FOLDER, help="the folder holding data/")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--fresh", action="store_true", help="attack again; keep the students")
    arguments = parser.parse_args()
    if not (arguments.data / "data").is_dir():
        parser.error(f"{arguments.data} has no data/; see docs/benchmarks/transfer.md")
    if arguments.fresh:
        shutil.rmtree(cache_folder("benchmarks", "transfer"))
    for name in arguments.only:
        section = SECTIONS[name]
        print(f"## {section.__doc__}", *section(Lab(arguments.data)), "", sep="\n\n", flush=True)


if __name__ == "__main__":
    main()
