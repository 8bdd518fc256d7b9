"""A person's marks decide what counts, and outlive a rerun."""

import json
import shutil
from pathlib import Path

import pytest

import lexaudit
from lexaudit import InputError
from lexaudit.report.store.folder import write_report
from lexaudit.report.views.figures import top_word_lines
from tests.attack.toy import Toy, toy_options
from tests.report.samples import flipped, make_report

ROWS = [f"{word} film {at}" for at in range(10) for word in ("good", "awful")]
STORED = Path(__file__).parents[1] / "report" / "version_1"


@pytest.fixture
def attack(toy_teacher, tmp_path):
    options = toy_options(toy_teacher) | {"out": tmp_path / "out", "max_flip_rate": 0.25}
    return lambda: lexaudit.attack(Toy(), ROWS, **options)


def rejecting(indices):
    return [{"index": index, "verdict": "reject"} for index in indices]


def test_rejected_flips_leave_every_figure_and_the_gate(attack, cli, tmp_path):
    assert attack().exit_code == 1
    lines = "".join(f"{index};Reject\r\n" for index in range(16))
    (tmp_path / "marks.csv").write_text(
        f"My review\r\n\r\nIndex;Verdict\r\n{lines}16;accept\r\n17;\r\n"
    )
    result = cli("review", tmp_path / "out", "--verdicts", tmp_path / "marks.csv")
    assert result.returncode == 3
    assert "16 flips were marked as not real and 1 as real" in " ".join(result.stdout.split())
    summary = lexaudit.read_report(tmp_path / "out").attack
    assert (summary.flip_rate.value, summary.raw_flip_rate.value) == (0.2, 1)
    assert (
        summary.by_class["positive"].count
        == summary.methods[0].transitions["positive"]["negative"]
        == 2
    )
    assert lexaudit.review(tmp_path / "out", max_flip_rate=0.45).exit_code == 0
    assert "PASSED" in (tmp_path / "out" / "report.md").read_text().upper()
    assert lexaudit.review(tmp_path / "out", rejecting([0]), max_flip_rate=0.1).exit_code == 1
    undone = lexaudit.review(tmp_path / "out", [{"index": 0, "verdict": "unmark"}])
    assert undone.attack.flip_rate.count == 5


def test_a_rerun_keeps_the_marks(attack, tmp_path):
    attack()
    reviewed = lexaudit.review(tmp_path / "out", rejecting(range(16)))
    assert attack() == reviewed == lexaudit.read_report(tmp_path / "out")
    assert not [path for path in (tmp_path / "out").iterdir() if path.is_dir()]


@pytest.mark.parametrize(
    "edit", [{"verdict": "reject"}, {"meaning_kept": False}, {"review": "accept"}]
)
def test_a_rerun_keeps_rows_that_were_marked_by_hand(attack, tmp_path, capsys, edit):
    attack()
    path = tmp_path / "out" / "examples.jsonl"
    first, *rest = path.read_text().splitlines(keepends=True)
    path.write_text(edited := "".join([json.dumps(json.loads(first) | edit) + "\n", *rest]))
    attack()
    assert (tmp_path / "out" / "edited-1" / "examples.jsonl").read_text() == edited
    assert "had been edited" in capsys.readouterr().err


def test_a_report_of_version_1_is_reviewed(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    marks = [*rejecting([0, 3]), {"index": 1, "verdict": "accept"}]
    report = lexaudit.review(tmp_path, marks)
    assert [row.index for row in report.examples if row.counts] == [1, 2]
    assert lexaudit.review(tmp_path, marks) == report == lexaudit.read_report(tmp_path)


def test_an_index_means_one_flip_even_where_two_methods_found_one(tmp_path):
    row = flipped(0, "A fine film.", "fine", "passable")
    other = flipped(0, "A fine film.", "film", "movie").own_attempt()
    write_report(
        make_report([row.model_copy(update={"other_methods": {"sentence": other}})]), tmp_path
    )
    for _ in range(2):
        (after,) = lexaudit.review(tmp_path, rejecting([0])).examples
        assert (after.method, after.counts) == ("sentence", True)
    both = [{"index": 0, "verdict": "reject", "method": "sentence"}]
    assert lexaudit.review(tmp_path, both).attack.flip_rate.count == 0


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("index,verdict\n99,reject", "no flip of this report"),
        ("index,verdict,flip\n0,reject,f0123", "another run"),
        ("index,verdict\n0,maybe", "write accept, reject"),
        ("index,verdict\n0,accept\n0,reject", "contradicts"),
        ("index,verdict\n0,", "holds no verdict"),
        ("0,reject", "needs the columns"),
    ],
)
def test_marks_that_cannot_be_placed_change_nothing(attack, tmp_path, table, message):
    before = attack()
    (tmp_path / "marks.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        lexaudit.review(tmp_path / "out", tmp_path / "marks.csv")
    assert lexaudit.read_report(tmp_path / "out") == before


def test_of_many_classes_those_in_the_most_flips_are_shown():
    attack = make_report([flipped(0, "A fine film.", "fine", "ok", "c70", "c50")]).attack
    words = {f"c{at}": (("word", 1.0),) for at in range(77)}
    profile = attack.profile.model_copy(update={"top_words": words})
    shown = top_word_lines(attack.model_copy(update={"profile": profile}))
    assert [label for label, _ in shown[:2]] == ["c50", "c70"]
