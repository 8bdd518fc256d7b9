"""`harden` with no option changed, on a real encoder and with the real helper models."""

import runpy
from pathlib import Path

import lexaudit
from tests.students.toy import TINY_BERT

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_it_helps_at_its_defaults(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / "make_requests.py"))
    lexaudit.train("train.csv", TINY_BERT, "model", learning_rate=0.0005)
    result = lexaudit.harden("model", "train.csv", "hardened", "test.csv")
    assert {one.name: one.status for one in result.checks} == dict.fromkeys(
        ("unseen edits", "fresh attack", "labels alone", "accuracy", "causes", "classes"), "passed"
    )
    assert result.helped
    assert result.before.accuracy.total == 450
    assert result.unseen.after.value < result.unseen.before.value / 2
    assert result.after.flip_rate.value < result.before.flip_rate.value / 2
    assert "signature" in result.by_cause
    shown = str(result)
    assert shown.index("never saw") < shown.index("fresh attack") < shown.index("HARDENING HELPED")
