"""The cost of each method from a cold start, through the command line and through Python."""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import students
from benchmarks.classifiers.victims import Target
from lexaudit import clean_text

SIZES = (20, 2000)
_SCRIPT = "import json, sys, lexaudit; lexaudit.attack(*sys.argv[1:3], **json.loads(sys.argv[3]))"


class _InstantRewriter(BaseHTTPRequestHandler):
    """Stands in for a chat model, so that only lexaudit's own work is timed."""

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = json.loads(body["messages"][-1]["content"])
        text = asked.get("text", "yes").replace(asked.get("avoid", ["?"])[0], "that")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _rewriter() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _InstantRewriter) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1/chat/completions"
        server.shutdown()


def timing(_: Sequence[Target], options: argparse.Namespace) -> Iterator[Sequence[object]]:
    yield "Path", "Rows", "Command line, CPU s", "Python, CPU s", "Peak MB"
    model, rows = Target("sms", options.data).folder, students.rows("sms", "train", options.data)
    with TemporaryDirectory() as folder, _rewriter() as url:
        methods = {
            "characters": {"budget": 10},
            "paraphrase": {"budget": 3, "llm": url, "meaning_model": "none"},
        }
        for size in SIZES:
            data = Path(folder, f"{size}.jsonl")
            lines = (json.dumps({"text": row.text, "label": row.label}) for row in rows[:size])
            data.write_text("\n".join(lines))
            for method, own in methods.items():
                settings = {"method": method, **own}
                flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
                flags += [f"--data={data}", f"--out={Path(folder, f'{method}-{size}')}"]
                command, peak = _cost("-m", "lexaudit", "attack", model, *flags)
                script, _peak = _cost("-c", _SCRIPT, model, data, json.dumps(settings))
                yield f"`{method}`", f"{size:,}", f"{command:.1f}", f"{script:.1f}", peak
    first, peak = _cost("-c", r"import lexaudit; lexaudit.clean_text('fr\u0435e')")
    yield "`clean_text`, with its import", 1, "", f"{first:.2f}", peak
    for name in ("sib-de", "sib-zh"):
        texts = [row.text for row in students.rows(name, "train", options.data)] * 3
        for size in SIZES:
            clean_text("\u0435")
            started = time.process_time()
            cleaned = [clean_text(f"\u200b{text}") for text in texts[:size]]
            spent = time.process_time() - started
            yield f"`clean_text`, {name}", f"{len(cleaned):,}", "", f"{spent:.3f}", ""


def _cost(*arguments: object) -> tuple[float, int]:
    """The CPU seconds and peak megabytes of a new interpreter."""
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), child.args)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024
