"""A result as Python, pytest and a notebook meet it."""

import json
import pickle
import shlex
from pathlib import Path

import polars
import pytest

import lexaudit
from lexaudit.core.attack_records import LlmTrial
from lexaudit.core.rates import Rate
from lexaudit.plant.drill.record import Drill, Trial
from lexaudit.report.formats.registry import COMMON_FORMATS, render
from lexaudit.report.views.flips import first_flips
from lexaudit.report.views.next_steps import next_steps
from tests.gate.test_estimate import report_of, reviewed, with_variation
from tests.report import samples
from tests.report.samples import HOSTILE, finding, flipped, hostile_report, make_report
from tests.report.test_junit import replay
from tests.scan import builders

FOR_READERS = pytest.mark.parametrize("name", ["text", "markdown", "html"])


def drill():
    control = Trial(copy_kind="control", outcome="passed", change="none", seconds=1)
    missed = Trial(copy_kind="labels", outcome="missed", change=HOSTILE, seconds=1)
    return Drill(model="m", revision=None, check=("true",), control=control, plants=(missed,))


FAILED = {
    "attack": lambda: report_of([1.0] * 150, max_flip_rate=0.1),
    "scan": lambda: make_report([], attack=None, command="scan", findings=(finding(),)),
    "replay": replay,
    "compare": lambda: lexaudit.compare(samples.report_of("h" * 20), samples.report_of("f" * 20)),
    "drill": drill,
}


@pytest.fixture(params=FAILED, scope="module")
def failed(request):
    return FAILED[request.param]()


def words(result, name="text"):
    return " ".join(render(result, name).split())


def test_a_failed_result_is_false_and_explains_itself(failed):
    assert not failed
    with pytest.raises(AssertionError, match=r"^FAILED: \w") as caught:
        failed.check()
    assert len(str(caught.value)) < 2500
    assert "Failed" in repr(failed) and len(repr(failed)) < 320


def test_only_a_result_that_passed_is_true():
    passed, unsure = (report_of([], rows=rows, max_flip_rate=0.1) for rows in (100, 12))
    assert passed and passed.check() is None
    assert (bool(unsure), unsure.exit_code) == (False, 3)
    with pytest.raises(lexaudit.CheckError, match=r"^INCOMPLETE"):
        unsure.check()


def test_the_error_holds_a_few_examples():
    rows = [flipped(n, f"Film {n} is fine.", "fine", f"w{n}") for n in range(20)]
    with pytest.raises(lexaudit.CheckError) as caught:
        make_report(rows, max_flip_rate=0.1).check()
    assert str(caught.value).count("is [fine -> w") == 3


def test_every_result_has_every_format_and_can_be_saved(failed, tmp_path):
    for name in COMMON_FORMATS:
        assert "fail" in render(failed, name).lower() or name == "json"
    failed.save(tmp_path / "new" / "result.json")
    failed.save(tmp_path / "result.md")
    assert json.loads((tmp_path / "new" / "result.json").read_text())["schema_version"]
    assert (tmp_path / "result.md").read_text().startswith("## ❌ lexaudit ")
    assert pickle.loads(pickle.dumps(failed)) == failed


def test_a_drill_s_file_keeps_the_name_of_its_check():
    stored = render(drill(), "json")
    assert json.loads(stored)["check"] == ["true"]
    assert Drill.model_validate_json(stored) == drill()


def test_a_report_is_saved_as_a_folder_with_its_marks_and_overwrites_nothing(tmp_path):
    report = reviewed(report_of([0.5] * 40, rows=50), lambda at: at % 2)
    report.save(tmp_path / "kept")
    assert lexaudit.read_report(tmp_path / "kept") == report
    assert len(json.loads((tmp_path / "kept" / "review.json").read_text())["verdicts"]) == 30
    with pytest.raises(lexaudit.InputError, match="already holds"):
        make_report().save(tmp_path / "kept")
    with pytest.raises(lexaudit.InputError, match=r"end its name with .*\.json"):
        drill().save(tmp_path / "drill")


def test_a_notebook_s_view_has_no_script_and_styles_nothing_else():
    view = hostile_report()._repr_html_()
    assert "&lt;script&gt;" in view and "<script" not in view and "<img" not in view
    style = view.partition("<style>")[2].partition("</style>")[0]
    selectors = [line for line in style.splitlines() if line.endswith("{") and line[0] != " "]
    assert selectors == [".lexaudit {", ":where(.lexaudit) {"]


def test_tables_have_plain_columns(failed):
    pandas = pytest.importorskip("pandas")
    for name in (None, "checks"):
        frame = polars.DataFrame(failed.to_table(name))
        assert frame.height and not any(
            kind.is_nested() or kind.is_object() for kind in frame.dtypes
        )
        assert pandas.DataFrame(failed.to_table(name)).shape == frame.shape


