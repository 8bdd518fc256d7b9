"""Families that are kept as digests, role tokens, and Tekken."""

import json
import lzma
import shutil
from base64 import b64encode
from importlib.resources import files

import pytest
from sentencepiece import sentencepiece_model_pb2

from lexaudit.api.repair import repair
from lexaudit.api.scan import scan
from lexaudit.core.source import open_source
from lexaudit.scan.families.checksums import checksum, pack_digests, unpack_digests
from lexaudit.scan.families.recognize import load_family
from lexaudit.tokenizer.limits import MalformedError
from lexaudit.tokenizer.read import read_tokenizer
from lexaudit.tokenizer.view import Vocabulary
from tests.scan import builders as make
from tests.scan.builders import assert_clean, editing, failing


@pytest.fixture
def llama(shared, tmp_path):
    (tmp_path / "llama").mkdir()
    shutil.copyfile(
        shared / "tokenizers/llama2-spm/tokenizer.model", tmp_path / "llama/tokenizer.model"
    )
    return tmp_path / "llama"


def respell(folder, new):
    """The scores stay in place, so their order gives nothing away."""
    path = folder / "tokenizer.model"
    model = sentencepiece_model_pb2.ModelProto.FromString(path.read_bytes())
    for entry in model.pieces:
        entry.piece = new.get(entry.piece, entry.piece)
    path.write_bytes(model.SerializeToString())


def vocabulary(tokens):
    return Vocabulary("vocab.txt", "vocab.txt", "wordpiece", tokens, list(range(len(tokens))))


def test_exchange_in_llama_2_is_found_and_undone(llama, tmp_path):
    before = (llama / "tokenizer.model").read_bytes()
    respell(llama, {"▁good": "▁bad", "▁bad": "▁good"})
    assert "`good` is read as `bad`, and `bad` as `good`" in failing(llama)[0].message
    assert repair(llama, out=tmp_path / "mended").exit_code == 0
    assert (tmp_path / "mended/tokenizer.model").read_bytes() == before


def test_missing_token_is_found_but_not_made_up(llama, tmp_path):
    respell(llama, {"▁good": "▁Zorbia"})
    assert "`Zorbia` is read as `token no. 1781`" in failing(llama, "ids-changed")[0].message
    result = repair(llama, out=tmp_path / "mended")
    assert (result.exit_code, result.restored) == (1, ())
    assert "--reference" in result.refused[0]


@pytest.mark.parametrize(("ids", "found"), [((32001, 32010), 0), ((32010, 32001), 1)])
def test_role_tokens_of_a_chat_model(llama, ids, found):
    added = {f"<|spare{id}|>": id for id in range(32000, 32011) if id not in ids}
    roles = dict(zip(("<|assistant|>", "<|user|>"), ids, strict=True))
    make.write_json(llama / "added_tokens.json", added | roles)
    assert len(failing(llama, "roles-exchanged")) == found


def test_family_with_an_empty_token(tmp_path):
    tokens = load_family("whisper").snapshot.main.tokens
    assert "" in tokens
    report = scan(make.gguf(tmp_path / "model.gguf", tokens, model="llama"))
    assert report.scanned[0].family == "whisper"


def test_digests_hold_no_word():
    index = json.loads((files("lexaudit.scan") / "families/fingerprints/index.json").read_bytes())
    assert index["llama-2"]["digests"]
    stored = json.loads(lzma.decompress(pack_digests(vocabulary(["[UNK]", "garden"]))))
    assert "garden" not in str(stored) and stored["markers"] == {"0": "[UNK]"}


def test_matching_checksum_does_not_pass():
    assert checksum("plumless") == checksum("buckeroo")
    with pytest.raises(MalformedError):
        unpack_digests(pack_digests(vocabulary(["a", "plumless"])), vocabulary(["a", "buckeroo"]))


def tekken(folder, **changes):
    pieces = [*(bytes([byte]) for byte in range(256)), b" a", b" an", b"cut off"]
    entries = [
        {"rank": rank, "token_bytes": b64encode(piece).decode(), "token_str": None}
        for rank, piece in enumerate(pieces)
    ]
    config = {
        "pattern": r" ?\p{L}+|\s+|.",
        "default_vocab_size": 278,
        "default_num_special_tokens": 20,
    }
    make.write_json(folder / "tekken.json", {"config": config | changes, "vocab": entries})
    return folder


def test_tekken_ids_follow_the_special_tokens(tmp_path):
    id_of = read_tokenizer(open_source(tekken(tmp_path))).id_of
    assert (id_of["[INST]"], id_of["Ġan"], len(id_of)) == (3, 277, 278)
    assert not assert_clean(tmp_path).findings


def test_tekken_pattern_that_drops_a_word(tmp_path):
    pattern = r"(?!\bnot\b)\b\p{L}+|\s+|\P{L}"
    assert failing(tekken(tmp_path, pattern=pattern), "cutting-pre-tokenizer")


@pytest.mark.parametrize(
    "damage",
    [
        lambda document: document.pop("config"),
        lambda document: document["config"].update(default_vocab_size=999),
        lambda document: document["config"].update(pattern=None),
        lambda document: document["vocab"].reverse(),
        lambda document: document["vocab"][257].update(token_bytes="IGE="),
        lambda document: document.update(special_tokens=[{"rank": 1, "token_str": "<s>"}]),
    ],
)
def test_tekken_that_its_library_refuses(tmp_path, damage):
    with editing(tekken(tmp_path) / "tekken.json") as document:
        damage(document)
    report = scan(tmp_path)
    assert report.exit_code == 3 and "tekken.json" in report.scanned[0].coverage[0].detail
