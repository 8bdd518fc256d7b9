"""`prepare`, on small stand-ins that are laid out as each source's own files are."""

import gzip
import hashlib
import io
import json
import lzma
import tarfile
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from benchmarks.__main__ import main
from benchmarks.data import command
from benchmarks.data.sets import SETS, Published, RowsFile

TREES = r"""(4 (2 A) (4 (3 fine) (2 (2 -LRB-) (2 (2 1\/2) (2 -RRB-)))))
(2 (2 So) (2 so))
(1 (1 Dull) (2 .))
"""
POST = "From: a@b.invalid\nSubject: hi\n\nIn <1$x@b.invalid> you wrote:\n\ncaf\xe9\n"
XML = """<sentences><sentence><text>Soup &amp; bread were cold.</text><aspectTerms>
<aspectTerm term="Soup" polarity="negative"/><aspectTerm term="bread" polarity="conflict"/>
</aspectTerms></sentence><sentence><text>No aspect.</text></sentence></sentences>"""
SEGMENTS = '<doc docid="1">\n<p>\n<seg id="1">{}</seg>\n</p>\n</doc>\n'


def labelled(*pairs):
    return [{"text": text, "label": label} for text, label in pairs]


# By set: the files of its source, and the rows of its first file.
STAND_INS = {
    "sst2": (
        {f"trees/{part}.txt": TREES for part in ("train", "dev", "test")},
        labelled(("Dull .", "negative"), ("A fine ( 1/2 )", "positive")),
    ),
    "imdb": (
        {
            f"aclImdb/{part}/{kind}/0_9.txt": f"So {kind}<br />é"
            for part in ("train", "test")
            for kind in ("pos", "neg", "unsup")
        },
        labelled(("So neg<br />é", "negative"), ("So pos<br />é", "positive")),
    ),
    "newsgroups": (
        {f"20news-bydate-{part}/sci.med/101": POST.encode("latin-1") for part in ("train", "test")},
        labelled(("In <[EMAIL]> you wrote:\n\ncafé", "sci.med")),
    ),
    "isot": (
        {
            f"{kind}.csv": f'title,text,subject,date\n{kind} news ,"A, b ",x,y\n'
            for kind in ("Fake", "True")
        },
        labelled(("True news\n\nA, b", "real"), ("Fake news\n\nA, b", "fake")),
    ),
    "celebrity": (
        {
            "fakeNewsDatasets/celebrityDataset/legit/001legit.txt": "Star\r\n\r\nsings\n",
            "__MACOSX/fakeNewsDatasets/celebrityDataset/legit/001legit.txt": b"\xff",
        },
        labelled(("Star\n\nsings", "real")),
    ),
    "banking77": (
        'text,category\n"Where, oh where?",card_arrival\n',
        labelled(("Where, oh where?", "card_arrival")),
    ),
    "clinc150": (
        json.dumps({"train": [["set an alarm", "alarm"]], "test": [["wake me", "alarm"]]}),
        labelled(("set an alarm", "alarm")),
    ),
    "sms": (
        {"SMSSpamCollection": "spam\tCall 5550100123 by 9\nham\tOk\n"},
        labelled(("Call 0000000000 by 9", "spam")),
    ),
    "semeval": (
        XML,
        [{"text": "Soup & bread were cold.", "aspect": "bread", "label": "conflict"}],
    ),
    "wmt": (
        {
            "test/newstest2016-ende-src.en.sgm": SEGMENTS.format("A & B"),
            "test/newstest2016-ende-ref.de.sgm": SEGMENTS.format("A und B"),
            "test/newstest2016-deen-ref.en.sgm": SEGMENTS.format("Other"),
        },
        [{"source": "A & B", "reference": "A und B"}],
    ),
}


def publish(path, content):
    path.parent.mkdir(exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
        return
    files = {name: one.encode() if isinstance(one, str) else one for name, one in content.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name, data in files.items():
                zipped.writestr(name, data)
        return
    with tarfile.open(path, "w:gz") as tarred:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tarred.addfile(member, io.BytesIO(data))


@pytest.fixture
def prepare(tmp_path, monkeypatch, capsys):
    def run(name, content, rows=()):
        orders = {file.path: list(map(command.row_key, rows)) for file in SETS[name]}
        (tmp_path / "orders").write_bytes(lzma.compress(json.dumps(orders).encode()))
        monkeypatch.setattr(command, "ORDERS", tmp_path / "orders")
        for file in SETS[name] if content else ():
            publish(tmp_path / "downloads" / file.source.name, content)
        code = main(["prepare", name, "--offline", "--data", str(tmp_path)])
        return code, capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", STAND_INS)
def test_each_set_gives_its_listed_rows_in_order(prepare, tmp_path, name):
    content, rows = STAND_INS[name]
    assert prepare(name, content, rows)[0] == 0
    with gzip.open(tmp_path / SETS[name][0].path) as lines:
        assert list(map(json.loads, lines)) == rows


def test_every_file_of_rows_has_its_order():
    files = {file.path for files in SETS.values() for file in files if isinstance(file, RowsFile)}
    orders = json.loads(lzma.decompress(command.ORDERS.read_bytes()))
    assert orders.keys() == files
    assert not set(orders["data/sst2/train.jsonl.gz"]) & set(orders["data/sst2/test.jsonl.gz"])


def test_a_source_with_another_label_is_not_called_the_same(prepare):
    rows = labelled(("Dull .", "negative"), ("A fine ( 1/2 )", "negative"))
    code, table = prepare("sst2", STAND_INS["sst2"][0], rows)
    assert code == 3
    assert "the source lacks 1 of 2 rows" in table


def test_glove_keeps_plain_words_and_marks(prepare, tmp_path):
    words = ["the", ",", "a", "'s", "1990", "u.s.", "café", "mid-1990s", "—"]
    vectors = "".join(f"{word} 0.1 0.2\n" for word in words)
    code, table = prepare("glove", {"glove.6B.100d.txt": vectors, "glove.6B.50d.txt": "no 1\n"})
    kept = gzip.decompress((tmp_path / SETS["glove"][0].path).read_bytes()).decode()
    assert kept == "the 0.1 0.2\n, 0.1 0.2\nmid-1990s 0.1 0.2\n"
    assert code == 3
    assert "another hash" in table


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("conll", None, "get it at https://"),
        ("imdb", "<html>", "cannot be read"),
        ("sst2", {"README": ""}, "holds none of it"),
    ],
)
def test_what_cannot_be_had_is_named_and_not_written(prepare, tmp_path, name, content, reason):
    code, table = prepare(name, content)
    assert code == 3
    assert reason in table
    assert not (tmp_path / "data").exists()


def test_a_download_is_kept_and_a_failed_one_is_named(tmp_path):
    (tmp_path / "pairs.txt").write_bytes(b"hot cold\n")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        there, gone = (
            replace(
                SETS["antonyms"][0],
                source=Published(name, f"http://127.0.0.1:{server.server_port}/{name}"),
                sha256=hashlib.sha256(b"hot cold\n").hexdigest(),
            )
            for name in ("pairs.txt", "gone.txt")
        )
        states = [command.prepare(file, tmp_path / "out", False) for file in (there, gone)]
        server.shutdown()
    assert states[0] == command.prepare(there, tmp_path / "out", True) == "as measured"
    assert "404" in states[1]
    assert gzip.decompress((tmp_path / "out" / there.path).read_bytes()) == b"hot cold\n"
