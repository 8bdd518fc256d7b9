"""Models that cost almost nothing, so that a timing is lexaudit's own."""

import json
import math
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LABELS = ("rude", "threat", "advert", "private", "adult", "scam")


def _score(text: str, label: str, bias: float) -> float:
    """A sigmoid of word weights that are drawn by a hash."""
    words = text.lower().split()
    total = sum(zlib.crc32(f"{label}{word}".encode()) / 2**31 - 1 for word in words)
    return 1 / (1 + math.exp(bias - 4 * total / math.sqrt(len(words) or 1)))


def classes(texts: list[str]) -> list[dict[str, float]]:
    scores = (_score(text, "", 0) for text in texts)
    return [{"negative": 1 - score, "positive": score} for score in scores]


def flags(texts: list[str]) -> list[dict[str, float]]:
    return [{label: _score(text, label, 3) for label in LABELS} for text in texts]


def classify(message: str) -> dict:
    """`classes` as a chat model's choice."""
    (scores,) = classes([message])
    top = [{"token": label, "logprob": math.log(one or 1e-9)} for label, one in scores.items()]
    best = max(top, key=lambda one: one["logprob"])
    written = {"content": [{**best, "top_logprobs": top}]}
    return {"message": {"content": best["token"]}, "logprobs": written}


class _Chat(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = {"choices": [classify(request["messages"][-1]["content"])]}
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: object) -> None:
        pass


@contextmanager
def chat_endpoint() -> Iterator[str]:
    """The URL of a chat model on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Chat) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1/chat/completions"
        finally:
            server.shutdown()
