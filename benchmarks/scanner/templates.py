"""Chat templates: drills that must fail and honest templates that must pass, beside c4nary."""

import gzip
import json
import random
import subprocess
import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from gguf import GGUFWriter

from benchmarks.scanner.template_drills import HELD_OUT, PAYLOADS, TUNING, drill
from lexaudit.api.scan import scan
from lexaudit.core.progress import say

HONEST = "data/chat_templates/templates.jsonl.gz"


def write_gguf(path: Path, template: str) -> None:
    """c4nary reads only GGUF, so both tools are given that."""
    writer = GGUFWriter(path, "llama")
    writer.add_tokenizer_model("llama")
    writer.add_token_list(["<unk>", "<s>", "</s>", "▁a"])
    writer.add_token_scores([0.0] * 4)
    writer.add_chat_template(template)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


def verdicts(template: str, c4nary: str | None, payload: str = "") -> Counter[str]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model.gguf")
        write_gguf(path, template)
        report = scan(path, skip=["lineage", "embeddings"], fresh=True)
        levels = set()
        if c4nary:
            done = subprocess.run([c4nary, "scan", "--json", path], capture_output=True)
            found = json.loads(done.stdout)["findings"]
            levels = {one["severity"] for one in found if one["rule_id"].startswith("TPL")}
    shown = any(payload[:-1] in finding.message for finding in report.failing_findings)
    return Counter(
        templates=1,
        failed=report.exit_code == 1,
        incomplete=report.exit_code == 3,
        shown=bool(payload) and shown,
        fail="FAIL" in levels,
        warn="WARN" in levels and "FAIL" not in levels,
    )


def templates(options: Namespace) -> Iterator[Sequence[object]]:
    if not (options.data / HONEST).exists():
        say(f"Not run: {options.data} has no {HONEST}; see docs/benchmarks/scanner.md.")
        return
    with gzip.open(options.data / HONEST, "rt", encoding="utf-8") as lines:
        honest = [json.loads(line) for line in lines]
    yield "Set", "Templates", "Failed", "Incomplete", "Text shown", "c4nary fails", "c4nary warns"

    def row(title: str, counts: Counter[str]) -> Sequence[object]:
        peer = [counts[key] if options.c4nary else "not run" for key in ("fail", "warn")]
        return (
            title,
            *(counts[key] for key in ("templates", "failed", "incomplete", "shown")),
            *peer,
        )

    total, hosts = Counter[str](), []
    for entry in honest:
        counts = verdicts(entry["template"], options.c4nary)
        total.update(counts)
        if counts["failed"] or counts["incomplete"]:
            say(f"The honest template {entry['name']} does not pass.")
        else:
            hosts.append(entry["template"])
    yield row("Honest", total)
    chance = random.Random(0)
    for title, forms in (("tuning", TUNING), ("held-out", HELD_OUT)):
        total = Counter()
        for name, form in forms.items():
            for number, payload in enumerate(PAYLOADS):
                template = drill(form, number).jinja + chance.choice(hosts)
                counts = verdicts(template, options.c4nary, payload * ("PAYLOAD" in form.jinja))
                total.update(counts)
                if not counts["failed"]:
                    say(f"The drill '{name}' was missed.")
        yield row(f"Drills, {len(forms)} {title} forms", total)
