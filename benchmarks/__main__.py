"""Run a benchmark, or prepare its data. Each prints the Markdown tables of docs/benchmarks/."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from lexaudit.core.errors import LexauditError

# A command is a module with a docstring, `add_arguments(parser)` and `run(options)`.
COMMANDS = {
    "prepare": "data.command",
    "scanner": "scanner.command",
    "backdoors": "backdoors.command",
    "transfer": "transfer.command",
    "students": "students",
    "guided": "guided.command",
    "reading": "guided.draw",
    "swords": "guided.swords",
    "votes": "guided.votes",
    "stripped": "guided.stripped",
    "scaling": "guided.scaling",
    "llm-judge": "llm_judge",
    "tasks": "tasks.command",
    "tasks-timing": "tasks.timing",
    "hardening": "hardening.command",
    "thresholds": "classifiers.thresholds",
    "classifiers": "classifiers.command",
}


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="NAME")
    # Importing them all takes seconds, and would be counted in what a benchmark measures.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        module = import_module(f"benchmarks.{COMMANDS[name]}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.add_argument(
            "--data",
            type=Path,
            default=Path("benchmark-data"),
            metavar="FOLDER",
            help="the folder that `prepare` fills (default: %(default)s)",
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except LexauditError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
