"""Variations, rewordings, the adversary's search and character edits, on real classifiers."""

import argparse
import json
from pathlib import Path

from benchmarks.classifiers.chances import chances
from benchmarks.classifiers.characters import characters, cleaning
from benchmarks.classifiers.evasions import spam, toxic
from benchmarks.classifiers.readings import UNREAD
from benchmarks.classifiers.rewordings import ranking, rewordings
from benchmarks.classifiers.timing import timing
from benchmarks.classifiers.variations import variations
from benchmarks.common import add_parts, print_table
from benchmarks.guided.peer import add_peer_arguments

TABLES = {
    table.__name__: table
    for table in (
        variations,
        chances,
        rewordings,
        ranking,
        toxic,
        spam,
        characters,
        cleaning,
        timing,
    )
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, TABLES)
    add_peer_arguments(parser)
    parser.add_argument("--langtest", type=Path, metavar="PYTHON", help="time LangTest with this")
    parser.add_argument("--comments", type=Path, metavar="FILE", help="the texts for `toxic`")
    parser.add_argument("--sizes", type=int, nargs="+", default=(20, 5000), help="rows to time")
    parser.add_argument("--fresh", action="store_true", help="run lexaudit's side again")
    parser.add_argument("--unread", type=Path, metavar="FILE", help="list flips with no verdict")


def run(options: argparse.Namespace) -> None:
    for name in options.parts:
        print(f"\n## {name}\n")
        print_table(TABLES[name](options))
    if options.unread:
        lines = {one.key: json.dumps({"key": one.key, **one._asdict()}) + "\n" for one in UNREAD}
        options.unread.write_text("".join(lines[key] for key in sorted(lines)))
