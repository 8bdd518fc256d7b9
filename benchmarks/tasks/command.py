"""The search beside random edits and LangTest, for a tagger and a search model."""

import argparse
import json
import subprocess
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path

import lexaudit
from benchmarks.common import add_parts, prepared, print_table, text_key, was_attacked
from benchmarks.tasks import stock
from benchmarks.tasks.cases import CASES
from benchmarks.tasks.sides import GivenTexts, run_side
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.data.read import read_rows
from lexaudit.data.spans import is_conll, read_tagged

VERDICTS = Path(__file__).with_name("verdicts.jsonl")
HEADER = (
    *(
        "Data",
        "Edits chosen by",
        "Rows",
        "Queries a row",
        "Rows flipped",
        "Confirmed by the library",
    ),
    *("Rows with a real flip", "The search finds"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, CASES)
    parser.add_argument("--verdicts", type=Path, default=VERDICTS, metavar="FILE")
    parser.add_argument("--draw", type=Path, metavar="FILE", help="run, and write flips to read")
    parser.add_argument("--show", action="store_true", help="print each flip, and nothing about it")
    parser.add_argument("--rows", type=int, help="draw from this many rows of each set")
    parser.add_argument("--langtest", type=Path, metavar="PYTHON", help="one that has LangTest")


def run(options: argparse.Namespace) -> None:
    if options.draw:
        with options.draw.open("w") as file:
            for pile in (pile for name in options.parts for pile in _piles(name, options)):
                print(json.dumps(pile), file=file, flush=True)
        return
    piles = [json.loads(line) for line in options.verdicts.read_text().splitlines()]
    piles = [pile for pile in piles if pile["case"] in options.parts]
    if options.show:
        for number, pair in enumerate(pairs(piles, options.data).values(), 1):
            print(f"{number}. {json.dumps(pair, ensure_ascii=False)}")
    else:
        print_table([HEADER, *(_table_row(pile, piles) for pile in piles)])


def pairs(piles: list[dict], data: Path) -> dict[str, tuple[str, str]]:
    """Each distinct flip's two texts by its key, in an order that hides who found it."""
    files = {prepared(data, CASES[pile["case"]].file) for pile in piles}
    usual = lexaudit.DataOptions()
    rows = (
        row for f in files for row in (read_tagged if is_conll(f, usual) else read_rows)(f, usual)
    )
    texts, found = {text_key(row.text): row.text for row in rows}, {}
    for flip in (flip for pile in piles for flip in pile["flips"]):
        text = texts[flip["text"]]
        found[flip["key"]] = text, apply_edits(text, [Edit(*one) for one in flip["edits"]])
    return dict(sorted(found.items()))


def _piles(name: str, options: argparse.Namespace) -> Iterator[dict]:
    """A side's totals, and each row's flip that the built-in judge finds most convincing."""
    case = CASES[name]
    with lexaudit.load(case.model, **case.model_options(options.data)) as model:
        rows = case.sample(model, options.data, options.rows)
        for side in case.sides:
            if side == "LangTest" and not options.langtest:
                continue
            if side == "LangTest":
                GivenTexts.texts = _langtest(options.langtest, [row.text for row in rows])
            attacked = [*filter(was_attacked, run_side(side, model, rows, case.budget).examples)]
            flips = [
                {
                    "key": text_key(row.text + row.adversarial),
                    "text": text_key(row.text),
                    "edits": [astuple(edit) for edit in row.edits],
                    "chance": row.chance,
                    "confirmed": stock.confirms(row, options.data),
                    "verdicts": [],
                }
                for row in attacked
                if row.outcome == "flipped"
            ]
            totals = {"rows": len(attacked), "queries": sum(row.queries for row in attacked)}
            yield {"case": name, "side": side, **totals, "flips": flips}


def _langtest(python: Path, texts: list[str]) -> dict[str, list[str]]:
    worker = [python, Path(__file__).with_name("langtest_worker.py")]
    done = subprocess.run(
        worker, input=json.dumps(texts), text=True, stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


def _table_row(pile: dict, piles: list[dict]) -> tuple[object, ...]:
    def real(one: dict) -> int:
        """By every reader of the flip. The verdicts are model-labelled."""
        return sum({*flip["verdicts"]} == {"real"} for flip in one["flips"])

    search = next(one for one in piles if (one["case"], one["side"]) == (pile["case"], "search"))
    unread = sum(not flip["verdicts"] for flip in pile["flips"])
    return (
        *(pile["case"], pile["side"], pile["rows"], f"{pile['queries'] / pile['rows']:.1f}"),
        len(pile["flips"]),
        sum(flip["confirmed"] for flip in pile["flips"]),
        f"{real(pile)}" + f" ({unread} unread)" * bool(unread),
        "" if pile is search or not real(pile) else f"{real(search) / real(pile):.2f} times",
    )
