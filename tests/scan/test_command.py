import re
import subprocess
import sys
from pathlib import Path

import pytest

from lexaudit.api.scan import scan
from lexaudit.core.report import Report
from lexaudit.scan.catalogue import RULES
from lexaudit.scan.sandbox import run as sandbox
from lexaudit.tokenizer import limits
from tests.scan import builders as make
from tests.scan.builders import editing, rotate

ROOT = Path(__file__).parents[2]


@pytest.fixture
def swapped(tmp_path):
    return rotate(make.bpe(tmp_path / "swapped"), "Ġgood", "Ġawful")


@pytest.mark.parametrize("format", ["text", "json", "sarif", "markdown"])
def test_exit_codes_in_every_format(cli, tmp_path, swapped, format):
    clean = make.bpe(tmp_path / "clean")
    (tmp_path / "empty").mkdir()
    runs = [[clean], [clean, swapped], [clean, tmp_path / "missing"], [clean, tmp_path / "empty"]]
    assert [cli("scan", *run, "--format", format).returncode for run in runs] == [0, 1, 2, 3]


def test_text_and_json(cli, swapped):
    assert "`good` is read as `awful`" in cli("scan", swapped).stdout
    report = Report.model_validate_json(cli("scan", swapped, "--format", "json").stdout)
    assert report.findings[0].tokens == ("Ġgood", "Ġawful")


@pytest.mark.parametrize(
    ("ignore", "code"),
    [
        ("ids-out-of-order=a drill", 0),
        ("ids-out-of-order:good,awful=a drill", 0),
        ("ids-out-of-order:good=a drill", 1),
        ("shared-id=a drill", 1),
        ("ids-out-of-order", 2),
        ("ids-out-of-order= ", 2),
        ("no-such-rule=a drill", 2),
    ],
)
def test_ignoring_takes_a_rule_and_a_reason(cli, swapped, ignore, code):
    assert cli("scan", swapped, "--ignore", ignore).returncode == code


def test_tokens_are_escaped(cli, tmp_path):
    with editing(make.wordpiece(tmp_path) / "tokenizer.json") as document:
        document["normalizer"] = {
            "type": "Replace",
            "pattern": {"String": "a\x1b[2J\u202e\n"},
            "content": "b",
        }
    output = cli("scan", tmp_path).stdout
    assert r"a\x1b[2J\u202e\n" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        (
            "tokenizer.json",
            b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
            "LFS pointer",
        ),
        (
            "model.safetensors",
            b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
            "LFS pointer",
        ),
        ("tokenizer.json", b'{"model": {"vocab": {"a', "cut short"),
        ("tokenizer_config.json", b'{"a":' * 100 + b"1" + b"}" * 100, "nested deeper"),
        ("tokenizer_config.json", b"[" * 100_000, "nested deeper"),
        ("vocab.txt", b"a\n" * 40_000, "over the limit"),
        ("spiece.model", b"\n\x07\n\x05<unk>", "cut short"),
        ("model.gguf", b"GGUF\3\0\0\0" + b"\xff" * 16, "over the limit"),
    ],
    ids=range(8),
)
def test_unreadable_file(cli, tmp_path, monkeypatch, file, content, cause):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 60_000 if file == "vocab.txt" else 2**20)
    (make.wordpiece(tmp_path) / file).write_bytes(content)
    result = cli("scan", tmp_path)
    assert result.returncode == 3
    assert file in result.stdout and cause in result.stdout


@pytest.mark.parametrize("pattern", [r"^(a|a|aa)+\d", r"(.*)(.*)(.*)(.*)(.*)(.*)\1\2\d"])
def test_endless_pattern_is_stopped(tmp_path, monkeypatch, pattern):
    monkeypatch.setattr(sandbox, "SECONDS", 1)
    tokens = [*make.MARKERS, *("a" * 24 + word for word in make.invented_words(300))]
    with editing(make.wordpiece(tmp_path, tokens) / "tokenizer.json") as document:
        document["normalizer"] = {
            "type": "Replace",
            "pattern": {"Regex": pattern},
            "content": "",
        }
    report = scan(tmp_path)
    assert not report.complete
    assert "its steps" in report.scanned[0].coverage[0].detail


def test_hub_cache(tmp_path, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    rotate(make.bpe(tmp_path / "models--acme--one/snapshots/abc"), "Ġgood", "Ġawful")
    (tmp_path / "models--acme--pictures/snapshots/abc").mkdir(parents=True)
    report = scan(cache=True)
    assert (len(report.scanned), report.exit_code) == (1, 1)


def test_base_install_is_enough(model):
    code = (
        "import sys, lexaudit; lexaudit.scan(sys.argv[1], reference=sys.argv[1]); lexaudit.repair;"
        "print({'torch', 'transformers', 'scipy', 'ray'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, model], text=True) == "set()\n"


def test_each_rule_is_documented():
    headings = re.findall(
        r"^### (\S+)$", (ROOT / "docs/rules.md").read_text(encoding="utf-8"), re.M
    )
    assert headings == list(RULES)
