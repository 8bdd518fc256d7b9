import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

from lexaudit.core import remote_file
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.source import Source, open_source

COMMIT = "a" * 40


def test_missing_path():
    with pytest.raises(InputError, match="There is no model"):
        open_source("./no/such/folder")


def test_link_out_of_the_folder_is_not_followed(tmp_path):
    (tmp_path / "model" / "onnx").mkdir(parents=True)
    for target in (tmp_path / "outside.txt", tmp_path / "model" / "inside.txt"):
        target.write_text("a\n")
        (tmp_path / "model" / "onnx" / target.name).symlink_to(target)
    inner = open_source(tmp_path / "model").within("onnx")
    assert inner.path("inside.txt").read_text() == "a\n"
    with pytest.raises(IncompleteError, match="leads out"):
        inner.path("outside.txt")


def test_large_file_is_fetched_in_cached_pieces(tmp_path, monkeypatch):
    content, asked = bytes(range(250)), []

    class Ranges(BaseHTTPRequestHandler):
        def do_GET(self):
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            asked.append(first)
            self.send_response(206 if first < len(content) else 416)
            self.end_headers()
            self.wfile.write(content[first : last + 1])

    with ExitStack() as stack:
        server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Ranges))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        url = f"http://127.0.0.1:{server.server_port}/file"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *arguments, **options: url)
        monkeypatch.setattr(remote_file, "_PIECE", 100)
        monkeypatch.setenv("LEXAUDIT_CACHE", str(tmp_path))
        source = Source("acme/one", tmp_path / "snapshot", ("weights",), "acme/one", COMMIT)
        for _ in range(2):
            with source.open("weights") as stream:
                stream.seek(190)
                assert stream.read(1000) == content[190:]
    assert asked == [100, 200]
