"""Character edits and paraphrases against spam, topic and toxicity models."""

import argparse

from benchmarks.classifiers.characters import cleaning, searches
from benchmarks.classifiers.paraphrases import paraphrases
from benchmarks.classifiers.timing import timing
from benchmarks.classifiers.victims import NAMES, Target
from benchmarks.common import add_parts, print_table
from benchmarks.guided.peer import add_peer_arguments

TABLES = {table.__name__: table for table in (searches, cleaning, paraphrases, timing)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, TABLES)
    add_peer_arguments(parser)
    parser.add_argument("--only", action="append", choices=NAMES, help="this model; repeats")
    parser.add_argument("--llm", metavar="URL", help="the chat endpoint for `paraphrases`")
    parser.add_argument("--llm-model", metavar="NAME")
    parser.add_argument("--fresh", action="store_true", help="run lexaudit's side again")


def run(options: argparse.Namespace) -> None:
    targets = [Target(name, options.data, options.fresh) for name in options.only or NAMES]
    for name in options.parts:
        print(f"\n## {name}\n")
        print_table(TABLES[name](targets, options))
