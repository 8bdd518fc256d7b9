"""What a released version wrote must open in every later one."""

import json
import shutil
from pathlib import Path

import pytest

import lexaudit
from lexaudit.attack.profile import read_profile
from lexaudit.core.errors import InputError
from lexaudit.core.run_log import RunLog
from lexaudit.report.folder import read_report
from tests.attack.toy import Toy, toy_options

VERSION_1 = Path(__file__).with_name("stored") / "run-v1"
ROWS = [("good film", "positive"), ("the film", "positive"), ("good movie", "negative")]


def test_a_version_1_report_and_profile_open():
    report = read_report(VERSION_1)
    assert [one.adversarial for one in report.examples] == ["fine film", None, None]
    assert report.attack.raw_flip_rate.value == 0.5
    profile = read_profile(VERSION_1, "toy", Toy().fingerprint())
    assert profile.log_odds["good"] == (-2.01, 2.01)


def test_a_version_1_run_log_resumes(tmp_path, toy_teacher, monkeypatch):
    # A run is resumed only by the release that began it, whose searches it holds.
    monkeypatch.setattr("lexaudit.api.evaluation.__version__", "0.1.0")
    shutil.copy(VERSION_1 / "run.jsonl", tmp_path)
    model = Toy()
    report = lexaudit.attack(model, ROWS, out=tmp_path, **toy_options(toy_teacher))
    assert report.examples == read_report(VERSION_1).examples
    assert not model.received


def test_newer_versions_are_refused(tmp_path):
    for name in ("run.jsonl", "profile.json"):
        first = json.loads((VERSION_1 / name).read_text().splitlines()[0])
        (tmp_path / name).write_text(json.dumps({**first, "schema_version": 99}) + "\n")
    with pytest.raises(InputError, match="upgrade lexaudit"):
        RunLog(tmp_path / "run.jsonl").stored_identity()
    with pytest.raises(InputError, match="this version of lexaudit"):
        read_profile(tmp_path, "toy", Toy().fingerprint())
