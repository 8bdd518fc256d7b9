"""What a released version wrote must open in every later one."""

import json
import shutil
from pathlib import Path

import pytest

import lexaudit
from lexaudit.attack.profile.words import read_profile
from lexaudit.core.errors import InputError
from lexaudit.core.run_log import RunLog
from lexaudit.models.oracle import Budget, Oracle, Query
from lexaudit.report.store.folder import read_report
from tests.attack.toy import Toy, toy_options

VERSION_1 = Path(__file__).with_name("stored") / "run-v1"
ROWS = [("good film", "positive"), ("the film", "positive"), ("good movie", "negative")]


def test_a_version_1_report_and_profile_open():
    report = read_report(VERSION_1)
    assert [one.adversarial for one in report.examples] == ["fine film", None, None]
    assert report.attack.methods[0].raw_flip_rate.value == 0.5
    assert (report.attack.flip_rate.value, report.attack.untried_rows) == (1, 1)
    profile = read_profile(VERSION_1, "toy", Toy().fingerprint())
    assert profile.log_odds["good"] == (-2.01, 2.01)


def test_a_version_1_run_log_gives_its_answers():
    model = Toy()
    oracle = Oracle(model, log=RunLog(VERSION_1 / "run.jsonl"))
    answers = oracle.ask([Query(text, Budget(1), "") for text, _ in ROWS])
    assert answers == [model.answer(text) for text, _ in ROWS]
    assert not model.received


def test_a_run_of_another_release_is_left_as_it_is(tmp_path, toy_teacher):
    shutil.copytree(VERSION_1, tmp_path, dirs_exist_ok=True)
    with pytest.raises(InputError, match="different lexaudit version"):
        lexaudit.attack(Toy(), ROWS, out=tmp_path, **toy_options(toy_teacher))
    assert read_report(tmp_path) == read_report(VERSION_1)


def test_newer_versions_are_refused(tmp_path):
    for name in ("run.jsonl", "profile.json"):
        first = json.loads((VERSION_1 / name).read_text().splitlines()[0])
        (tmp_path / name).write_text(json.dumps({**first, "schema_version": 99}) + "\n")
    with pytest.raises(InputError, match="upgrade lexaudit"):
        RunLog(tmp_path / "run.jsonl").stored_identity()
    with pytest.raises(InputError, match="this version of lexaudit"):
        read_profile(tmp_path, "toy", Toy().fingerprint())
