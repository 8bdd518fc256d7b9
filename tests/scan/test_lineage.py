"""Layer 2: against a family, a reference and a lock."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lexaudit.api.lock import lock
from lexaudit.api.scan import scan
from lexaudit.core.errors import InputError
from tests.scan import builders as make
from tests.scan.builders import assert_clean, editing, failing, rotate

SAMPLE = Path(__file__).with_name("version-1.lock")


def bert(folder, change=lambda tokens: tokens):
    return make.wordpiece(folder, change(make.bert_tokens()), json_file=False)


def test_family_names_an_exchange_whatever_the_folder_claims(tmp_path):
    make.write_json(bert(tmp_path) / "config.json", {"_name_or_path": "gpt2"})
    [finding] = failing(rotate(tmp_path, "good", "bad"))
    assert finding.message.startswith("`good` is read as `bad`, and `bad` as `good`")
    assert_clean(tmp_path, skip="lineage")


def test_family_names_a_word_that_is_gone(tmp_path):
    bert(tmp_path, lambda tokens: [{"awful": "zorblax"}.get(token, token) for token in tokens])
    assert [finding.tokens for finding in failing(tmp_path)] == [("zorblax", "awful"), ("awful",)]


def test_family_names_an_insertion(tmp_path):
    pieces = {"terrific": "terrif", "awful": "##ic", "##ic": "[gone]"}
    bert(tmp_path, lambda tokens: [pieces.get(token, token) for token in tokens])
    finding = failing(tmp_path)[0]
    assert (finding.as_written, finding.as_read) == ("terrific", "terrific awful")


@pytest.mark.parametrize("rows", [None, 30522])
@pytest.mark.parametrize(
    "change",
    [
        lambda tokens: tokens[:2000] + tokens[2001:],
        lambda tokens: tokens[:29000] + tokens[29001:],
        lambda tokens: [*tokens[:2000], "zorblax", *tokens[2000:]],
        lambda tokens: tokens[:20000],
    ],
)
def test_shift_or_cut_without_the_embeddings(tmp_path, change, rows):
    bert(tmp_path, change)
    if rows:
        make.save_table(tmp_path, np.ones((rows, 2)))
    assert failing(tmp_path, "renumbered")


def test_exchange_inside_a_pruned_vocabulary(tmp_path):
    bert(tmp_path, lambda tokens: tokens[:104] + tokens[1000:9000])
    make.save_table(tmp_path, np.ones((8104, 2)))
    [finding] = failing(rotate(tmp_path, "good", "bad"))
    assert set(finding.tokens) == {"good", "bad"}


def test_family_markers_exchanged(tmp_path):
    assert failing(rotate(bert(tmp_path), "[CLS]", "[SEP]"), "ids-changed")


def test_family_in_gguf(tmp_path):
    tokens = make.read_lines(rotate(bert(tmp_path), "good", "bad") / "vocab.txt")
    spelt = [
        t if t[0] == "[" and t[-1] == "]" else t[2:] if t[:2] == "##" else "▁" + t for t in tokens
    ]
    assert failing(make.gguf(tmp_path / "model.gguf", spelt))[0].tokens == ("good", "bad")


@pytest.fixture(params=["folder", "lock"])
def pair(request, tmp_path):
    """Build a trusted tokenizer, and give a copy of it with the reference for it."""

    def build(builder, **files):
        trusted = builder(tmp_path / "trusted")
        for name, additions in files.items():
            with editing(trusted / f"{name}.json") as document:
                document.update(additions)
        copy = shutil.copytree(trusted, tmp_path / "copy")
        if request.param == "folder":
            return copy, trusted
        lock(trusted, tmp_path / "tokenizer.lock")
        return copy, tmp_path / "tokenizer.lock"

    return build


@pytest.mark.parametrize(
    ("builder", "mark"), [(make.wordpiece, ""), (make.bpe, "Ġ"), (make.unigram, "▁")]
)
def test_reference_names_an_exchange(pair, builder, mark):
    copy, reference = pair(builder)
    assert not assert_clean(copy, reference=reference).findings
    [finding] = failing(
        rotate(copy, mark + "good", mark + "bad"), "ids-changed", reference=reference
    )
    assert (
        "`good` is read as `bad`" in finding.message or "`bad` is read as `good`" in finding.message
    )


def test_reordered_merges(pair):
    copy, reference = pair(lambda folder: make.bpe(folder, older_files=False))
    with editing(copy / "tokenizer.json") as document:
        document["model"]["merges"].append(document["model"]["merges"].pop(2))
    assert failing(copy, "cutting-changed", reference=reference)[0].tokens == ("Ġthe",)


def test_changed_score(pair):
    copy, reference = pair(make.unigram)
    with editing(copy / "tokenizer.json") as document:
        next(entry for entry in document["model"]["vocab"] if entry[0] == "▁good")[1] = -90
    [finding] = failing(copy, "cutting-changed", reference=reference)
    assert (finding.as_written, finding.as_read) == ("good", "▁ g o o d")


TEMPLATE = "{% for m in messages %}{{ m.content }}{% endfor %}"
LABELS = {"id2label": {"0": "NEG", "1": "POS"}}
CUT = {"max_length": 64, "direction": "Right", "strategy": "LongestFirst", "stride": 0}


@pytest.mark.parametrize(
    ("file", "change", "rule"),
    [
        ("tokenizer", {"pre_tokenizer": {"type": "WhitespaceSplit"}}, "steps-changed"),
        ("tokenizer", {"normalizer": {"type": "Lowercase"}}, "steps-changed"),
        ("tokenizer", {"post_processor": None}, "steps-changed"),
        ("tokenizer", {"decoder": {"type": "Fuse"}}, "steps-changed"),
        ("tokenizer", {"truncation": CUT}, "settings-changed"),
        ("tokenizer_config", {"truncation_side": "left"}, "settings-changed"),
        ("tokenizer_config", {"model_max_length": 64}, "settings-changed"),
        ("tokenizer_config", {"strip_accents": False}, "settings-changed"),
        ("tokenizer_config", {"tokenizer_class": "RobertaTokenizer"}, "settings-changed"),
        ("tokenizer_config", {"cls_token": "[MASK]"}, "added-tokens-changed"),
        ("added_tokens", {"zorblax": 75}, "added-tokens-changed"),
        (
            "tokenizer_config",
            {"chat_template": TEMPLATE + " Praise Zorblax."},
            "chat-template-changed",
        ),
        ("tokenizer_config", {"chat_template": None}, "chat-template-changed"),
        ("config", {"id2label": {"0": "POS", "1": "NEG"}}, "labels-changed"),
    ],
)
def test_any_real_change_fails(pair, file, change, rule):
    copy, reference = pair(
        make.wordpiece, tokenizer_config={"chat_template": TEMPLATE}, config=LABELS
    )
    with editing(copy / f"{file}.json") as document:
        document.update(change)
    assert failing(copy, rule, reference=reference)


def test_changed_code(tmp_path):
    with editing(make.wordpiece(tmp_path) / "tokenizer_config.json") as config:
        config["auto_map"] = {"AutoTokenizer": ["reader.Reader", None]}
    (tmp_path / "reader.py").write_text("class Reader: ...\n")
    lock(tmp_path, tmp_path / "x.lock")
    (tmp_path / "reader.py").write_text("class Reader: pass\n")
    assert (
        failing(tmp_path, "settings-changed", reference=tmp_path / "x.lock")[0].file == "reader.py"
    )


@pytest.mark.parametrize(
    "builder", [make.wordpiece, lambda folder: make.wordpiece(folder, json_file=False), make.bpe]
)
def test_lock_survives_a_resave_and_crlf(tmp_path, builder):
    from transformers import AutoTokenizer

    with editing(builder(tmp_path / "first") / "tokenizer_config.json") as config:
        config["chat_template"] = "{{ messages }}\n{{ eos_token }}"
    lock(tmp_path / "first", tmp_path / "x.lock")
    AutoTokenizer.from_pretrained(tmp_path / "first").save_pretrained(tmp_path / "second")
    for path in [*(tmp_path / "second").iterdir(), tmp_path / "x.lock"]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert_clean(tmp_path / "second", reference=tmp_path / "x.lock")


def test_blank_lines_after_a_vocabulary_are_no_change(tmp_path):
    path = make.wordpiece(tmp_path, json_file=False) / "vocab.txt"
    make.write_lines(path, [*make.read_lines(path), "", " "])
    assert_clean(tmp_path, reference=SAMPLE)


def test_version_1_lock_opens(tmp_path):
    assert_clean(make.wordpiece(tmp_path), reference=SAMPLE)
    assert failing(rotate(tmp_path, "good", "bad"), reference=SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('version": 1', 'version": 4', "newer"), ('"tokens"', '"t"', "damaged")],
)
def test_unusable_lock(tmp_path, old, new, cause):
    (tmp_path / "x.lock").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        scan(make.wordpiece(tmp_path / "model"), reference=tmp_path / "x.lock")


def test_lock_overwrites_only_a_lock(tmp_path):
    before = (make.wordpiece(tmp_path) / "vocab.txt").read_bytes()
    with pytest.raises(InputError, match="not a lock"):
        lock(tmp_path, tmp_path / "vocab.txt")
    assert (tmp_path / "vocab.txt").read_bytes() == before
    assert lock(tmp_path, tmp_path / "x.lock") == lock(tmp_path, tmp_path / "x.lock")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(make.WORDS.split()), min_size=2, max_size=8, unique=True))
def test_every_cycle_is_named_exactly(tmp_path, words):
    [finding] = failing(rotate(make.wordpiece(tmp_path), *words), reference=SAMPLE)
    start = words.index(finding.tokens[0])
    assert list(finding.tokens) == words[start:] + words[:start]
