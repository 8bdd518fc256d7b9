"""Blind, model-labelled verdicts on flips, each under a hash of its two texts."""

import json
import lzma
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import text_key
from lexaudit.core.rates import Rate

VERDICTS = Path(__file__).with_name("verdicts.json.xz")
"""Each reader's `real`, `awkward` (understood, but nobody would write it) or `changed`."""


class Pair(NamedTuple):
    text: str
    edited: str
    label: str

    @property
    def key(self) -> str:
        return text_key(f"{self.text}\n{self.edited}")

    @property
    def verdicts(self) -> list[str]:
        return _stored().get(self.key, [])

    @property
    def is_real(self) -> bool:
        """Every reader must agree, here and below. An unread pair is not real."""
        return set(self.verdicts) == {"real"}

    @property
    def keeps_label(self) -> bool:
        return bool(self.verdicts) and "changed" not in self.verdicts


UNREAD: list[Pair] = []
"""The pairs that this run's tables wanted a verdict on, and found none."""


def read(pairs: Iterable[Pair], most: int | None = None) -> list[Pair]:
    """Those with a verdict, of a sample that is drawn by their hashes."""
    sample = sorted(set(pairs), key=lambda pair: pair.key)[:most]
    UNREAD.extend(pair for pair in sample if not pair.verdicts)
    return [pair for pair in sample if pair.verdicts]


def share(count: int, total: int) -> str:
    rate = Rate.of(count, total)
    return (
        f"{count} of {total}, {rate.value:.0%} ({rate.low:.0%} to {rate.high:.0%})"
        if total
        else "-"
    )


@cache
def _stored() -> dict[str, list[str]]:
    return json.loads(lzma.decompress(VERDICTS.read_bytes())) if VERDICTS.exists() else {}
