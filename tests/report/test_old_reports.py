"""A report that version 0.3.0 wrote and reviewed opens whole, with the figures that it stored."""

import json
import shutil
from pathlib import Path

import lexaudit

VERSION_2 = Path(__file__).with_name("version_2")


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_it_keeps_its_figures_its_verdict_and_its_rows():
    report = lexaudit.read_report(VERSION_2)
    stored = json.loads((VERSION_2 / "report.json").read_text())
    assert holds(report.model_dump(mode="json"), stored | {"schema_version": 3})
    assert (report.exit_code, [row.index for row in report.examples if row.counts]) == (1, [2])
    lines = (VERSION_2 / "examples.jsonl").read_text().splitlines()
    for row, line in zip(report.examples, map(json.loads, lines), strict=True):
        for old, new in zip(
            (line, *line["other_methods"].values()), row.attempts.values() or [row], strict=True
        ):
            assert old.pop("resisted") == new.some_edits_held
            assert old.pop("judged_by_llm") is False
        assert holds(row.model_dump(mode="json"), line)


def test_its_marks_hold_in_a_new_review(tmp_path):
    shutil.copytree(VERSION_2, tmp_path, dirs_exist_ok=True)
    report = lexaudit.review(tmp_path, [{"index": 3, "verdict": "accept"}])
    assert [row.index for row in report.examples if row.counts] == [2, 3]
    assert report == lexaudit.read_report(tmp_path)
    assert json.loads((tmp_path / "review.json").read_text())["schema_version"] == 2


def test_it_can_be_given_today_s_estimate():
    attack = lexaudit.review(lexaudit.read_report(VERSION_2), judge_again=True).attack
    assert attack.flip_rate.value > 0.4
    assert attack.review_sample


def test_it_passes_no_new_limit_on_the_count_that_left_doubtful_flips_out():
    gaps = lexaudit.review(lexaudit.read_report(VERSION_2), max_flip_rate=0.9).gate.gaps
    assert any("left 4 flips out" in gap and "--judge-again" in gap for gap in gaps)
