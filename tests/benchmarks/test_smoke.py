"""Each benchmark runs through, on a few invented rows, against the package as it is now."""

import gzip
import json

import pytest

from benchmarks import students
from benchmarks.__main__ import COMMANDS, main
from benchmarks.backdoors import command as backdoors
from benchmarks.backdoors.experiments import Experiment
from benchmarks.classifiers import characters, variations
from benchmarks.hardening import cases as hardening
from benchmarks.transfer.lab import Lab
from lexaudit.students.options import TrainOptions
from tests.scan.builders import wordpiece
from tests.students.toy import reviews, write_vectors


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmark-data")
    files = {students.GLOVE: write_vectors(folder / "vectors").read_text()}
    for name, count in (
        ("imdb/train", 80),
        ("imdb/test", 6),
        ("sst2/dev", 20),
        ("sst2/test", 20),
        ("sst2/train", 40),
    ):
        lines = (json.dumps(row) + "\n" for row in reviews(count, seed=count))
        files[f"data/{name}.jsonl.gz"] = "".join(lines)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(gzip.compress(text.encode()))
    wordpiece(folder / "tokenizers" / "invented")
    return folder


@pytest.fixture
def run(data, monkeypatch, capsys):
    monkeypatch.setenv("LEXAUDIT_CACHE", str(data / "cache"))
    quick = ("imdb", students.GLOVE, TrainOptions(epochs=15))
    monkeypatch.setitem(students.STUDENTS, "imdb", quick)

    def run(*arguments):
        assert main([*arguments, "--data", str(data)]) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_loads_and_takes_the_data_folder(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert "--data FOLDER" in capsys.readouterr().out


def test_missing_data_names_the_command_that_makes_it(tmp_path, capsys):
    assert main(["scaling", "--data", str(tmp_path)]) == 2
    assert "python -m benchmarks prepare" in capsys.readouterr().err


def test_scanner(run):
    assert "| invented | 0 | 0 |" in run("scanner", "clean", "--only", "invented")


def test_students_and_transfer(run, data):
    assert "imdb: 100.0% held out" in run("students", "imdb")
    assert "| After the profile, no meaning check |" in run("transfer", "speed")
    for method in ("word-score", "length", "sentence"):
        assert Lab(data).attack("imdb", 6, method=method).raw.total == 6


def test_classifiers(run, monkeypatch):
    monkeypatch.setattr(variations, "SETS", {"reviews": ("sst2",)})
    monkeypatch.setattr(characters, "_HONEST_SETS", ("sst2",))
    monkeypatch.setattr(students, "SIB_LANGUAGES", ())
    tables = run("classifiers", "variations", "cleaning")
    assert "| `upper-case` | " in tables
    assert "| sst2 | 20 | 0 | 0 |" in tables


def test_swords(run, data):
    votes = {"purchase": [9, 10], "snap up": [0, 3]}
    row = {"before": "She ", "word": "bought", "after": " the tickets.", "votes": votes}
    (data / "data/swords").mkdir()
    (data / "data/swords/dev.jsonl.gz").write_bytes(gzip.compress(json.dumps(row).encode()))
    refused, accepted = (line.split(" | ")[1] for line in run("swords").splitlines()[2:])
    assert refused.startswith("0.0%") and float(accepted.partition("%")[0]) > 50


def test_backdoors(run, monkeypatch):
    monkeypatch.setattr(backdoors, "MODELS", {"sst2": ["DistilBERT"]})
    monkeypatch.setattr(backdoors, "experiments", lambda *row: [Experiment(*row, "before", 1)])
    assert "DistilBERT" in run("backdoors", "sst2")


def test_the_prompted_benchmark_runs_on_its_stand_in(run):
    from benchmarks.classifiers.stand_ins import chat_endpoint

    with chat_endpoint() as url:
        table = run("thresholds", "chat", "--chat-url", url, "--rows", "6").splitlines()
    assert [line.split(" | ")[2] for line in table[2:4]] == ["0 of 6"] * 2


def test_hardening(run, data, monkeypatch):
    monkeypatch.setattr(hardening, "SST2_MODEL", str(students.student("imdb", data)))
    monkeypatch.setattr("benchmarks.hardening.command.CASES", ("sst2",))
    lines = run("hardening", "sst2", "rows", "parts").splitlines()
    titles = {line.split(" | ")[0].removeprefix("| ") for line in lines}
    assert {"Original", "`harden`", "Control", "Written rows", "Without typos"} <= titles
