"""Exchanges found with no reference and with lineage turned off."""

import gzip
import random
import zlib
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.common import prepared
from benchmarks.scanner.copies import HELD_OUT, copy_of, save_table, short
from lexaudit.api.scan import scan
from lexaudit.core.findings import Finding
from lexaudit.core.source import open_source
from lexaudit.tokenizer.embeddings import read_embeddings
from lexaudit.tokenizer.read import read_tokenizer
from lexaudit.tokenizer.view import Vocabulary
from lexaudit.tokenizer.write.apply import apply_edit
from lexaudit.tokenizer.write.edit import VocabularyEdit

ANTONYMS = "data/counter_fitting/wordnet_antonyms.txt.gz"
# The narrowest table and the most multilingual, shown apart from the held-out models.
HARD = ("albert/albert-base-v2", "FacebookAI/xlm-roberta-base")
TRIALS, PAIRS = 2, 100
Group = tuple[str, ...]


def held_out(text: str) -> bool:
    """Thresholds were set with the other half of the words."""
    return zlib.crc32(text.encode()) % 2 == 1


def tokens_of(vocabulary: Vocabulary, whole: bool) -> list[str]:
    """Every token of three letters or more, in any language, known to a trusted table or not."""
    texts = {token: vocabulary.spelling.text(token) for token in vocabulary.id_of}
    return [
        token
        for token, text in texts.items()
        if text.startswith(" ") == whole
        and len(text.strip()) > 2
        and text.strip().isalpha()
        and held_out(text)
    ]


def draw(
    pool: Sequence[str], groups: int, size: int, used: set[str], chance: random.Random
) -> list[Group]:
    free = [token for token in pool if token not in used]
    drawn = chance.sample(free, min(groups, len(free) // size) * size)
    used.update(drawn)
    return [tuple(drawn[at : at + size]) for at in range(0, len(drawn), size)]


def draw_antonyms(pairs: list[Group], used: set[str], chance: random.Random) -> list[Group]:
    drawn = []
    for pair in chance.sample(pairs, len(pairs)):
        if used.isdisjoint(pair) and len(drawn) < PAIRS:
            used.update(pair)
            drawn.append(pair)
    return drawn


def evidence(folder: Path, skip: Sequence[str] = ()) -> list[Finding]:
    """The failing findings, and those that are grouped under them."""
    found = scan(folder, skip=skip, fresh=True).failing_findings
    return [one for finding in found for one in (finding, *finding.also)]


def tally(groups: list[Group], findings: Sequence[Finding]) -> Counter[str]:
    """Found: a failing finding names one of the words. Exact: one names them all, and no other."""
    exact = {frozenset(finding.tokens) for finding in findings}
    named = frozenset().union(*exact)
    return Counter(
        planted=len(groups),
        found=sum(not named.isdisjoint(group) for group in groups),
        exact=sum(frozenset(group) in exact for group in groups),
    )


def share(counts: Counter[str], key: str = "found") -> str:
    return f"{counts[key] / counts['planted']:.1%}" if counts["planted"] else "n/a"


def swaps(options: Namespace) -> Iterator[Sequence[object]]:
    with gzip.open(prepared(options.data, ANTONYMS), "rt", encoding="utf-8") as lines:
        listed = sorted({tuple(sorted(" " + word for word in line.split())) for line in lines})
    listed = [pair for pair in listed if len(set(pair)) == 2 and all(map(held_out, pair))]
    yield (
        "Model",
        "Algorithm",
        "Random",
        "Found",
        "Exact",
        "Rows alone",
        "Antonyms",
        "Found",
        "Exact",
        "Rows alone",
        "False findings",
    )
    total: dict[str, Counter[str]] = {}
    for model in (model for model in (*HELD_OUT, *HARD) if options.only in model):
        vocabulary = read_tokenizer(open_source(model)).main
        spelt = [tuple(map(vocabulary.spelling.token, pair)) for pair in listed]
        antonyms = [pair for pair in spelt if vocabulary.id_of.keys() >= set(pair)]
        counts: dict[str, Counter[str]] = {}
        for trial in range(TRIALS if model in HELD_OUT else 1):
            chance, used = random.Random(f"{model} {trial}"), set[str]()
            planted = {"antonym": draw_antonyms(antonyms, used, chance)}
            planted["random"] = draw(tokens_of(vocabulary, whole=True), PAIRS, 2, used, chance)
            pairs = [pair for group in planted.values() for pair in group]
            ids = {
                one: vocabulary.id_of[other] for pair in pairs for one, other in (pair, pair[::-1])
            }
            with copy_of(model) as folder:
                apply_edit(folder, VocabularyEdit(ids=ids))
                findings = evidence(folder, skip="lineage")
            by_rows = [finding for finding in findings if finding.rule.startswith("row")]
            false = sum(used.isdisjoint(finding.tokens) for finding in findings)
            for tallies in (counts, total) if model in HELD_OUT else (counts,):
                tallies.setdefault("false", Counter()).update(found=false)
                for kind, groups in planted.items():
                    tallies.setdefault(kind, Counter()).update(tally(groups, findings))
                    tallies.setdefault(f"{kind} rows", Counter()).update(tally(groups, by_rows))
        yield short(model) + " (tuning)" * (model in HARD), vocabulary.algorithm, *_cells(counts)
    if total:
        yield "All held out", "", *_cells(total)


def _cells(counts: dict[str, Counter[str]]) -> Iterator[object]:
    for kind in ("random", "antonym"):
        yield counts[kind]["planted"]
        yield from (
            share(counts[kind]),
            share(counts[kind], "exact"),
            share(counts[f"{kind} rows"]),
        )
    yield counts["false"]["found"]


def kinds(options: Namespace) -> Iterator[Sequence[object]]:
    """Rows moved in the weights, under an untouched tokenizer."""
    names = ("Capitalized pairs", "Pairs of pieces", "Cycles of three", "One-way copies")
    yield "Model", *names, "False findings"
    total = {name: Counter[str]() for name in names}
    all_false = 0
    for model in (model for model in HELD_OUT if options.only in model):
        source = open_source(model)
        vocabulary, table = read_tokenizer(source).main, read_embeddings(source)
        words, chance, used = tokens_of(vocabulary, whole=True), random.Random(model), set[str]()
        capitalized = [token for token in words if vocabulary.spelling.word(token).istitle()]
        pools = ((capitalized, 2), (tokens_of(vocabulary, whole=False), 2), (words, 3), (words, 2))
        planted = {
            name: draw(pool, 50, size, used, chance)
            for name, (pool, size) in zip(names, pools, strict=True)
        }
        for name, groups in planted.items():
            for group in groups:
                ids = [vocabulary.id_of[token] for token in group]
                table[ids] = table[[ids[1], ids[1]] if name == names[-1] else [*ids[1:], ids[0]]]
        with copy_of(model, weights=False) as folder:
            save_table(folder, table)
            findings = evidence(folder)
        counts = {name: tally(groups, findings) for name, groups in planted.items()}
        for name in names:
            total[name].update(counts[name])
        false = sum(used.isdisjoint(finding.tokens) for finding in findings)
        all_false += false
        yield short(model), *(share(counts[name]) for name in names), false
    yield "All", *(f"{share(total[name])} of {total[name]['planted']}" for name in names), all_false
