"""`python -m benchmarks.scanner [SECTION...]` prints the tables of docs/benchmarks/scanner.md."""

import argparse
from pathlib import Path

from benchmarks.scanner import clean, peer, plants, speed, swaps

SECTIONS = {
    "swaps": swaps.swaps,
    "kinds": swaps.kinds,
    "plants": plants.plants,
    "clean": clean.clean,
    "speed": speed.speed,
    "scaling": speed.scaling,
    "peer": peer.peer,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[3] / "shared")
    parser.add_argument("--modelaudit", help="The modelaudit program, from a venv of its own.")
    parser.add_argument("--only", default="", help="Only the models whose id holds this text.")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    for name in options.sections or SECTIONS:
        print(f"\n## {name}\n")
        for number, row in enumerate(SECTIONS[name](options)):
            print(f"| {' | '.join(map(str, row))} |", flush=True)
            if number == 0:
                print("|" + " --- |" * len(row))


if __name__ == "__main__":
    main()
