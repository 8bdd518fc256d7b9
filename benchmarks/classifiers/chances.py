"""How readers judge each kind of edit on training rows, which no other table reports on.

The rating's built-in chance of each variation and each kind of character edit rests on this.
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks.classifiers import victims
from benchmarks.classifiers.readings import Pair, read
from benchmarks.classifiers.runs import kept_run, pair_of
from benchmarks.classifiers.variations import flips, spread
from lexaudit.attack.methods.options import CHARACTER_KINDS
from lexaudit.lexicon.characters.disguises import SEEN_KINDS

_READ, _ROWS, _TRAINING_ROWS = 6, 40, 1500
# The others cannot be seen, so there is nothing to read.
_KINDS = [kind for kind in CHARACTER_KINDS if kind in SEEN_KINDS | {"look-alike"}]


def chances(options: argparse.Namespace) -> Iterator[Sequence[object]]:
    yield "Kind of edit", "Read", "Real", "Understood"
    for name, by_kind in flips(options, "train").items():
        yield _row(f"variation:{name}", [pair for _, pair in spread(by_kind, _READ)])
    for kind in (*_KINDS, "padding"):
        by_set = {name: _flips(kind, name, options) for name in ("sst2", "banking77", "sms")}
        yield _row(kind, [pair for _, pair in spread(by_set, _READ)])


def _flips(kind: str, name: str, options: argparse.Namespace) -> list[Pair]:
    training = victims.rows(name, "train", options.data)
    model = partial(victims.trained, "words", training[:_TRAINING_ROWS])
    rows = [row for row in training[_TRAINING_ROWS:] if row.label != "ham"][:_ROWS]
    own = {"method": "characters", "character_kind": kind}
    if kind == "padding":
        own = {"method": "evasion", "protect": r"\w+"}
    report = kept_run(f"chances-{name}-{kind}", options, model, rows, **own)
    return [pair_of(row, row) for row in report.examples if row.outcome == "flipped"]


def _row(name: str, pairs: Sequence[Pair]) -> Sequence[object]:
    found = read(pairs)
    real, understood = (sum(one.is_real for one in found), sum(one.keeps_label for one in found))
    return f"`{name}`", len(found), real, understood
