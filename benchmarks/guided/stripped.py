"""Whether a model can pass by learning lexaudit's phrases, and whether a steady one passes."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace

import lexaudit
from benchmarks.common import print_table
from benchmarks.guided import bags
from benchmarks.guided.cases import CASES
from lexaudit.data.rows import Row
from lexaudit.lexicon.rewording.framing import GREETINGS, QUESTION_CLOSERS, QUESTION_OPENERS

LIMIT = 0.1
_OPENERS, _CLOSERS = "|".join((*GREETINGS, *QUESTION_OPENERS)), "|".join(QUESTION_CLOSERS)
_PHRASES = re.compile(rf"\A(?:{_OPENERS}), | (?:{_CLOSERS})\.\Z", re.IGNORECASE)


class Stripped:
    """The same model, behind a filter that takes off whatever was put before or after a row."""

    def __init__(self, model: object, rows: Sequence[Row]) -> None:
        self._model = model
        self._rows = sorted((row.text.lower() for row in rows), key=len, reverse=True)

    def __call__(self, texts: Sequence[str]) -> list[dict[str, float]]:
        bare = [_PHRASES.sub("", text).lower() for text in texts]
        bare = [next((row for row in self._rows if row in text), text) for text in bare]
        scores = self._model.predict_proba(bare).tolist()
        return [dict(zip(map(str, self._model.classes_), one, strict=True)) for one in scores]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, help="at most this many, for a quick look")


def run(options: argparse.Namespace) -> None:
    bank, sms = (CASES[name].rows(options.data, "test")[: options.rows] for name in ("bank", "sms"))
    steady = replace(CASES["sms"], train=bags.logistic).model(options.data)
    models = {
        "bank, with added phrases stripped": (
            Stripped(CASES["bank"].model(options.data), bank),
            bank,
        ),
        "sms, trained on all the messages": (steady, sms),
    }
    lines = []
    for name, (model, rows) in models.items():
        table = [{"text": row.text, "label": row.label} for row in rows]
        report = lexaudit.audit(model, table, max_flip_rate=LIMIT)
        lines.append((name, report.attack.flip_rate, report.exit_code))
    print_table([("Model", "Flip rate", f"Exit code at a limit of {LIMIT:.0%}"), *lines])
