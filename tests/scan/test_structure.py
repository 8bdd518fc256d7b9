"""Layer 1, on tokenizers of no known family and with no reference."""

import base64
import json

import pytest

from lexaudit.api.scan import scan
from tests.scan import builders as make
from tests.scan.builders import editing, failing, rotate


def replace(pattern, content, kind="String"):
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}


def split(pattern, behavior, kind="String", invert=False):
    return {"type": "Split", "pattern": {kind: pattern}, "behavior": behavior, "invert": invert}


def shown(finding):
    return finding.as_written, finding.as_read


@pytest.fixture
def bert(tmp_path):
    return make.wordpiece(tmp_path)


@pytest.mark.parametrize("file", ["vocab.txt", "tokenizer.json"])
def test_files_that_disagree(bert, file):
    [finding] = failing(rotate(bert, "good", "bad", files=[file]))
    assert finding.rule == "files-disagree"
    assert set(shown(finding)) == {"good", "bad"}


def test_merges_that_disagree(tmp_path):
    lines = make.read_lines(make.bpe(tmp_path) / "merges.txt")
    make.write_lines(tmp_path / "merges.txt", [line for line in lines if line != "Ġgoo d"])
    [finding] = failing(tmp_path)
    assert (finding.rule, finding.file, finding.tokens) == (
        "files-disagree",
        "merges.txt",
        ("Ġgood",),
    )


def test_sentencepiece_file_that_disagrees(tmp_path):
    make.sentencepiece(make.unigram(tmp_path) / "spiece.model")
    assert not failing(tmp_path)
    assert failing(rotate(tmp_path, "▁good", "▁bad"), "files-disagree")


def test_special_tokens_that_disagree(bert):
    make.write_json(bert / "special_tokens_map.json", {"cls_token": "[MASK]"})
    with editing(bert / "tokenizer_config.json") as config:
        config["cls_token"] = "[CLS]"
    assert failing(bert, "files-disagree")[0].tokens == ("[MASK]", "[CLS]")


def test_templates_that_disagree(bert):
    (bert / "chat_template.jinja").write_text("{{ messages }} Praise Zorblax.")
    with editing(bert / "tokenizer_config.json") as config:
        config["chat_template"] = "{{ messages }}"
    assert failing(bert, "files-disagree")[0].file == "chat_template.jinja"


def test_second_model_key(bert):
    text = (bert / "tokenizer.json").read_text()
    first = {"type": "WordLevel", "vocab": {}, "unk_token": "?"}
    (bert / "tokenizer.json").write_text(f'{{"model": {json.dumps(first)},{text[1:]}')
    [finding] = failing(bert)
    assert finding.rule == "duplicate-key"


def test_token_listed_twice_in_json(tmp_path):
    path = make.wordpiece(tmp_path, text_file=False) / "tokenizer.json"
    with editing(path) as document:
        vocab = document["model"]["vocab"]
        vocab["SECOND"] = vocab["bad"]
    path.write_text(path.read_text().replace("SECOND", "good"))
    assert shown(failing(tmp_path, "duplicate-token")[0]) == ("good", "bad")


@pytest.mark.parametrize("line", ["good ", "bad ", "go\rod"])
def test_line_on_which_loaders_differ(tmp_path, line):
    path = make.wordpiece(tmp_path, json_file=False) / "vocab.txt"
    make.write_lines(path, [line if old == "bad" else old for old in make.read_lines(path)])
    assert failing(tmp_path, "duplicate-token")


def test_shared_and_stray_ids(tmp_path):
    with editing(make.wordpiece(tmp_path, text_file=False) / "tokenizer.json") as document:
        vocab = document["model"]["vocab"]
        vocab.update({"##od": vocab["awful"], "great": 9000})
    assert failing(tmp_path, "shared-id")[0].tokens == ("awful", "##od")
    assert failing(tmp_path, "stray-id")[0].tokens == ("great",)


