"""Drop-in substitutes for words and phrases, by sense.

A language model wrote them, for English's commonest words and those of the benchmarks' training
sets. No entry holds a negation. A line of the text files is one sense:

    head|part|share|substitutes
    pick|vt|5|choose!, select!, opt for, go for?, plump for, settle on, single out?

- `head` is a dictionary form in lower case, of up to six words. It is inflected when it is used.
- `part` is `adj`, `adv`, `n`, `x` (any other), or a verb: `vt` takes an object, `vi` none, and `vc`
  a clause.
- `share` is how many of ten uses of the head, in this part of speech, have this sense.
- `substitutes` come best first. `word!` is the plain drop-in, `word?` fits fewer sentences, and
  `>phrase` only after a linking verb. None marks a set phrase, whose words then rate lower.

After a change, fit the rating again: `python -m scripts.fit_rating --help` says how.
"""

from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

LONGEST_HEAD = 6


class Entry(NamedTuple):
    text: str
    safe: bool
    """Works in nine of ten sentences with the sense; the others work in about seven."""
    after_verb_only: bool
    """`short on wit` can follow `is`, but cannot stand before a noun."""
    drop_in: bool
    """The plain word that a reader would name, which fits whenever the sense is meant."""


class Sense(NamedTuple):
    part: str
    share: float
    """Of the head's uses in this part of speech, those that have this sense."""
    entries: tuple[Entry, ...]
    """Best first. Empty for a set phrase that has no substitute."""


@cache
def _lines() -> dict[str, list[str]]:
    lines = defaultdict(list)
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".txt"):
            for line in file.read_text(encoding="utf-8").splitlines():
                head, _, rest = line.partition("|")
                lines[head].append(rest)
    return dict(lines)


def heads() -> list[str]:
    return list(_lines())


def knows(head: str) -> bool:
    return head in _lines()


@lru_cache(maxsize=20_000)
def senses(head: str) -> tuple[Sense, ...]:
    fields = (line.split("|") for line in _lines().get(head, ()))
    return tuple(
        Sense(part, int(tenths) / 10, tuple(_entry(one) for one in listed.split(", ") if one))
        for part, tenths, listed in fields
    )


def _entry(marked: str) -> Entry:
    first, last = marked[0], marked[-1]
    return Entry(marked.strip(">?!"), last != "?", first == ">", last == "!")
