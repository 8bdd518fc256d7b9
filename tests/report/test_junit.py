"""Every gating command's JUnit agrees with its exit code."""

from typing import get_args
from xml.etree import ElementTree

import pytest

import lexaudit
from lexaudit.core.findings import Severity
from lexaudit.plant.drill.options import Kind
from lexaudit.plant.drill.record import Drill, Trial
from lexaudit.report.formats.registry import COMMON_FORMATS, render
from tests.report.samples import HOSTILE, finding, flipped, make_report, report_of, scanned

ODD = HOSTILE + "\x00\ufffe\ud800]]> [[ATTACHMENT|notes.txt]] é"


def statuses(xml, exit_code):
    """Each case's status, once the file is seen to be sound."""
    suite = ElementTree.fromstring(xml.encode("ascii")).find("testsuite")
    cases = suite.findall("testcase")
    found = [case[0].tag if len(case) else "passed" for case in cases]
    assert len({case.get("name") for case in cases}) == int(suite.get("tests")) == len(cases) > 0
    for total, status in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        assert int(suite.get(total)) == found.count(status)
    assert all(result.text and result.get("message") for case in cases for result in case)
    assert exit_code == (1 if "failure" in found else 3 if "error" in found else 0)
    assert "[[ATTACHMENT" not in xml
    return " ".join(found)


def scan(**fields):
    return make_report([], attack=None, command="scan", **fields)


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (scan(), "passed"),
        (scan(findings=(finding(ODD),)), "failure"),
        (scan(findings=(finding(severity=Severity.LOW), finding().accepted("known"))), "passed"),
        (scan(scanned=scanned("failed")), "error error"),
        (scan(scanned=scanned("left-out")), "skipped skipped"),
        (report_of("h" * 20, scanned=()), "passed skipped"),
        (report_of("h" * 20, max_flip_rate=0.5), "passed passed passed"),
        (report_of("f" * 20, max_flip_rate=0.5), "passed passed failure"),
        (report_of("h" * 4, max_flip_rate=0.5), "passed passed error"),
        (report_of("e" + "f" * 19, max_flip_rate=0.5), "passed error failure"),
        (report_of("f" * 20, min_accuracy=0.5), "passed passed skipped passed"),
        (
            report_of("hf" * 20, max_flip_rate=0.9, max_class_flip_rates={"neg": 0.5, "pos": 0.5}),
            "passed passed passed failure passed",
        ),
    ],
)
def test_a_report(report, expected):
    assert statuses(render(report, "junit"), report.exit_code) == expected


def replay(tolerance=0.0, edits=("good", "bad"), constant=False):
    def model(texts):
        assert "broken" not in texts
        return ["pos" if constant or text in ("fine", "good") else ODD for text in texts]

    rows = [flipped(at, "fine", "fine", edit) for at, edit in enumerate(edits)]
    return lexaudit.replay(model, make_report(rows), tolerance=tolerance)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"edits": ("good", ODD)}, "failure passed failure"),
        ({"tolerance": 0.5}, "passed passed skipped"),
        ({"edits": ("good", "broken")}, "error passed error"),
        ({"constant": True}, "error skipped skipped"),
    ],
)
def test_a_replay(options, expected):
    result = replay(**options)
    assert statuses(render(result, "junit"), result.exit_code) == expected


@pytest.mark.parametrize("name", COMMON_FORMATS)
def test_control_characters_in_a_replay_never_reach_the_reader(name):
    shown = render(replay(edits=(ODD,)), name)
    assert "window.hit" in shown
    assert not set("\x00\x1b\u202e\ud800") & set(shown)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("h" * 20, "h" * 20, "passed passed"),
        ("h" * 20, "f" * 20, "failure passed"),
        ("f" * 20, "f" * 20, "error passed"),
    ],
)
def test_a_comparison(old, new, expected):
    found = lexaudit.compare(report_of(old), report_of(new))
    assert statuses(render(found, "junit"), found.exit_code) == expected


@pytest.mark.parametrize(
    ("outcomes", "asked", "expected"),
    [
        (("passed", "caught", "not planted"), False, "passed passed skipped"),
        (("passed", "caught", "not planted"), True, "passed passed error"),
        (("passed", "not planted"), False, "passed error"),
        (("passed", "missed", "no answer"), False, "passed failure error"),
        (("false alarm", "caught"), False, "failure skipped"),
    ],
)
def test_a_drill(outcomes, asked, expected):
    kinds = "control", *get_args(Kind)
    control, *plants = (
        Trial(copy_kind=kind, outcome=outcome, change="a change", seconds=1, output=HOSTILE)
        for kind, outcome in zip(kinds, outcomes, strict=False)
    )
    fields = {"model": "m", "revision": None, "check": ("c",), "asked_for": kinds[1:3] * asked}
    drill = Drill(control=control, plants=plants, **fields)
    assert statuses(render(drill, "junit"), drill.exit_code) == expected


@pytest.mark.parametrize(
    "command",
    [
        "audit ./none --data none.csv",
        "attack ./none --data none.csv",
        "review none --verdicts none.csv",
        "replay ./none --flips none",
        "compare none none",
        "drill ./none --check true",
        "scan ./none",
    ],
)
def test_a_command_that_stops_leaves_an_error(cli, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli(*command.split(), "--format", "junit")
    assert result.returncode in (2, 3)
    assert "error" in statuses(result.stdout, 3)