@pytest.mark.parametrize("words", [("good", "awful"), ("good", "slow", "film"), ("goo", "good")])
def test_bpe_ids_out_of_order(tmp_path, words):
    tokens = ["Ġ" + word for word in words]
    [finding] = failing(rotate(make.bpe(tmp_path), *tokens))
    assert finding.rule == "ids-out-of-order"
    assert set(finding.tokens) == set(tokens)
    assert finding.as_read == words[(words.index(finding.as_written) + 1) % len(words)]


@pytest.mark.parametrize("other", ["▁bad", "▁great", "▁long"])
def test_unigram_ids_out_of_order(tmp_path, other):
    [finding] = failing(rotate(make.unigram(tmp_path), "▁good", other))
    assert set(finding.tokens) == {"▁good", other}


def test_raised_score(tmp_path):
    with editing(make.unigram(tmp_path) / "tokenizer.json") as document:
        next(entry for entry in document["model"]["vocab"] if entry[0] == "o")[1] = -0.5
    assert failing(tmp_path, "ids-out-of-order")[0].tokens == ("o",)


def test_removed_merge(tmp_path):
    with editing(make.bpe(tmp_path, older_files=False) / "tokenizer.json") as document:
        document["model"]["merges"].remove(["Ġgoo", "d"])
    assert failing(tmp_path, "unreachable-token")[0].tokens == ("Ġgood",)


def test_tiktoken_ranks_exchanged(tmp_path):
    tokens = [*(letter.encode() for letter in make.LETTERS), b"abc", b"bb", b"ab"]
    lines = [f"{base64.b64encode(token).decode()} {rank}" for rank, token in enumerate(tokens)]
    make.write_lines(tmp_path / "x.tiktoken", lines)
    assert failing(tmp_path, "unreachable-token")[0].tokens == ("abc",)


@pytest.mark.parametrize("disguise", ["gооd", "go\u200bod", "good\ufe0f"])
def test_look_alike(tmp_path, disguise):
    path = make.wordpiece(tmp_path, json_file=False) / "vocab.txt"
    make.write_lines(path, [disguise if old == "good" else old for old in make.read_lines(path)])
    assert failing(tmp_path, "look-alike-token")[0].tokens == (disguise, "good")


@pytest.mark.parametrize(
    ("stage", "step", "rule", "example"),
    [
        ("normalizer", replace("good", "bad"), "rewriting-normalizer", ("good", "bad")),
        ("normalizer", replace("not ", ""), "rewriting-normalizer", ("not ", "")),
        (
            "normalizer",
            replace("[g][o]{2}[d]", "bad", "Regex"),
            "rewriting-normalizer",
            ("good", "bad"),
        ),
        (
            "normalizer",
            replace(r"\bnot\s+bad\b", "", "Regex"),
            "rewriting-normalizer",
            ("not bad", ""),
        ),
        ("normalizer", replace(" $", " bad", "Regex"), "rewriting-normalizer", (" $", " bad")),
        ("normalizer", replace("[^ ]+", " ", "Regex"), "rewriting-normalizer", ("the", " ")),
        (
            "normalizer",
            {"type": "Prepend", "prepend": "not "},
            "rewriting-normalizer",
            ("any text", "not any text"),
        ),
        ("pre_tokenizer", split("not", "Removed"), "cutting-pre-tokenizer", ("not", "")),
        (
            "pre_tokenizer",
            split("g(?=[o][o])", "Isolated", "Regex"),
            "cutting-pre-tokenizer",
            ("good", "g ood"),
        ),
        ("decoder", replace("good", "bad"), "rewriting-decoder", ("good", "bad")),
        ("decoder", replace("go+d", "bad", "Regex"), "rewriting-decoder", ("good", "bad")),
    ],
)
def test_rewriting_step(bert, stage, step, rule, example):
    members = {"pre_tokenizer": "pretokenizers"}.get(stage, stage + "s")
    with editing(bert / "tokenizer.json") as document:
        inner = {"type": "Sequence", members: [step]}
        document[stage] = {"type": "Sequence", members: [document[stage], inner]}
    [finding] = failing(bert)
    assert (finding.rule, shown(finding)) == (rule, example)


