"""The hub's own client, against a stand-in on loopback and caches laid out by hand."""

import hashlib
import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub import constants, hf_api
from huggingface_hub.utils._shared_blobs import shared_store_blob_paths

import lexaudit
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.source import open_source

MAIN, FIX = "a" * 40, "b" * 40
VOCAB = b"[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\ngood\nbad\n"
COMMITS = {
    MAIN: {"vocab.txt": VOCAB, "tokenizer_config.json": b'{"model_max_length": 5}'},
    FIX: {"vocab.txt": VOCAB, "tokenizer_config.json": b'{"model_max_length": 512}'},
}


def lay_out(cache, repo, commit, files):
    """Put files in a cache as the default downloader does, every one in the shared store."""
    folder = cache / f"models--{repo.replace('/', '--')}"
    snapshot = folder / "snapshots" / commit
    for name, original in files.items():
        etag, xet = (hashlib.sha256(f"{kind}{name}".encode()).hexdigest() for kind in "ex")
        stored, blob = cache / "blobs" / xet[:2] / xet, folder / "blobs" / etag
        for path in (stored, blob, snapshot / name):
            path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, stored)
        blob.symlink_to(os.path.relpath(stored, blob.parent))
        (snapshot / name).symlink_to(os.path.relpath(blob, (snapshot / name).parent))
    (cache / "blobs" / ".huggingface-shared-blobs").write_text("1\n")
    assert len(shared_store_blob_paths(cache)) == len(files)
    return snapshot


