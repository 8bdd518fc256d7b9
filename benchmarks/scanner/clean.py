"""Untouched public models, at default settings."""

from argparse import Namespace
from collections.abc import Iterator, Sequence

from benchmarks.common import prepared
from benchmarks.scanner.copies import HELD_OUT, TUNING, short
from lexaudit.api.scan import scan

MODELS = (
    *HELD_OUT,
    *TUNING,
    "google-bert/bert-base-uncased",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "intfloat/e5-small-v2",
    "distilbert/distilgpt2",
    "facebook/wav2vec2-base-960h",
)


def clean(options: Namespace) -> Iterator[Sequence[object]]:
    yield "Model", "Exit", "Findings", "Family", "Rows checked"
    folders = map(str, sorted(prepared(options.data, "tokenizers").iterdir()))
    for model in (model for model in (*MODELS, *folders) if options.only in model):
        report = scan(model, fresh=True)
        rows = report.scanned[0].coverage[-1]
        checked = rows.detail.partition(" words")[0] if rows.status == "checked" else rows.status
        findings = (
            "; ".join(f"{finding.severity} {finding.rule}" for finding in report.findings) or 0
        )
        yield short(model), report.exit_code, findings, report.scanned[0].family or "none", checked
