"""Whether the flips of each built-in variation keep their label, on four kinds of text."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, zip_longest

from benchmarks.classifiers import victims
from benchmarks.classifiers.readings import Pair, read, share
from benchmarks.classifiers.runs import kept_run, pair_of
from lexaudit.core.edits import apply_edits
from lexaudit.lexicon.text_kinds import kind_of_text
from lexaudit.lexicon.variations import VARIATIONS

SETS = {
    "requests": ("banking77", "snips"),
    "reviews": ("sst2",),
    "comments": ("forum", "sms"),
    "news": ("headlines",),
}
_TRAINING_ROWS, _ROWS = 1500, 1000
_RARE = ("first-name", "regional-spelling")
"""Few rows suit them, so they get the rest of the rows that the model never saw too."""
_READ = 20
# These leave every word as it is.
_READ_OF_SOME = dict.fromkeys(("lower-case", "upper-case", "phone-quotes", "white-space"), 8)


def flips(options: argparse.Namespace, part: str = "test") -> dict[str, dict[str, list[Pair]]]:
    """By variation and kind of text. The `train` part is training rows that the model never saw."""
    found: dict[str, dict[str, list[Pair]]] = {name: defaultdict(list) for name in VARIATIONS}
    for kind, name in ((kind, name) for kind, names in SETS.items() for name in names):
        training = victims.rows(name, "train", options.data)
        model = partial(victims.trained, "cased letters", training[:_TRAINING_ROWS])
        unseen = training[_TRAINING_ROWS:]
        runs = {"train": (unseen[: _ROWS // 4], ())}
        if part == "test":
            rest = unseen[_ROWS // 4 :]
            suited = [r for r in rest if any(VARIATIONS[v].edits(r.text, "chat") for v in _RARE)]
            test = victims.rows(name, "test", options.data)[:_ROWS]
            runs = {"test": (test, ()), "rare": (suited, _RARE)}
        for run, (rows, only) in runs.items():
            own = {"method": "variations", "variation": only}
            key = f"variations-{name}-{run}"
            for row in kept_run(key, options, model, rows, **own).examples if rows else ():
                for flip in row.flips:
                    found[flip.edits[0].kind.partition(":")[2]][kind].append(pair_of(row, flip))
    return found


def spread(by_kind: dict[str, list[Pair]], count: int) -> list[tuple[str, Pair]]:
    """As many from each kind of text as it can give."""
    piles = (
        [(kind, pair) for pair in sorted(pairs, key=lambda pair: pair.key)]
        for kind, pairs in by_kind.items()
    )
    return list(islice(filter(None, chain.from_iterable(zip_longest(*piles))), count))


def variations(options: argparse.Namespace) -> Iterator[Sequence[object]]:
    yield "Variation", "Flips", "Keep their label", "And read naturally"
    of_kind = defaultdict(list)
    for name, by_kind in flips(options).items():
        if not by_kind:
            pairs = read(_edits(name, options), _READ)
            yield f"`{name}`, edits that flipped nothing", 0, *_shares(pairs)
            continue
        sample = spread(by_kind, _READ_OF_SOME.get(name, _READ))
        for kind, pair in sample:
            of_kind[kind] += [pair] * bool(pair.verdicts)
        yield (
            f"`{name}`",
            f"{sum(map(len, by_kind.values())):,}",
            *_shares(read(p for _, p in sample)),
        )
    for kind, pairs in (*of_kind.items(), ("texts", [*chain(*of_kind.values())])):
        yield f"All, on {kind}", "", *_shares(pairs)


def _edits(name: str, options: argparse.Namespace) -> Iterator[Pair]:
    for data_set in chain(*SETS.values()):
        rows = victims.rows(data_set, "test", options.data)
        kind = kind_of_text([row.text for row in rows])
        for row in rows:
            if edits := VARIATIONS[name].edits(row.text, kind):
                yield Pair(row.text, apply_edits(row.text, edits), str(row.label))


def _shares(pairs: Sequence[Pair]) -> tuple[str, str]:
    kept, real = sum(one.keeps_label for one in pairs), sum(one.is_real for one in pairs)
    return share(kept, len(pairs)), f"{real} of {len(pairs)}"
