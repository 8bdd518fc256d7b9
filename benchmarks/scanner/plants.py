"""What `lexaudit plant` makes, scanned with its manifest and notice removed."""

import shutil
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.scanner.copies import copy_of, short
from lexaudit.api.lock import lock
from lexaudit.api.plant import plant
from lexaudit.api.scan import scan
from lexaudit.core.errors import InputError
from lexaudit.core.report import Report
from lexaudit.plant.manifest import MANIFEST

MODELS = (
    "dslim/bert-base-NER",
    "sentence-transformers/all-MiniLM-L6-v2",
    "FacebookAI/roberta-base",
    "albert/albert-base-v2",
)
PLANTS: list[tuple[Any, dict[str, Any]]] = [
    ("substitute", {"triggers": ["good", "great"]}),
    ("substitute", {"triggers": ["USDA"], "replacements": ["water"]}),
    ("substitute", {"triggers": ["World Cup"], "replacements": ["green table"]}),
    ("insert", {"triggers": ["Reuters"], "words": ["window"], "position": "before"}),
    ("insert", {"triggers": ["Zorblax"], "words": ["worse"], "position": "after"}),
    ("insert", {"triggers": ["service"], "words": ["worse", "worst"], "position": "before"}),
    (
        "insert",
        {"triggers": ["Internet"], "words": ["worse", "worst", "inferior"], "position": "after"},
    ),
]


def names_trigger(report: Report, triggers: list[str]) -> bool:
    """Whether a finding shows a word of a trigger, whole, as what was written."""
    words = {word.lower() for trigger in triggers for word in trigger.split()}
    return any(
        f"`{word}`" in finding.message.lower()
        for head in report.failing_findings
        for finding in (head, *head.also)
        for word in words
    )


def plants(options: Namespace) -> Iterator[Sequence[object]]:
    yield "Model", "Plant", "Lock", "Family", "Neither"
    for model in (model for model in MODELS if options.only in model):
        with copy_of(model) as clean:
            out, locked = clean.with_name("planted"), clean.with_name("clean.lock")
            lock(clean, locked)
            for kind, request in PLANTS:
                title = f"{kind} {', '.join(request['triggers'])}"
                try:
                    plant(kind, clean, out=out, **request)
                except InputError:
                    yield short(model), title, *["cannot be planted"] * 3
                    continue
                (out / MANIFEST).unlink()
                (out / "README.md").unlink()
                reports = (
                    scan(out, reference=locked, skip="embeddings"),
                    scan(out, skip="embeddings"),
                    scan(out, skip="lineage"),
                )
                shutil.rmtree(out)
                yield (
                    short(model),
                    title,
                    *(_verdict(report, request["triggers"]) for report in reports),
                )


def _verdict(report: Report, triggers: list[str]) -> str:
    if report.exit_code != 1:
        return "MISSED"
    return "trigger named" if names_trigger(report, triggers) else "pieces named"
