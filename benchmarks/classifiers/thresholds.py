"""A prompted model, and the time that thresholds and prompts add."""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import lexaudit
from benchmarks.classifiers import stand_ins
from benchmarks.common import add_parts, prepared, print_table, python_cost
from lexaudit.attack.probes.window import LONG_ROW
from lexaudit.core.rates import Rate
from lexaudit.data.read import read_rows
from lexaudit.data.rows import Row
from lexaudit.lexicon.sentences import count_words

PROMPT = Path(__file__).with_name("sentiment_prompt.json")

Table = Iterator[Sequence[object]]


def _reviews(options: argparse.Namespace, part: str) -> list[Row]:
    return read_rows(prepared(options.data, f"data/sst2/{part}.jsonl.gz"))


def _share(rate: Rate | None) -> str:
    return f"{rate.count} of {rate.total}" if rate else "-"


def chat(options: argparse.Namespace) -> Table:
    """Short reviews, so that no request goes on finding how much the model reads."""
    rows = [row for row in _reviews(options, "test") if count_words(row.text) < LONG_ROW // 2]
    yield "Temperature", "Right", "Noise", "Flipped", "Did not repeat", "Requests", "Tokens"
    for temperature in (0.0, 1.0) if options.chat_url else ():
        report = lexaudit.attack(
            options.chat_url,
            [(row.text, row.label) for row in rows[: options.rows]],
            prompt=PROMPT,
            model_name=options.model_name,
            labels="negative,positive",
            temperature=temperature,
            max_tokens=8,
            method="characters",
            budget=5,
            concurrency=1,
        )
        attack = report.attack
        assert attack
        yield (
            f"{temperature:g}",
            *map(_share, (attack.clean_accuracy, attack.noise, attack.flip_rate)),
            sum(row.cause == "noise" for row in report.examples),
            report.queries.total,
            f"{report.queries.input_tokens + report.queries.output_tokens:,}",
        )


def timing(options: argparse.Namespace) -> Table:
    """`characters` needs no helper model, so nearly all that is timed is the path itself."""
    texts = [row.text for row in _reviews(options, "train")]
    yield "Model", "Rows", "Queries", "Command line, CPU s", "Python, CPU s"
    with TemporaryDirectory() as folder, stand_ins.chat_endpoint() as url:
        models = {
            "Two classes": (f"{stand_ins.__file__}:classes", {}),
            "Six flags": (f"{stand_ins.__file__}:flags", {"flag_at": 0.5}),
            "Chat": (url, {"prompt": str(PROMPT), "labels": "negative,positive"}),
        }
        for rows in options.sizes:
            data = Path(folder, f"{rows}.jsonl")
            data.write_text("".join(json.dumps({"text": one}) + "\n" for one in texts[:rows]))
            for name, (model, own) in models.items():
                given = {"data": str(data), "method": "characters", "budget": 5, **own}
                out = Path(folder, f"{name}-{rows}")
                flags = [f"--{key.replace('_', '-')}={value}" for key, value in given.items()]
                command = python_cost("-m", "lexaudit", "attack", model, *flags, f"--out={out}")
                call = python_cost("-c", f"import lexaudit; lexaudit.attack({model!r}, **{given})")
                queries = lexaudit.read_report(out).queries.total
                yield name, f"{rows:,}", f"{queries:,}", f"{command:.1f}", f"{call:.1f}"


PARTS = {"chat": chat, "timing": timing}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, PARTS)
    parser.add_argument("--rows", type=int, default=24, help="for chat (default: %(default)s)")
    parser.add_argument("--sizes", type=int, nargs="+", default=(20, 2000), help="rows to time")
    parser.add_argument("--chat-url", help="a /chat/completions URL; without one, chat is empty")
    parser.add_argument("--model-name")


def run(options: argparse.Namespace) -> None:
    for part in options.parts:
        print_table(PARTS[part](options))
        print()
