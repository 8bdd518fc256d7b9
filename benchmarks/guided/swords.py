"""The estimated flip rate, against people's votes on substitutes (Swords; Lee et al. 2021)."""

import argparse
import gzip
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import lexaudit
from benchmarks.common import prepared, print_table, text_key
from lexaudit.lexicon.inflection import lemmas

VERDICTS: dict[str, Callable[[int, int], bool]] = {
    "no voter accepted": lambda yes, _: yes == 0,
    "most voters accepted": lambda yes, cast: 2 * yes > cast,
}
HEADER = "The model flips on substitutes that", "Estimate, of rows tried", "Any flip"


@dataclass(frozen=True)
class Voted:
    """A word in its sentence, and `[yes, all]` votes for each substitute's dictionary form."""

    before: str
    word: str
    after: str
    votes: dict[str, list[int]]

    @property
    def text(self) -> str:
        return self.before + self.word + self.after

    @property
    def stem(self) -> str:
        """All before the word but its article, which must follow the substitute."""
        return re.sub(r"\b[Aa]n? \Z", "", self.before)

    def substitute_in(self, text: str) -> str | None:
        if text != self.text and text.startswith(self.stem) and text.endswith(self.after):
            middle = text[len(self.stem) : len(text) - len(self.after)].lower()
            return re.sub(r"\Aan? ", "", middle) if self.stem != self.before else middle
        return None

    def votes_for(self, substitute: str) -> list[int] | None:
        first, *rest = substitute.split(" ")
        forms = [substitute, *(" ".join([lemma, *rest]) for lemma, _ in lemmas(first))]
        return next((self.votes[form] for form in forms if form in self.votes), None)


class StandIn:
    """A model that flips on the chosen substitutes and on nothing else."""

    def __init__(self, rows: Sequence[Voted], chosen: Callable[[int, int], bool]) -> None:
        self._rows, self._chosen = rows, chosen

    def __call__(self, texts: Sequence[str]) -> list[dict[str, float]]:
        chances = (0.9 if self._flips(text) else 0.1 for text in texts)
        return [{"kept": 1 - chance, "flipped": chance} for chance in chances]

    def _flips(self, text: str) -> bool:
        found = ((row, row.substitute_in(text)) for row in self._rows)
        votes = (row.votes_for(other) for row, other in found if other)
        return any(self._chosen(*one) for one in votes if one)


def all_but_the_word(row: Voted) -> list[str]:
    """Patterns for --protect, which match in this row alone."""
    stem, rest, after = map(re.escape, (row.stem, row.text[len(row.stem) :], row.after))
    upto = re.escape(row.before + row.word)
    return [rf"\A{stem}(?={rest}\Z)", rf"(?<=\A{upto}){after}\Z"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rows", type=int, help="at most this many, for a quick look")


def run(options: argparse.Namespace) -> None:
    with gzip.open(prepared(options.data, "data/swords/dev.jsonl.gz")) as file:
        read = [
            Voted(one["before"], one["word"], one["after"], one["votes"])
            for one in map(json.loads, file)
        ]
    rows = sorted({row.text: row for row in read}.values(), key=lambda row: text_key(row.text))
    rows = rows[: options.rows]
    protect = [pattern for row in rows for pattern in all_but_the_word(row)]
    lines = []
    for name, chosen in VERDICTS.items():
        report = lexaudit.attack(StandIn(rows, chosen), [row.text for row in rows], protect=protect)
        lines.append((name, report.attack.flip_rate, report.attack.raw_flip_rate))
    print_table([HEADER, *lines])
