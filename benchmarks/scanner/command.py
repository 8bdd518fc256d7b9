"""What the scanner finds, what it passes, and how fast."""

import argparse

from benchmarks.common import add_parts, print_table
from benchmarks.scanner import clean, peer, plants, speed, swaps, templates, verifying

SECTIONS = {
    "swaps": swaps.swaps,
    "kinds": swaps.kinds,
    "plants": plants.plants,
    "clean": clean.clean,
    "speed": speed.speed,
    "scaling": speed.scaling,
    "registry": speed.registry,
    "templates": templates.templates,
    "verifying": verifying.verifying,
    "peer": peer.peer,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, SECTIONS)
    parser.add_argument("--modelaudit", help="The modelaudit program, from a venv of its own.")
    parser.add_argument("--c4nary", help="The c4nary program, from a venv of its own.")
    parser.add_argument("--only", default="", help="Only the models whose id holds this text.")


def run(options: argparse.Namespace) -> None:
    for name in options.parts:
        print(f"\n## {name}\n")
        print_table(SECTIONS[name](options))
