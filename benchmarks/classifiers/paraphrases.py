"""`--method paraphrase` with a real chat model, judged by an entailment model that it never met."""

import argparse
from collections.abc import Iterator, Sequence

import lexaudit
from benchmarks.classifiers.victims import Target
from benchmarks.common import prepared, text_key, was_attacked
from benchmarks.guided.cases import SST2_MODEL
from benchmarks.guided.judge import Judge
from lexaudit.core.output import cache_folder
from lexaudit.data.read import read_rows

_ROWS, _BUDGET = 20, 3


def paraphrases(_: Sequence[Target], options: argparse.Namespace) -> Iterator[Sequence[object]]:
    yield "Model", "Rows attacked", "Tried", "Flips", "Judged flips", "Requests", "Notes"
    german = Target("sib-de", options.data)
    reviews = read_rows(prepared(options.data, "data/sst2/test.jsonl.gz"))
    cases = {"sib-de": (german.folder, german.test_rows), "sst2": (SST2_MODEL, reviews)}
    for name, (model, rows) in cases.items() if options.llm else ():
        key = text_key(repr((name, options.llm, options.llm_model, lexaudit.__version__)))
        report = lexaudit.attack(
            model,
            [(row.text, row.label) for row in rows[:_ROWS]],
            method="paraphrase",
            llm=options.llm,
            llm_model=options.llm_model,
            budget=_BUDGET,
            concurrency=1,
            timeout=300,
            out=None if options.fresh else cache_folder("benchmarks", "classifiers") / key,
        )
        flips = [(row.text, row.adversarial) for row in report.examples if row.counts]
        yield (
            name,
            sum(map(was_attacked, report.examples)),
            report.attack.flip_rate.total,
            len(flips),
            sum(Judge().passes(flips)) if flips and name == "sst2" else "",
            report.attack.llm.requests,
            " ".join(report.attack.methods[0].notes),
        )
