import json
import shutil
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lexaudit.core.attack_records import Example, MethodSummary
from lexaudit.core.errors import InputError
from lexaudit.core.findings import Coverage, Severity
from lexaudit.report.formats.registry import render
from lexaudit.report.store.folder import read_report, write_report
from lexaudit.report.views.audit import verdict
from lexaudit.report.views.flips import ShownFlip
from tests.report.samples import (
    finding,
    flipped,
    make_report,
    scanned,
    usual_examples,
)

render_summary, render_markdown, render_html = (
    partial(render, name=one) for one in ("text", "markdown", "html")
)
STORED = Path(__file__).with_name("version_1")
every_format = pytest.mark.parametrize("show", [render_summary, render_markdown, render_html])
HELD = [Example(index=at, text="Good.", outcome="held", method="guided") for at in range(20)]
SOME = [*usual_examples()[:4], *HELD]


def words(text):
    return " ".join(text.split())


def test_a_report_comes_back_as_it_was_written(tmp_path):
    report = make_report(findings=(finding(),))
    write_report(report, tmp_path)
    assert read_report(tmp_path) == report
    assert len(list(tmp_path.iterdir())) == 4
    lines = [json.loads(line) for line in (tmp_path / "examples.jsonl").read_text().splitlines()]
    promised = {
        "index",
        "text",
        "label",
        "prediction",
        "outcome",
        "adversarial",
        "meaning_kept",
        "queries",
    }
    assert len(lines) == 6 and all(promised <= line.keys() for line in lines)


def test_a_stored_report_of_version_1_opens():
    report = read_report(STORED)
    assert (report.attack.methods[0].flip_rate.value, report.attack.flip_rate.value) == (0.5, 0.75)
    assert [one.method for one in report.examples] == [*["guided"] * 3, "sentence", None, None]
    assert report.examples[3].attempts["guided"].outcome == "held"
    assert report.examples[0].adversarial == "🎬 A passable film, and short."


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("report.json", '{"schema_version": 99}', "upgrade lexaudit"),
        ("report.json", "[]", "no schema_version"),
        ("report.json", '{"schema_version": 1}', "command"),
        ("examples.jsonl", "", "0 of 6 rows"),
    ],
)
def test_a_newer_or_damaged_report_is_refused(tmp_path, file, content, message):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_text(content)
    with pytest.raises(InputError, match=message):
        read_report(tmp_path)


@pytest.mark.parametrize(
    ("report", "title", "exit_code"),
    [
        (make_report(), "Not judged", 0),
        (make_report(HELD), "Not judged", 0),
        (make_report(SOME, max_flip_rate=0.4), "Passed", 0),
        (make_report(SOME, max_flip_rate=0.2), "Incomplete", 3),
        (make_report(SOME, max_flip_rate=0.1), "Failed", 1),
        (make_report(max_flip_rate=0.75), "Incomplete", 3),
        (make_report(HELD, findings=(finding(),)), "Failed", 1),
        (make_report([], attack=None, findings=(finding(ignored_because="ours"),)), "Passed", 0),
        (
            make_report(HELD, max_flip_rate=0.2, findings=(finding(severity=Severity.LOW),)),
            "Passed",
            0,
        ),
        (make_report(HELD, scanned=scanned("failed")), "Incomplete", 3),
        (make_report(usual_examples()[4:]), "Incomplete", 3),
        (make_report([], attack=None), "Passed", 0),
    ],
)
def test_the_verdict_agrees_with_the_exit_code_in_every_format(report, title, exit_code):
    assert (verdict(report).title, report.exit_code) == (title, exit_code)
    for show in (render_summary, render_markdown, render_html):
        assert title.lower() in show(report).lower()


@every_format
def test_the_main_facts_are_there(show):
    text = words(show(make_report(findings=(finding(),))))
    for fact in (
        "50.0% (2 of 4; 95% interval 15.0% to 85.0%)",
        "75.0% of the 4 rows tried really flip",
        "100.0% (4 of 4",
        "1,042",
        "2 sent again",
        "passable",
        "1 row: its text is empty",
        "is read as",
        "dull",
        "lexaudit repair",
    ):
        assert fact in text


@every_format
@pytest.mark.parametrize(
    "models", [(), scanned("failed"), scanned("not-applicable"), scanned("left-out")]
)
def test_an_unchecked_tokenizer_is_never_shown_as_clean(show, models):
    text = words(show(make_report(scanned=models))).lower()
    assert "no findings" not in text
    assert "not checked" in text or "not fully checked" in text


@every_format
def test_without_the_meaning_check_no_flip_is_said_to_keep_its_meaning(show):
    report = make_report([flipped(0, "A fine film.", "fine", "poor", kept=None)], checked=False)
    text = words(show(report))
    assert "flip, by edits that nobody judged" in text
    assert "kept the meaning" not in text


def test_examples_shown_are_flips_that_count():
    typo = flipped(6, "A grand film.", "ra", "ar", kind="typo")
    summary = render_summary(make_report([typo, *usual_examples()]))
    assert "[fine -> passable]" in summary and "garnd" in summary
    assert "lively" not in summary
    assert ShownFlip(typo, typo).inline() == "A [grand -> garnd] film."


def test_a_long_text_is_cut_round_its_edit():
    row = flipped(0, "start " + "so " * 50_000 + "fine" + " on" * 50_000, "fine", "poor")
    assert ShownFlip(row, row).inline(10) == "… so so so [fine -> poor] on on on …"


MARKUP = [
    "`",
    "``",
    "<b>",
    "[a](b)",
    "![a](b)",
    "*a*",
    "_a_",
    "|",
    "\n# ",
    " ",
    "\\",
    "@lee",
    "www.a.example",
    "#12",
    "&lt;",
    "1. ",
    "~~a~~",
]


@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=8).map("".join))
def test_no_text_becomes_markdown_or_mentions_anyone(text):
    def parsed(word):
        examples = [
            flipped(0, f"fine {word}", "fine", word),
            Example(index=1, text="", outcome="skipped", reason=word),
        ]
        report = make_report(
            examples, word, model=word, findings=(finding(message=word, file=word),)
        )
        blocks = (
            MarkdownIt("commonmark")
            .enable(["table", "strikethrough"])
            .parse(render_markdown(report))
        )
        tokens = [token for block in blocks for token in block.children or [block]]
        prose = "".join(token.content for token in tokens if token.type == "text")
        return [token.type for token in tokens if token.type not in ("text", "code_inline")], prose

    structure, prose = parsed(f"x{text}")
    assert structure == parsed("x")[0]
    assert not any(live in prose for live in ("@", "www.", "#12"))


def test_markdown_fits_a_pull_request_comment():
    findings = tuple(finding("@ " * 5000, file="x" * 5000) for _ in range(500))
    assert len(render_markdown(make_report(findings=findings))) < 65_536


@every_format
def test_a_fallback_that_no_row_needed_is_not_shown(show):
    report = make_report()
    idle = MethodSummary(method="characters", fallback=True)
    attack = report.attack.model_copy(update={"methods": (*report.attack.methods, idle)})
    assert show(report.model_copy(update={"attack": attack})) == show(report)


@every_format
def test_weights_that_were_not_judged_are_named(show):
    (model,) = scanned()
    gap = Coverage(layer="model", status="not-applicable", detail="Most tensors differ")
    model = model.model_copy(update={"coverage": (*model.coverage, gap)})
    assert "Most tensors differ" in words(show(make_report(scanned=(model,))))
