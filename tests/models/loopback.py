"""A real HTTP server on loopback, whose answers a test scripts."""

import json
import math
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    time: float
    path: str
    headers: dict
    body: object


@contextmanager
def serve(respond):
    """`respond(body)` gives JSON, or (status, headers, JSON or bytes). Yields (URL, requests)."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(Received(time.monotonic(), self.path, dict(self.headers), body))
            reply = respond(body)
            status, headers, content = reply if isinstance(reply, tuple) else (200, {}, reply)
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            with suppress(OSError):
                self.send_response(status)
                for name, value in {**headers, "Content-Length": len(content)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def positive(text):
    return 0.75 if "good" in text else 0.25


def ranked(text):
    scores = [
        {"label": "neg", "score": 1 - positive(text)},
        {"label": "pos", "score": positive(text)},
    ]
    return sorted(scores, key=lambda one: -one["score"])


def hugging_face(body):
    return [ranked(text) for text in body["inputs"]]


def completion(content, finish_reason="stop", logprobs=None, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    return {
        "choices": [{**choice, "finish_reason": finish_reason, "logprobs": logprobs}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 2},
    }


def written(*places):
    """Log-probabilities, from a {token: probability} for each place. The first was written."""
    tops = [[{"token": t, "logprob": math.log(p)} for t, p in one.items()] for one in places]
    return {"content": [{**top[0], "top_logprobs": top} for top in tops]}
