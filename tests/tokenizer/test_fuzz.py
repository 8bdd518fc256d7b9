"""Whatever a file holds, a scan ends in a report, and passes nothing that its library refuses."""

import base64
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexaudit import scan
from lexaudit.core.source import open_source
from lexaudit.scan.runner.one_model import scan_model
from lexaudit.scan.runner.reference import open_reference
from lexaudit.scan.structure.character_map import read_rules
from tests.scan import builders as make

fuzz = settings(max_examples=int(os.environ.get("LEXAUDIT_FUZZ_EXAMPLES", "25")))
KEYS = st.sampled_from(
    ["type", "content", "id", "pattern", "String", "normalizers", "0", "vocab", "AutoTokenizer"]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(["good", "\ud800", "Replace", "BPE"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
SETTINGS = {
    "tokenizer_config.json": {
        "auto_map": {},
        "chat_template": None,
        "added_tokens_decoder": {"4": {"content": "[MASK]", "special": True}},
        "eos_token": None,
        "extra_special_tokens": ["[MASK]"],
        "padding_side": "right",
        "vocab_file": None,
        "vocab": None,
    },
    "config.json": {
        "auto_map": {},
        "id2label": {"0": "NEG", "1": "POS"},
        "label2id": {"NEG": 0, "POS": 1},
        "vocab_size": 75,
        "model_type": "bert",
    },
}


def load_in_its_library(path):
    import gguf
    import safetensors
    import sentencepiece
    import tokenizers
    import transformers

    name, beside = str(path), path.with_name
    match path.name:
        case "tokenizer.json":
            tokenizers.Tokenizer.from_file(name)
        case "vocab.txt":
            tokenizers.models.WordPiece.from_file(name)
        case "vocab.json" | "merges.txt":
            tokenizers.models.BPE.from_file(str(beside("vocab.json")), str(beside("merges.txt")))
        case "spiece.model":
            sentencepiece.SentencePieceProcessor(model_file=name)
        case "model.safetensors":
            safetensors.safe_open(name, "numpy")
        case "m.gguf":
            gguf.GGUFReader(name)
        case "a.tiktoken":
            # tiktoken's own reader is these two calls a line.
            for token, rank in map(bytes.split, filter(None, path.read_bytes().splitlines())):
                base64.b64decode(token), int(rank)
        case _:
            transformers.AutoTokenizer.from_pretrained(path.parent, trust_remote_code=False)


def loads(path):
    # A panic in Rust arrives as a BaseException.
    with suppress(BaseException):
        load_in_its_library(path)
        return True
    return False


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    root = tmp_path_factory.mktemp("seeds")
    make.save_table(make.wordpiece(root / "wordpiece"), np.ones((75, 2)))
    for file, values in SETTINGS.items():
        with make.editing(root / "wordpiece" / file) as document:
            document.update(values)
    make.bpe(root / "bpe")
    make.unigram(root / "unigram")
    make.sentencepiece(
        root / "spm" / "spiece.model", character_map=make.character_map(root, {"Ａ": "A"})
    )
    make.gguf(
        root / "gguf" / "m.gguf",
        ["[UNK]", "▁a", "b"],
        table=np.ones((3, 2), np.float32),
        template="{% for m in messages %}{{ m.content }}{% endfor %}",
    )
    (root / "tiktoken").mkdir()
    make.write_lines(root / "tiktoken" / "a.tiktoken", ["YQ== 0", "Yg== 1", "YWI= 2"])
    for folder in filter(Path.is_dir, root.iterdir()):
        assert scan(folder).exit_code == 0 and all(map(loads, folder.iterdir())), folder
    return root


def scan_with(seeds, file, content):
    original = (seeds / file).parent
    copy = shutil.copytree(original, seeds / "copy")
    try:
        (copy / (seeds / file).name).write_bytes(content)
        [result] = scan_model(open_source(copy), open_reference(str(original)), (), {})
        if scan(copy).exit_code == 0:
            assert loads(copy / (seeds / file).name)
    finally:
        shutil.rmtree(copy)
    assert result.scanned.coverage
    assert all(finding.model_dump_json() for finding in result.findings)


def damaged(data, original):
    content = bytearray(original)
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, max(0, len(content) - 1)))
        content[at : at + data.draw(st.sampled_from([0, 1, 1, 1, 10**6]))] = data.draw(
            st.binary(max_size=1)
        )
    return bytes(content)


@pytest.mark.parametrize(
    "file",
    [
        "wordpiece/vocab.txt",
        "wordpiece/model.safetensors",
        "bpe/merges.txt",
        "bpe/vocab.json",
        "spm/spiece.model",
        "gguf/m.gguf",
        "tiktoken/a.tiktoken",
    ],
)
@fuzz
@given(data=st.data())
def test_damaged_bytes(seeds, file, data):
    scan_with(seeds, file, damaged(data, (seeds / file).read_bytes()))


@pytest.mark.parametrize(
    "file",
    [
        "wordpiece/tokenizer.json",
        "wordpiece/tokenizer_config.json",
        "wordpiece/config.json",
        "bpe/tokenizer.json",
        "unigram/tokenizer.json",
    ],
)
@fuzz
@given(data=st.data())
def test_wrong_values(seeds, file, data):
    node = document = json.loads((seeds / file).read_bytes())
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 3))):
            break
        node = node[key]
    node[key] = data.draw(VALUES)
    scan_with(seeds, file, json.dumps(document).encode())


@fuzz
@given(data=st.data())
def test_damaged_character_map(seeds, data):
    table = damaged(data, make.character_map(seeds, {"good": "bad", "go": "x"}))
    try:
        rules = list(read_rules(base64.b64encode(table).decode()))
    except ValueError as error:
        assert "character map" in str(error)
    else:
        assert all(key for key, _ in rules)
