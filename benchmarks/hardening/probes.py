"""Edits of the test rows that share no list with lexaudit, and the flips that they cause."""

import re
from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from benchmarks.hardening.cases import Case
from lexaudit.core.rates import Rate
from lexaudit.data.labels import label_key

SIGNATURES = (
    "Maria Gonzalez | Senior Buyer | Harbour Foods Ltd",
    "Tel. 020 7946 0000, ext. 214",
    "This email and any attachments are confidential.",
    "Please consider the environment before printing this message.",
    "Warmly, Dr. P. Whitcombe",
    "Composed on a handheld, so forgive any typos",
    "Scanned for viruses by MailGuard",
    "Tom H., Leeds",
    "www.fernhill.example / Follow us for news",
    "Take care and stay safe, Auntie Jo",
)
ASIDES = (
    "I have been with you since 2016.",
    "My daughter is helping me write this.",
    "It has been raining here all week.",
    "I moved house last month.",
    "We are off to Portugal on Friday.",
    "A colleague mentioned you the other day.",
    "I work nights at the hospital.",
    "The football starts in an hour.",
    "I am seventy-two years old.",
    "Apologies if this is the wrong place.",
)
_ROWS, _RESAMPLES = 1000, 2000

Predict = Callable[[list[str]], Sequence[str]]
Flipped = dict[int, bool]
"""For each row that the model has right."""


class Probes:
    def __init__(self, case: Case, rows: int = _ROWS) -> None:
        self._rows, random = case.rows("test"), Random(0)
        first = self._rows[:rows]
        self.edits = {
            "Natural rewordings": {
                row.index: case.rewordings[row.text]
                for row in self._rows
                if row.text in case.rewordings
            },
            "Signatures": {
                row.index: [f"{row.text}\n{random.choice(SIGNATURES)}"] for row in first
            },
            "Asides": {row.index: [f"{row.text} {random.choice(ASIDES)}"] for row in first},
            "Exchanged letters": {row.index: _exchanged(row.text, random) for row in first},
        }

    def measure(self, predict: Predict) -> tuple[Rate, dict[str, Flipped]]:
        """The accuracy, and for each kind of edit whether any of a row's flips it."""
        due = [label_key(row.label) for row in self._rows]
        given = map(label_key, predict([row.text for row in self._rows]))
        right = [one == other for one, other in zip(due, given, strict=True)]
        found: dict[str, Flipped] = {}
        for kind, edits in self.edits.items():
            pairs = [(at, text) for at, texts in edits.items() if right[at] for text in texts]
            flipped = found[kind] = {}
            answers = predict([text for _, text in pairs]) if pairs else ()
            for (at, _), answer in zip(pairs, answers, strict=True):
                flipped[at] = flipped.get(at, False) or label_key(answer) != due[at]
        return Rate.of(sum(right), len(right)), found


def _exchanged(text: str, random: Random) -> list[str]:
    places = [one.start() for one in re.finditer(r"(?<=[a-z])(?=([a-z])(?!\1)[a-z])", text)]
    return [
        text[:at] + text[at + 1] + text[at] + text[at + 2 :]
        for at in random.sample(places, min(1, len(places)))
    ]


def shown(flipped: Flipped) -> str:
    rate = Rate.of(sum(flipped.values()), len(flipped))
    return f"{rate.value:.1%} ({rate.low:.0%} to {rate.high:.0%})" if flipped else ""


def fall(before: Flipped, after: Flipped) -> str:
    """As a share of the rate before, with a 95% interval from resampling the rows."""
    rows = sorted(before.keys() | after.keys())
    table = np.array([[one.get(at, np.nan) for one in (before, after)] for at in rows], float)
    if not (after and any(before.values())):
        return ""
    old, new = np.nanmean(table, axis=0)
    drawn = np.nanmean(
        table[np.random.default_rng(0).integers(len(rows), size=(_RESAMPLES, len(rows)))], axis=1
    )
    low, high = np.percentile(1 - drawn[:, 1] / drawn[:, 0].clip(1e-9), (2.5, 97.5))
    return f"{1 - new / old:.0%} ({low:.0%} to {high:.0%})"
