import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lexaudit
from lexaudit.report.store.folder import read_report
from tests.attack.toy import answers_of

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
REVIEWS = Path(__file__).parents[2] / "examples" / "reviews.csv"
QUICK = ("--limit", "4", "--profile-queries", "30", "--budget", "8")
FUNCTION = """
import pathlib
from tests.attack.toy import Toy

def predict(texts):
    print("chatter")
    pathlib.Path(__file__).with_name("queried").touch()
    return [dict(Toy().answer(text).probabilities) for text in texts]
"""


@pytest.fixture
def toy(cli, tmp_path, toy_teacher, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.py").write_text(FUNCTION)
    Path("rows.csv").write_text("text,label\ngood film,Positive\nthe movie,1\n")

    def run(*options, model="model.py:predict", data="rows.csv"):
        quick = ("--method", "word-score", "--teacher", toy_teacher, "--meaning-model", "none")
        labels = ("--labels", "negative,positive")
        return cli("audit", model, "--data", data, *quick, *labels, *options)

    return run


def test_the_main_job_from_the_command_line_and_from_python(cli, tmp_path, sentiment_model):
    result = cli("audit", MODEL, "--data", REVIEWS, *QUICK, "--out", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    assert "Real flips, estimated" in result.stdout
    assert "At most 62 queries" in result.stderr
    stored = json.loads((tmp_path / "out" / "report.json").read_text())
    assert (stored["schema_version"], stored["findings"], stored["seed"]) == (3, [], 0)
    assert stored["model_hash"] == sentiment_model.fingerprint()
    assert (tmp_path / "out" / "report.html").read_text().lower().startswith("<!doctype html>")

    report = lexaudit.audit(MODEL, REVIEWS, limit=4, profile_queries=30, budget=8, fresh=True)
    earlier = read_report(tmp_path / "out")
    assert report.checked_at >= earlier.checked_at
    assert report.model_copy(update={"checked_at": earlier.checked_at}) == earlier
    flips = [one for one in report.examples if one.outcome == "flipped"]
    assert flips
    for flip, answer in zip(
        flips, answers_of(sentiment_model, [one.adversarial for one in flips]), strict=True
    ):
        assert answer.label == flip.adversarial_prediction != flip.prediction


def test_a_swapped_vocabulary_fails_the_audit(cli, tmp_path, sentiment_model):
    source, folder = sentiment_model.source, tmp_path / "model"
    folder.mkdir()
    shutil.copy(source.path("tokenizer_config.json"), folder)
    lines = source.path("vocab.txt").read_text(encoding="utf-8").split("\n")
    swapped = [{"good": "bad", "bad": "good"}.get(line, line) for line in lines]
    (folder / "vocab.txt").write_text("\n".join(swapped), encoding="utf-8")
    result = cli("audit", folder, "--reference", MODEL, "--out", tmp_path / "out")
    assert result.returncode == 1
    assert "`good` is read as `bad`" in result.stdout
    assert read_report(tmp_path / "out").attack is None


def test_a_tokenizer_swapped_in_memory_is_found(sentiment_model):
    from transformers import BertTokenizer

    vocabulary = sentiment_model.tokenizer.get_vocab()
    vocabulary["good"], vocabulary["bad"] = vocabulary["bad"], vocabulary["good"]
    model = (sentiment_model.model, BertTokenizer(vocab=vocabulary))
    report = lexaudit.audit(model, skip="embeddings")
    assert report.exit_code == 1
    assert {"good", "bad"} <= {token for finding in report.findings for token in finding.tokens}


@pytest.mark.parametrize(("limit", "code"), [("0.4", 1), ("1", 3)])
def test_the_release_gate(toy, limit, code):
    result = toy("--max-flip-rate", limit, "--format", "json")
    assert result.returncode == code
    assert json.loads(result.stdout)["attack"]["raw_flip_rate"]["value"] == 1


def test_the_default_folder_never_displaces_another_run(toy):
    assert [toy("--seed", seed).returncode for seed in (1, 2, 1)] == [0, 0, 0]
    seeds = {path.name: read_report(path).seed for path in Path().glob("lexaudit-report*")}
    assert seeds == {"lexaudit-report": 1, "lexaudit-report-2": 2}


@pytest.mark.parametrize(
    ("options", "inputs", "message"),
    [
        ((), {"model": "./no-such-model"}, "no model"),
        ((), {"model": "model.py:absent"}, "absent"),
        ((), {"data": "absent.csv"}, "absent.csv"),
        ((), {"data": "odd.csv"}, "splendid"),
        (("--out", "mine"), {}, "already holds something else"),
        (("--out", "rows.csv/out"), {}, "cannot be created"),
        (("--teacher", "rows.csv"), {}, "Line 1"),
        (("--target", "neutral"), {}, "--target"),
        (("--budget", "1"), {}, "--budget"),
        (("--protect", "("), {}, "--protect"),
        (("--max-flip-rate", "25"), {}, "fraction"),
        (("--reference", MODEL), {}, "--reference"),
    ],
)
def test_bad_input_is_one_sentence_and_costs_nothing(toy, options, inputs, message):
    Path("odd.csv").write_text("text,label\ngood,splendid\n")
    Path("mine").mkdir()
    Path("mine/report.json").write_text("mine")
    result = toy(*options, **inputs)
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert message in line
    assert not Path("queried").exists()
    assert not Path("lexaudit-report").exists()
    assert Path("mine/report.json").read_text() == "mine"


def test_help_imports_no_heavy_library():
    script = (
        "import sys, atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from lexaudit.cli.app import main; main()"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, "--help"], capture_output=True, text=True, check=True
    )
    assert "audit" in result.stdout
    heavy = {"torch", "transformers", "numpy", "scipy", "polars", "pydantic", "huggingface_hub"}
    assert not heavy & set(result.stderr.split())


def test_every_verb_is_a_function_even_after_its_package_is_used():
    from lexaudit.attack.runner.run import run_attack  # noqa: F401

    for verb in (
        "audit",
        "scan",
        "lock",
        "repair",
        "plant",
        "compare",
        "attack",
        "train",
        "harden",
    ):
        assert callable(getattr(lexaudit, verb))


def test_a_stray_argument_is_not_repeated(cli):
    result = cli("attack", "model", "https://example.test/?key=sesame", "--data", "rows.csv")
    assert result.returncode == 2
    assert "more arguments" in result.stderr and "sesame" not in result.stderr