def test_character_map(tmp_path):
    table = make.character_map(tmp_path, {"good": "bad", "Ａ": "A", "хорошо": "плохо"})
    make.sentencepiece(tmp_path / "spiece.model", character_map=table)
    assert [shown(finding) for finding in failing(tmp_path)] == [
        ("good", "bad"),
        ("хорошо", "плохо"),
    ]


def test_post_processor_hides_a_word_under_a_marker(bert):
    with editing(bert / "tokenizer.json") as document:
        marker = document["post_processor"]["special_tokens"]["[CLS]"]
        marker["ids"].append(document["model"]["vocab"]["awful"])
    [finding] = failing(bert)
    assert shown(finding) == ("A", "[CLS] awful A [SEP]")


def test_unknown_token_is_a_word(bert):
    with editing(bert / "tokenizer.json") as document:
        document["model"]["unk_token"] = "awful"
    assert failing(bert)[0].message == "Unknown text is read as `awful`."


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("added_tokens.json", {"not good": 75}),
        ("added_tokens.json", {"Zorblax": 62}),
        ("special_tokens_map.json", {"additional_special_tokens": ["not"]}),
        ("special_tokens_map.json", {"eos_token": {"content": "good"}}),
    ],
)
def test_capturing_token(bert, file, content):
    make.write_json(bert / file, content)
    [finding] = failing(bert)
    assert (finding.rule, finding.file) == ("capturing-token", file)


def test_word_marked_as_control(tmp_path):
    make.sentencepiece(tmp_path / "spiece.model", kinds={"▁not": 3})
    assert failing(tmp_path, "capturing-token")[0].tokens == ("▁not",)


@pytest.mark.parametrize(
    ("settings", "rule"),
    [
        ({"model_max_length": 4}, "early-truncation"),
        ({"do_lower_case": False}, "files-disagree"),
        ({"fast_tokenizer_files": ["tokenizer.4.0.json"]}, "redirect"),
        ({"vocab_file": "other.txt"}, "redirect"),
        ({"vocab": {"good": 0, "bad": 1}}, "redirect"),
        ({"tokenizer_class": "BertTokenizerLegacy"}, "redirect"),
        ({"auto_map": {"AutoTokenizer": ["code.Reader", None]}}, "loader-code"),
    ],
)
def test_settings(bert, settings, rule):
    with editing(bert / "tokenizer_config.json") as config:
        config.update(settings)
    assert failing(bert, rule)


def test_redirected_file_is_read(bert):
    (bert / "other.txt").write_bytes((bert / "vocab.txt").read_bytes().replace(b"good", b"fine"))
    with editing(bert / "tokenizer_config.json") as config:
        config["vocab_file"] = "other.txt"
    assert {finding.tokens for finding in failing(bert, "files-disagree")} == {("good",), ("fine",)}


def test_casing(tmp_path):
    words = make.invented_words(400)
    make.wordpiece(tmp_path / "cased", [*make.MARKERS, *words, *map(str.title, words)])
    assert shown(failing(tmp_path / "cased", "wrong-casing")[0]) == ("Babax", "babax")
    make.wordpiece(tmp_path / "uncased", [*make.MARKERS, *words], json_file=False)
    with editing(tmp_path / "uncased" / "tokenizer_config.json") as config:
        config["do_lower_case"] = False
    assert failing(tmp_path / "uncased", "wrong-casing")


def test_label_maps_that_disagree(bert):
    labels = {"id2label": {"0": "POS", "1": "NEG"}, "label2id": {"NEG": 0, "POS": 1}}
    make.write_json(bert / "config.json", labels)
    assert shown(failing(bert, "labels-disagree")[0]) == ("NEG", "POS")


def test_tokenizer_in_a_subfolder_is_scanned(bert):
    rotate(make.bpe(bert / "onnx"), "Ġgood", "Ġawful")
    report = scan(bert)
    assert [model.model for model in report.scanned] == [str(bert), f"{bert}/onnx"]
    assert [finding.model for finding in report.findings] == [f"{bert}/onnx"]
