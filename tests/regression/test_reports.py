"""Two reports side by side."""

import json
from pathlib import Path

import pytest

import lexaudit
from lexaudit import InputError
from lexaudit.core.checks import Gate
from lexaudit.core.marks import Marks
from lexaudit.gate.review import marked
from lexaudit.report.store.folder import write_report
from tests.attack.toy import WEIGHTS, Toy, toy_options
from tests.report.samples import flipped, make_report, report_of

VERSION_1 = Path(__file__).parents[1] / "report/version_1"
HELD = "h" * 20


@pytest.mark.parametrize(
    ("old", "new", "code", "said"),
    [
        (HELD, "f" * 6 + "h" * 14, 1, "6 rows newly flip, against 0 fixed"),
        (HELD, "f" * 5 + "h" * 15, 0, ""),
        ("f" * 10 + "h" * 10, "h" * 10 + "f" * 10, 0, ""),
        ("f" * 6 + HELD, "w" * 6 + HELD, 1, "6 rows became wrong"),
        ("f" * 15 + "h" * 5, "f" * 20, 3, "these reports have 5"),
        ("f" * 20, HELD, 0, ""),
        (HELD, "e" + "h" * 19, 3, "In the new report: The model failed on 1 row"),
        (HELD * 2, "u" * 32 + "h" * 8, 3, "Only 8 rows could be compared"),
        (HELD, "hw" * 10, 1, "less accurate"),
    ],
)
def test_the_verdict(old, new, code, said):
    found = lexaudit.compare(report_of(old), report_of(new))
    assert found.exit_code == code
    assert said in " ".join(found.gate.failures + found.gate.gaps)


def test_real_runs_on_shuffled_rows_with_other_seeds(cli, toy_teacher, tmp_path):
    kinds = {"good": "positive", "bad": "negative"}
    rows = [(f"{word} film {at}", label) for word, label in kinds.items() for at in range(8)]
    mended = Toy(WEIGHTS | {"fine": 1.0, "poor": -1.0})
    old, new = tmp_path / "old", tmp_path / "new"
    lexaudit.attack(mended, rows, out=old, **toy_options(toy_teacher))
    lexaudit.attack(Toy(), rows[::-1], out=new, seed=1, **toy_options(toy_teacher))
    result = cli("compare", old, new / "report.json")
    assert result.returncode == 1
    assert "16 rows newly flip" in result.stdout
    assert "[bad -> poor] film" in result.stdout
    back = cli("compare", new, old, "--format", "json")
    assert (back.returncode, json.loads(back.stdout)["paired"]["fixed"]) == (0, 16)


def changed(report, **fields):
    rows = tuple(row.model_copy(update=fields) for row in report.examples)
    return report.model_copy(update={"examples": rows})


def summarised(report, **fields):
    return report.model_copy(update={"attack": report.attack.model_copy(update=fields)})


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (report_of("h" * 19), r"other rows \(20 and 19, with 19 in common"),
        (changed(report_of(HELD), label=None), "other labels, as on row 0"),
        (summarised(report_of(HELD), labels=("ham", "spam")), "other classes"),
        (summarised(report_of(HELD), methods=report_of(HELD).attack.methods[:1]), "other methods"),
        (report_of(HELD, settings={"budget": 9}), "--budget is none in one and 9"),
        (report_of(HELD, settings={"naturalness": 0.0}), "--naturalness is none in one and 0.0"),
        (report_of(HELD, settings={"meaning_model": "other"}), "--meaning-model"),
        (report_of(HELD, settings={"protect": ["a"]}), "--protect"),
        (VERSION_1, "and 0.1.0 find and count flips differently"),
        (make_report([], attack=None), "a scan alone"),
        (
            make_report([], attack=None, gate=Gate.of("attack", gaps=["It stopped."])),
            "attack stopped",
        ),
        (Path(__file__).parent, "no finished report"),
        ("acme/model", "second argument is no report folder.*--data"),
    ],
)
def test_unlike_reports_are_refused(other, cause):
    with pytest.raises(InputError, match=cause):
        lexaudit.compare(report_of(HELD), other)


def test_settings_that_make_no_attack_stronger_may_differ():
    first = report_of(HELD, settings={"seed": 1, "teacher": "a/v.txt"})
    second = report_of(HELD, settings={"seed": 2, "batch_size": 1, "teacher": "b/v.txt"})
    assert lexaudit.compare(first, second).exit_code == 0
    assert lexaudit.compare(VERSION_1, VERSION_1).paired.still_flipping == 3