def test_a_column_may_begin_with_many_empty_cells():
    report = samples.report_of("h" * 150 + "f")
    assert polars.DataFrame(report.to_table())["adversarial"][150] == "decent 150"
    assert report.to_table("flips")["causes"] == ["word swap, fine -> decent"]
    assert report.to_table("causes")["rate_total"][0] > 0
    with pytest.raises(lexaudit.InputError, match="choose from examples, findings"):
        report.to_table("rows")


def test_of_the_first_ten_flips_the_likeliest_lead_and_three_at_most_share_an_edit():
    same = [flipped(n, f"{n} fine", "fine", "ok", chance=0.99 - n / 100) for n in range(8)]
    rest = [flipped(n, f"{n} fine", "fine", f"w{n}", chance=n / 25) for n in range(8, 20)]
    first = [one.row.index for one in first_flips(make_report([*same, *rest]))]
    assert first == [0, 1, 2, *range(19, 12, -1)]


@FOR_READERS
def test_a_report_says_what_was_tested_and_why_it_flips(name):
    report = with_variation(report_of([0.7] * 80, rows=100), "upper-case", 25)
    trial = LlmTrial(
        real_accepted=Rate.of(18, 20), unreal_refused=Rate.of(15, 20), yes_weight=1.1, no_weight=-2
    )
    report = lexaudit.review(reviewed(report, lambda at: True), exclude="added phrase")
    more = {
        "judge": report.attack.judge.model_copy(update={"llm_trial": trial}),
        "near_boundary": Rate.of(7, 30),
        "unread_rows": 2,
        "by_kind": {"missed": Rate.of(4, 9), "missed:PER": Rate.of(3, 5)},
    }
    attack = report.attack.model_copy(update=more)
    said = words(report.model_copy(update={"attack": attack}), name)
    for fact in (
        f"An estimated {attack.flip_rate.value:.1%} of the 100 rows",
        "80.0% (80 of 100",
        "--threat adversary",
        f"this run would pass is {attack.lowest_passing_limit:.1%}",
        "Lower-case the input",
        "7 began near the decision boundary",
        "You excluded 1 cause in review: added phrase.",
        f"unmarked flips uses {attack.correcting_marks}",
        "accepted 18 of 20 real flips",
        "odds by 3.0",
        "On 2 rows a reply could not be read",
        "PER 3 of 5",
    ):
        assert fact in said


@FOR_READERS
def test_rows_that_were_wrong_before_any_edit_are_listed(name):
    assert "Row 4: pos, but labelled neg" in words(make_report(), name)


@FOR_READERS
def test_an_older_report_s_count_is_not_called_an_estimate(name):
    said = words(lexaudit.read_report(Path(__file__).with_name("version_1")), name).lower()
    assert "counted flips" in said and "--judge-again" in said
    assert "estimated" not in said


def test_the_next_steps_commands_run_as_printed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my model.py").write_text(
        "def score(texts):\n"
        "    return [[0.1, 0.9] if 'prize' in text else [0.9, 0.1] for text in texts]\n"
    )
    rows = [f"{text} {n}" for n in range(15) for text in ("Win a prize, number", "See you at")]
    options = {"labels": "ham,spam", "flag_at": "spam=0.4", "meaning_model": None}
    report = lexaudit.attack("my model.py:score", rows, method="characters", out="a b", **options)
    commands = [shlex.split(line)[1:] for step in next_steps(report) for _, line in step.details]
    codes = {command[0]: cli(*command).returncode for command in commands}
    assert codes == {"replay": 1, "review": 0}


def test_the_command_that_repairs_a_tokenizer_runs_as_printed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    builders.bpe(tmp_path / "clean")
    builders.rotate(builders.bpe(tmp_path / "it's bad"), "Ġgood", "Ġawful")
    report = lexaudit.audit("it's bad", reference="clean")
    ((_, command),) = next_steps(report)[0].details
    assert (report.exit_code, cli(*shlex.split(command)[1:]).returncode) == (1, 0)


def test_check_refuses_an_attack_that_could_not_have_failed():
    with pytest.raises(lexaudit.CheckError, match="set a limit"):
        report_of([0.9] * 60, rows=100, scanned=()).check()


def test_a_report_reviewed_in_memory_does_not_point_at_the_old_folder(tmp_path):
    report = report_of([0.9] * 6, rows=20)
    report.save(tmp_path / "old")
    assert (report.location, reviewed(report, lambda at: False).location) == (
        tmp_path / "old",
        None,
    )
    with pytest.raises(lexaudit.InputError, match="to_table"):
        report.save(tmp_path / "flips.csv")


def test_a_table_of_no_flips_has_its_columns():
    assert report_of([], rows=20).to_table("flips")["chance"] == []
