"""Attacks on transfer-learned students: the experiments of Pal and Tople 2020."""

import argparse
import shutil

from benchmarks.common import add_parts
from benchmarks.transfer import designs, readings, sentences, summary, words
from benchmarks.transfer.lab import Lab
from lexaudit.core.output import cache_folder

SECTIONS = {
    "speed": words.speed,
    "summary": summary.summary,
    "students": words.accuracies,
    "readings": readings.readings,
    "designs": designs.designs,
    "both-ways": words.both_ways,
    "sweeps": words.sweeps,
    "queries": words.queries,
    "agreement": words.agreement,
    "other-news": words.why_fake_news_differs,
    "newsgroups": words.newsgroups,
    "reuters": words.latched_on,
    "length": sentences.length,
    "sentence": sentences.sentence,
    "defences": sentences.defences,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, SECTIONS)
    parser.add_argument("--fresh", action="store_true", help="attack again; keep the students")


def run(options: argparse.Namespace) -> None:
    if options.fresh:
        shutil.rmtree(cache_folder("benchmarks", "transfer"))
    for name in options.parts:
        section = SECTIONS[name]
        print(f"## {section.__doc__}", *section(Lab(options.data)), "", sep="\n\n", flush=True)
