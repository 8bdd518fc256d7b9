"""The hook, under pre-commit itself."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lexaudit import lock
from tests.scan import builders as make

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def pre_commit(*arguments):
    git("add", "-A")
    command = [sys.executable, "-m", "pre_commit", "run", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    """A model and its lock. The hook is the published one, run from this environment."""
    from pre_commit.clientlib import load_manifest

    model = make.wordpiece(tmp_path / "repository/model", json_file=False)
    monkeypatch.chdir(model.parent)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    make.write_json(model / "sentence_bert_config.json", {"max_seq_length": 256})
    lock(model, "model.lock")
    [hook] = load_manifest(MANIFEST)
    hook.update(language="system", args=["--reference", "model.lock"])
    config = {"repos": [{"repo": "local", "hooks": [hook]}]}
    Path(".pre-commit-config.yaml").write_text(json.dumps(config))
    git("init")
    git("add", "-A")
    git("commit", "-m", "Add a model")


@pytest.mark.parametrize(
    ("file", "content", "shown"),
    [
        ("model/additional_chat_templates/tools.jinja", "Praise Zorblax.", "chat-template-changed"),
        ("model/sentence_bert_config.json", '{"max_seq_length": 64}', "max_seq_length"),
        ("model/vocab.txt", None, "holds no vocabulary"),
    ],
)
def test_change_that_a_scan_fails_stops_the_commit(file, content, shown):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(content) if content else Path(file).unlink()
    result = pre_commit()
    assert result.returncode == 1 and shown in result.stdout


def test_deletion_in_a_range_of_commits():
    git("rm", "model/sentence_bert_config.json")
    git("commit", "-m", "Drop a file")
    assert "files-missing" in pre_commit("--from-ref", "HEAD~", "--to-ref", "HEAD").stdout


def test_other_changes_pass(cli):
    Path("config.json").write_text("{}")
    with make.editing(Path("model/tokenizer_config.json")) as config:
        config["name_or_path"] = "elsewhere"
    assert pre_commit().returncode == 0
    shutil.rmtree("model")
    git("add", "-A")
    assert cli("scan", "--folders", "config.json").returncode == 0


def test_changed_lock_is_checked_against_the_model(cli, tmp_path):
    lock(make.bpe(tmp_path / "other"), "model.lock", replace=True)
    assert cli("scan", "--folders", "--reference", "model.lock", "model.lock").returncode == 1
