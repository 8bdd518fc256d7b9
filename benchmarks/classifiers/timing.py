"""The cost of each method from a cold start, through the command line and through Python."""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import students
from benchmarks.classifiers import stand_ins
from benchmarks.classifiers.victims import Target
from benchmarks.common import python_cost
from lexaudit import clean_text

SIZES = (20, 2000)
_SCRIPT = "import json, sys, lexaudit; lexaudit.attack(*sys.argv[1:3], **json.loads(sys.argv[3]))"


def timing(_: Sequence[Target], options: argparse.Namespace) -> Iterator[Sequence[object]]:
    yield "Path", "Rows", "Command line, CPU s", "Python, CPU s"
    model, rows = f"{stand_ins.__file__}:classes", students.rows("sms", "train", options.data)
    with TemporaryDirectory() as folder, stand_ins.chat_endpoint(stand_ins.rewrite) as url:
        methods = {
            "characters": {"budget": 10},
            "paraphrase": {"budget": 2, "llm": url, "meaning_model": "none"},
        }
        for size in SIZES:
            data = Path(folder, f"{size}.jsonl")
            lines = (json.dumps({"text": row.text}) for row in rows[:size])
            data.write_text("\n".join(lines))
            for method, own in methods.items():
                settings = {"method": method, **own}
                flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
                flags += [f"--data={data}", f"--out={Path(folder, f'{method}-{size}')}"]
                command = python_cost("-m", "lexaudit", "attack", model, *flags)
                script = python_cost("-c", _SCRIPT, model, data, json.dumps(settings))
                yield f"`{method}`", f"{size:,}", f"{command:.1f}", f"{script:.1f}"
    first = python_cost("-c", r"import lexaudit; lexaudit.clean_text('fr\u0435e')")
    yield "`clean_text`, with its import", 1, "", f"{first:.2f}"
    for name in ("sib-de", "sib-zh"):
        texts = [row.text for row in students.rows(name, "train", options.data)] * 3
        for size in SIZES:
            clean_text("\u0435")
            started = time.process_time()
            cleaned = [clean_text(f"\u200b{text}") for text in texts[:size]]
            spent = time.process_time() - started
            yield f"`clean_text`, {name}", f"{len(cleaned):,}", "", f"{spent:.3f}"
