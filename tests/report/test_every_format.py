"""The contract of every output format."""

import re

import pytest

from lexaudit.core.findings import Severity
from lexaudit.report.formats.registry import FORMATS, render
from tests.report.samples import finding, flipped, hostile_report, make_report, scanned

pytestmark = pytest.mark.parametrize("name", FORMATS)
FOUND = {"rule": "ids-changed"}


def words(report, name):
    return " ".join(render(report, name).split())


@pytest.mark.parametrize("command", ["audit", "scan"])
def test_a_finding_and_an_unchecked_layer_are_shown(name, command):
    found = (finding(severity=Severity.HIGH, **FOUND),)
    report = make_report(
        [], attack=None, command=command, findings=found, scanned=scanned("failed")
    )
    assert "is read as" in words(report, name)
    assert "the detail of this layer" in words(report, name)


def test_the_gate_s_reasons_and_each_class_s_rate_are_shown(name):
    rows = [flipped(at, "A fine film.", "fine", "decent") for at in range(7)]
    assert "7 of 7 flip" in words(make_report(rows, max_flip_rate=0.5), name)
    assert "3 more such rows" in words(make_report(rows, max_flip_rate=1), name)
    assert re.search(r'pos\b.{0,40}(100.0% \(7 of 7|"count": 7)', words(make_report(rows), name))


def test_the_commit_is_shown(name):
    assert "0123abc" in words(make_report(revision="0123abc"), name)


def test_control_characters_never_reach_the_reader(name):
    report = hostile_report()
    findings = tuple(one.model_copy(update=FOUND) for one in report.findings)
    shown = render(report.model_copy(update={"findings": findings}), name)
    assert not {"\x1b", "\u202e"} & set(shown)
