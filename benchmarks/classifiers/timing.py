"""The CPU time of `--method variations`, beside sending the same texts through a plain pipeline."""

import argparse
import csv
import json
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import lexaudit
from benchmarks import students
from benchmarks.common import python_cost
from lexaudit.core.edits import apply_edits
from lexaudit.core.output import cache_folder, staged_folder
from lexaudit.lexicon.variations import VARIATIONS

_MOST_FOR_LANGTEST = 500
_PYTHON = "import sys, lexaudit; lexaudit.attack(*sys.argv[1:], method='variations')"
_PIPELINE = """import json, sys, transformers
model = transformers.pipeline("text-classification", sys.argv[1], batch_size=32, truncation=True)
model(json.load(open(sys.argv[2])))"""


def timing(options: argparse.Namespace) -> Iterator[Sequence[object]]:
    """Each figure is of a new process. BERT-Tiny is so cheap that it hides no overhead."""
    yield "Rows", "Texts", "Plain pipeline, CPU s", "Command line", "Python", "LangTest"
    model = _tiny_model(options.data)
    for size in options.sizes:
        rows = students.rows("sst2", "train", options.data)[:size]
        with TemporaryDirectory() as folder:
            data, sent = Path(folder, "rows.csv"), Path(folder, "texts.json")
            with data.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("text", "label"), *((r.text, r.label) for r in rows)])
            out = Path(folder, "report")
            command = "-m", "lexaudit", "attack", model, "--method=variations", f"--data={data}"
            ours = python_cost(*command, f"--out={out}"), python_cost("-c", _PYTHON, model, data)
            sent.write_text(json.dumps(texts := _texts_sent(lexaudit.read_report(out))))
            plain = python_cost("-c", _PIPELINE, model, sent)
            ratios = (f"{one:.1f} ({one / plain:.2f} times)" for one in ours)
            peer = (
                _langtest(options.langtest, model, data)
                if options.langtest and size <= _MOST_FOR_LANGTEST
                else ""
            )
            yield f"{size:,}", f"{len(texts):,}", f"{plain:.1f}", *ratios, peer


def _tiny_model(data: Path) -> Path:
    """BERT-Tiny after one pass over SST-2, in a folder that a plain pipeline loads."""
    folder = cache_folder("benchmarks", "classifiers") / "tiny-sst2"
    if not folder.exists():
        import torch
        import transformers

        torch.manual_seed(0)
        labels, rows = ["negative", "positive"], students.rows("sst2", "train", data)
        tokenizer = transformers.AutoTokenizer.from_pretrained(students.BERT, model_max_length=512)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            students.BERT, id2label=dict(enumerate(labels))
        ).train()
        optimiser = torch.optim.AdamW(model.parameters(), 3e-4, fused=True)
        for batch in (rows[at : at + 64] for at in range(0, len(rows), 64)):
            inputs = tokenizer([row.text for row in batch], padding=True, return_tensors="pt")
            truth = torch.tensor([labels.index(row.label) for row in batch])
            model(**inputs, labels=truth).loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        with staged_folder(folder) as stage:
            model.save_pretrained(stage)
            tokenizer.save_pretrained(stage)
    return folder


def _texts_sent(report: lexaudit.Report) -> list[str]:
    kind, texts = report.attack.judge.kind_of_text, []
    for row in report.examples:
        names = row.causes_tried
        varied = (apply_edits(row.text, VARIATIONS[one].edits(row.text, kind)) for one in names)
        texts += dict.fromkeys([row.text, *varied])
    return texts


def _langtest(python: Path, model: Path, data: Path) -> str:
    # Its reader drops every row whose label is a word.
    data.write_text(re.sub(r"(?m),(negative|positive)$", ",0", data.read_text("utf-8")), "utf-8")
    before = os.times()
    worker = Path(__file__).with_name("langtest_worker.py")
    printed = subprocess.check_output([python, "-P", worker, model, data], cwd=data.parent)
    after = os.times()
    seconds = sum(after[2:4]) - sum(before[2:4])
    return f"{seconds:.1f}, for {int(printed.split()[-1]):,} edited texts"