@pytest.fixture
def snapshot(tmp_path):
    (tmp_path / "vocab.txt").write_bytes(VOCAB)
    return lay_out(tmp_path / "hub", "me/m", MAIN, {"vocab.txt": tmp_path / "vocab.txt"})


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub with one model. `refusal` is the status and error code for paths that hold `where`."""
    state = SimpleNamespace(refs={"main": MAIN, "refs/pr/1": FIX}, refusal=None, where="/")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0].replace("%2F", "/")
            if state.refusal and state.where in path:
                return self.reply(b"", state.refusal[0], **{"X-Error-Code": state.refusal[1]})
            if "/resolve/" in path:
                commit, name = path.split("/")[-2:]
                data = COMMITS[commit][name]
                etag = hashlib.sha1(data).hexdigest()
                return self.reply(data, ETag=etag, **{"X-Repo-Commit": commit})
            if "/tree/" in path:
                files = COMMITS[path.split("/")[-1]].items()
                tree = [{"type": "file", "path": n, "size": len(d), "oid": "0"} for n, d in files]
                return self.reply(json.dumps(tree).encode())
            revision = path.partition("/revision/")[2] or "main"
            commit = state.refs.get(revision, revision)
            if commit not in COMMITS:
                return self.reply(b"", 404, **{"X-Error-Code": "RevisionNotFound"})
            siblings = [{"rfilename": name} for name in COMMITS[commit]]
            info = {"id": "me/m", "sha": commit, "siblings": siblings}
            return self.reply(json.dumps(info).encode())

        do_HEAD = do_GET

        def reply(self, data, status=200, **headers):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(data)}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("LEXAUDIT_CACHE", str(tmp_path / "ours"))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        state.go_offline = lambda: monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        yield state
        server.shutdown()


def test_audit_from_the_shared_store(tmp_path, monkeypatch, sentiment_model):
    source, cache = sentiment_model.source, tmp_path / "hub"
    names = ("config.json", "model.safetensors", "tokenizer_config.json", "vocab.txt")
    snapshot = lay_out(cache, source.repo, source.revision, {n: source.path(n) for n in names})
    for other in Path(constants.HF_HUB_CACHE).glob("models--*"):
        if not (cache / other.name).exists():
            (cache / other.name).symlink_to(other)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
    assert open_source(source.repo).folder == snapshot

    rows = Path(__file__).parents[2] / "examples" / "reviews.csv"
    report = lexaudit.audit(source.repo, rows, limit=2, profile_queries=20, budget=3)
    assert report.scanned[0].complete and not report.findings
    assert report.model_hash == sentiment_model.fingerprint()
    assert [example.prediction is not None for example in report.examples] == [True, True]


@pytest.mark.parametrize("named", [".", "vocab.txt", "../.."])
def test_shared_store_is_followed(snapshot, named):
    source = open_source((snapshot / named).parent.resolve() / (snapshot / named).name)
    (vocabulary,) = (file for file in source.files if file.endswith("vocab.txt"))
    assert source.path(vocabulary).read_bytes() == VOCAB


@pytest.mark.parametrize("moved", ["hub", "hub/blobs"])
def test_moved_cache_is_followed_from_its_old_place(snapshot, tmp_path, moved):
    (tmp_path / moved).symlink_to((tmp_path / moved).rename(tmp_path / "other disk"))
    assert lexaudit.scan(snapshot).exit_code == 0


def test_moved_cache_is_followed_from_its_new_place(snapshot, tmp_path, monkeypatch):
    moved = (tmp_path / "hub").rename(tmp_path / "moved") / snapshot.relative_to(tmp_path / "hub")
    monkeypatch.chdir(moved)
    assert lexaudit.scan(".").exit_code == 0


def test_repository_copied_without_the_store_says_so(snapshot, tmp_path):
    shutil.rmtree(tmp_path / "hub" / "blobs")
    with pytest.raises(IncompleteError, match=r"a file that is gone.*cp -L"):
        open_source(snapshot).path("vocab.txt")


@pytest.mark.parametrize(
    "target",
    [
        "token",
        "hub/blobs/token",
        f"hub/blobs/00/{'1' * 64}",
        f"hub/models--other/blobs/{'1' * 64}",
        f"blobs/11/{'1' * 64}",
    ],
)
@pytest.mark.parametrize("hop", [0, 1, 2])
def test_link_out_of_the_cache_is_refused_at_any_hop(snapshot, tmp_path, target, hop):
    (tmp_path / target).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / target).write_bytes(VOCAB)
    link = snapshot / "vocab.txt"
    for _ in range(hop):
        link = link.parent / link.readlink()
    link.unlink()
    link.symlink_to(tmp_path / target)
    with pytest.raises(IncompleteError, match="leads out"):
        open_source(snapshot).path("vocab.txt")


def test_store_that_links_to_some_other_folder_is_refused(snapshot, tmp_path):
    store = tmp_path / "hub" / "blobs"
    (store / ".huggingface-shared-blobs").unlink()
    store.symlink_to(store.rename(tmp_path / "private"))
    with pytest.raises(IncompleteError, match="leads out"):
        open_source(snapshot).path("vocab.txt")


def test_offline_each_revision_keeps_its_commit(hub, cli):
    expected = {"me/m": (1, MAIN), "me/m@refs/pr/1": (0, FIX), f"me/m@{FIX}": (0, FIX)}
    for online in (True, False):
        for name, (code, commit) in expected.items():
            result = cli("scan", name)
            assert result.returncode == code, (online, result)
            assert commit in result.stdout
        hub.go_offline()


@pytest.mark.parametrize("status", [429, 503])
def test_busy_hub_passes_no_cached_commit_unless_it_is_named(hub, tmp_path, monkeypatch, status):
    monkeypatch.setattr("lexaudit.core.hub._WAITS", [0])
    lexaudit.lock("me/m@refs/pr/1", tmp_path / "x.lock")
    assert lexaudit.scan("me/m@refs/pr/1").exit_code == 0
    hub.refusal = (status, "")
    assert lexaudit.scan("me/m@refs/pr/1").exit_code == 3
    with pytest.raises(IncompleteError, match="may have changed"):
        lexaudit.verify("me/m@refs/pr/1", tmp_path / "x.lock", tokenizer_only=True)
    assert lexaudit.scan(f"me/m@{FIX}").exit_code == 0


def test_busy_hub_is_asked_again(hub, monkeypatch):
    hub.refusal = (429, "")
    waiting = SimpleNamespace(sleep=lambda seconds: setattr(hub, "refusal", None))
    monkeypatch.setattr("lexaudit.core.hub.time", waiting)
    assert open_source("me/m").revision == MAIN


def test_verified_hub_model_is_the_folder_of_its_commit(hub, tmp_path):
    made = lexaudit.lock("me/m", tmp_path / "x.lock")
    assert (made.source, made.revision) == ("me/m", MAIN)
    shutil.rmtree(tmp_path / "hub")
    folder = lexaudit.verify("me/m", tmp_path / "x.lock", tokenizer_only=True)
    assert (folder.name, (folder / "vocab.txt").read_bytes()) == (MAIN, VOCAB)
    assert lexaudit.scan("me/m").scanned[0].digest == lexaudit.scan(folder).scanned[0].digest
    (folder / "chat_template.jinja").write_text("Not on the hub.")
    with pytest.raises(lexaudit.MismatchError, match="template"):
        lexaudit.verify("me/m", tmp_path / "x.lock", tokenizer_only=True)
    hub.refs["main"] = FIX
    with pytest.raises(lexaudit.MismatchError, match="model_max_length"):
        lexaudit.verify("me/m", tmp_path / "x.lock", tokenizer_only=True)


def test_offline_another_revision_does_not_stand_in(hub):
    lexaudit.scan("me/m@refs/pr/1")
    hub.go_offline()
    with pytest.raises(IncompleteError, match=f"known to be 'main'.*me/m@{FIX}"):
        open_source("me/m")


@pytest.mark.parametrize("later", ["ours", "the client's"])
def test_offline_the_later_news_of_a_branch_wins(hub, tmp_path, later):
    fetches = [lexaudit.scan, huggingface_hub.snapshot_download]
    first, second = fetches[::-1] if later == "ours" else fetches
    first("me/m")
    for path in tmp_path.rglob("*main*"):
        os.utime(path, (0, 0))
    hub.refs["main"] = FIX
    second("me/m")
    hub.go_offline()
    report = lexaudit.scan("me/m")
    assert (report.scanned[0].revision, report.exit_code) == (FIX, 0)


def test_offline_snapshot_of_unknown_extent_is_not_called_clean(hub, snapshot):
    hub.go_offline()
    report = lexaudit.scan(f"me/m@{MAIN}")
    assert report.exit_code == 3
    assert "only some files" in report.scanned[0].coverage[0].detail


def test_offline_a_file_that_was_never_fetched_is_missed(hub):
    open_source("me/m@refs/pr/1").path("vocab.txt")
    hub.go_offline()
    report = lexaudit.scan("me/m@refs/pr/1")
    assert report.exit_code == 3
    assert "tokenizer_config.json" in report.scanned[0].coverage[0].detail


def test_unknown_revision_is_named(hub):
    with pytest.raises(InputError, match="me/m has no branch, tag or commit 'v9'"):
        open_source("me/m@v9")


@pytest.mark.parametrize(
    ("where", "refusal"),
    [
        ("/api/", (403, "GatedRepo")),
        ("/resolve/", (401, "GatedRepo")),
        ("/resolve/", (403, "GatedRepo")),
        ("/resolve/", (403, "")),
    ],
)
@pytest.mark.parametrize(
    "read", [lambda s: s.path("vocab.txt"), lambda s: s.open("vocab.txt").read()]
)
def test_gated_model_says_how_to_get_access(hub, where, refusal, read):
    hub.where, hub.refusal = where, refusal
    with pytest.raises((InputError, IncompleteError), match=r"huggingface\.co/me/m, then log in"):
        read(open_source("me/m"))


@pytest.mark.parametrize("damage", [b"", VOCAB[:9], VOCAB.replace(b"good", b"evil")])
def test_damaged_piece_is_fetched_again(hub, tmp_path, damage):
    def read():
        with open_source("me/m").open("vocab.txt") as stream:
            return stream.read(len(VOCAB))

    assert read() == VOCAB
    [piece] = tmp_path.glob("ours/pieces/*/0")
    piece.write_bytes(damage)
    shutil.rmtree(tmp_path / "hub")
    assert read() == VOCAB
    assert piece.read_bytes() == VOCAB


@pytest.mark.parametrize("is_large", [False, True])
def test_digest_of_a_large_file_needs_no_download(hub, monkeypatch, is_large):
    # The hub tags a large file with its SHA-256, and a small one with Git's hash.
    if is_large:
        monkeypatch.setattr(hashlib, "sha1", hashlib.sha256)
    source = open_source("me/m")
    assert source.digest("vocab.txt") == hashlib.sha256(VOCAB).hexdigest()
    assert (source.folder / "vocab.txt").exists() != is_large
