import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import huggingface_hub
import pytest

from lexaudit.api.scan import scan
from lexaudit.core import remote_file
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.source import Source, open_source
from tests.scan import builders as make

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


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A cache that holds part of a model, and a hub that knows its files until it goes offline."""
    state = SimpleNamespace(online=False, files=["tokenizer_config.json", "vocab.txt"])

    def model_info(*arguments, **options):
        if not state.online:
            raise ConnectionError("offline")
        return SimpleNamespace(
            sha=COMMIT, siblings=[SimpleNamespace(rfilename=f) for f in state.files]
        )

    def download(*arguments, **options):
        raise ConnectionError("offline")

    monkeypatch.setenv("LEXAUDIT_CACHE", str(tmp_path / "ours"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    make.wordpiece(tmp_path / "models--acme--one" / "snapshots" / COMMIT, json_file=False)
    return state


def test_offline_snapshot_of_unknown_extent_is_not_called_clean(hub):
    report = scan("acme/one")
    assert report.exit_code == 3
    assert "only some files" in report.scanned[0].coverage[0].detail


@pytest.mark.parametrize(("unfetched", "code"), [([], 0), (["tokenizer.json"], 3)])
def test_offline_scan_remembers_the_list_of_files(hub, unfetched, code):
    hub.online, hub.files = True, hub.files + unfetched
    open_source("acme/one")
    hub.online = False
    assert scan("acme/one").exit_code == code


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