def test_a_review_of_one_side_is_refused_if_it_changes_a_count():
    report = report_of("f" * 8 + HELD)

    def reviewed(mark):
        flips = {row.id_of(row): mark for row in report.examples[:8]}
        return marked(report, Marks(verdicts=flips))

    with pytest.raises(InputError, match="changed the verdict on 8 rows of the old report"):
        lexaudit.compare(reviewed("reject"), report)
    assert lexaudit.compare(reviewed("reject"), report, ignore_review=True).exit_code == 0
    assert lexaudit.compare(reviewed("accept"), report).exit_code == 0
    assert lexaudit.compare(reviewed("reject"), reviewed("accept")).exit_code == 1


def test_an_option_of_the_other_kind_of_comparison_is_refused(cli, tmp_path):
    write_report(report_of(HELD), tmp_path)
    for options in (["--trigger", "good"], ["--data", "d", "--ignore-review"]):
        result = cli("compare", tmp_path, tmp_path, *options)
        assert (result.returncode, "is for two" in result.stderr) == (2, True)


def test_a_gain_in_one_class_does_not_hide_a_loss_in_another():
    found = lexaudit.compare(report_of("hf" * 12), report_of("fh" * 12))
    assert (found.paired.fixed, found.paired.newly_flipping, found.exit_code) == (12, 12, 1)
    assert "easier to flip in the class 'pos'" in found.gate.failures[0]
    found = lexaudit.compare(report_of("hw" * 8 + HELD * 4), report_of("wh" * 8 + HELD * 4))
    assert "less accurate in the class 'pos'" in found.gate.failures[0]


def test_with_no_labels_a_class_that_loses_its_rows_is_no_pass():
    old = changed(report_of(HELD * 5), label=None)
    rows = [
        row.model_copy(update={"prediction": "neg"}) if row.index < 30 else row
        for row in old.examples
    ]
    found = lexaudit.compare(old, old.model_copy(update={"examples": tuple(rows)}))
    assert found.exit_code == 3
    assert "15 of the 50 rows that the old one called 'pos'" in found.gate.gaps[0]


def test_unread_replies_could_hide_a_regression():
    old = report_of(HELD * 2)
    rows = [row.model_copy(update={"unread": int(row.index < 8)}) for row in old.examples]
    found = lexaudit.compare(old, old.model_copy(update={"examples": tuple(rows)}))
    assert (found.exit_code, "could hide a regression" in found.gate.gaps[0]) == (3, True)


def test_the_judge_s_error_cancels_between_two_reports():
    def report(rows, word):
        held = report_of("h" * 200).examples
        flips = [
            flipped(at, held[at].text, "fine", word, held[at].label, "other", chance=0.6)
            for at in range(rows)
        ]
        return make_report([*flips, *held[rows:]])

    old, new = report(40, "decent"), report(100, "passable")
    assert new.attack.flip_rate.low < old.attack.flip_rate.high
    assert lexaudit.compare(old, new).exit_code == 1
    assert lexaudit.compare(old, report(40, "passable")).exit_code == 0
    same = lexaudit.compare(old, old).paired
    assert (same.fixed, same.newly_flipping) == (0, 0)


def doubted(indexes, chance, word="decent", rows=300):
    held = report_of("h" * rows).examples
    return make_report(
        [
            flipped(
                row.index, row.text, "fine", word, row.label, "other", chance=chance
            ).model_copy(update={"some_edits_held": True})
            if row.index in indexes
            else row
            for row in held
        ]
    )


def test_doubt_about_the_judge_does_not_help_a_regression_pass():
    found = lexaudit.compare(doubted((), 0.3), doubted(range(40), 0.3))
    assert (found.exit_code, "may be easier to flip" in found.gate.gaps[0]) == (3, True)
    one_class, other_class = range(0, 30, 2), range(1, 75, 2)
    assert lexaudit.compare(doubted(other_class, 0.7), doubted(one_class, 0.7)).exit_code != 0


def test_marks_on_one_report_are_no_change_in_the_model():
    plain = doubted(range(120), 0.55)
    picked = [at for at in range(120) if at not in plain.attack.review_sample]
    reviewed = lexaudit.review(plain, [{"index": at, "verdict": "accept"} for at in picked])
    paired = lexaudit.compare(reviewed, plain).paired
    assert (paired.fixed, paired.newly_flipping) == (0, 0)


def test_reports_with_other_judges_are_refused():
    report = report_of(HELD)
    other = summarised(report, judge=report.attack.judge.model_copy(update={"rating": "another"}))
    with pytest.raises(InputError, match="other judges"):
        lexaudit.compare(report, other)
