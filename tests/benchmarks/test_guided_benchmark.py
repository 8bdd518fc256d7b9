"""The reading of flips: drawn, given verdicts and tabulated, on a few invented rows."""

import gzip
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit

from benchmarks.__main__ import main
from benchmarks.common import text_key
from benchmarks.guided import cases, draw, rated
from benchmarks.guided.runs import OURS, READINGS, RELEASED, VERDICTS, read_runs, write_runs
from scripts.fit_rating.doubt import likeliest_spreads
from tests.students.toy import reviews


def test_flips_are_drawn_read_and_tabulated(tmp_path, monkeypatch, capsys):
    (tmp_path / "data/semeval2014").mkdir(parents=True)
    for part, count in (("train", 60), ("test", 12)):
        lines = "".join(json.dumps(row) + "\n" for row in reviews(count, seed=count))
        file = tmp_path / f"data/semeval2014/restaurants_{part}.jsonl.gz"
        file.write_bytes(gzip.compress(lines.encode()))
    monkeypatch.setitem(cases.ROWS, "training", 0)
    for module in (draw, rated):
        monkeypatch.setattr(module, "READINGS", tmp_path)
    reading = ["reading", "test", str(tmp_path), "restaurants", "--data", str(tmp_path)]
    assert main(reading) == 0
    pairs = (tmp_path / "restaurants.txt").read_text().splitlines()
    assert pairs and all("  ==>  " in pair for pair in pairs)
    for reader, verdict in (("a", "real"), ("b", "awkward")):
        lines = "".join(f"{number + 1} {verdict}\n" for number in range(len(pairs)))
        (tmp_path / f"restaurants.verdicts-{reader}.txt").write_text(lines)
    assert main([*reading, "--collect"]) == 0
    (run,) = read_runs(tmp_path / "test.jsonl.xz")
    assert run.real_rows() == len({flip.row for flip in run.flips}) / 2
    write_runs(tmp_path / "test.jsonl.xz", [run, replace(run, tool=RELEASED)])
    capsys.readouterr()
    assert main(["guided", "restaurants", "--reviews", "2", "--data", str(tmp_path)]) == 0
    tables = capsys.readouterr().out
    assert f"| restaurants | {len(run.flips)} | 50% |" in tables and "agree on 0%" in tables


@pytest.mark.parametrize("part", cases.ROWS)
def test_every_stored_flip_has_two_verdicts_and_no_text_of_its_row(part):
    runs = read_runs(READINGS / f"{part}.jsonl.xz")
    assert {run.case for run in runs if run.tool == OURS} == cases.CASES.keys()
    for flip in (flip for run in runs for flip in run.flips):
        assert len(flip.verdicts) == 2 and {*flip.verdicts} <= {*VERDICTS}
        assert len(flip.row) == len(text_key(""))
        assert all(len(edit.replacement.split()) < 12 for edit in flip.edits)


def test_no_row_is_both_fitted_and_tested_on():
    training, test = (
        {flip.row for run in read_runs(READINGS / f"{part}.jsonl.xz") for flip in run.flips}
        for part in cases.ROWS
    )
    assert not training & test


def test_the_spreads_of_known_errors_are_recovered():
    random = np.random.default_rng(0)

    def marked(shift):
        for sort, own in enumerate(random.normal(shift, 0.4, 4)):
            for chance in random.uniform(0.2, 0.8, 60):
                yield sort, chance, random.random() < expit(logit(chance) + own)

    runs = [list(marked(shift)) for shift in random.normal(0, 1, 24)]
    assert likeliest_spreads(runs) == pytest.approx((1, 0.4), abs=0.25)
