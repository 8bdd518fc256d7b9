"""The manual's Python runs as written, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

import pytest

import lexaudit

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def named(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # As in an activated environment.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    shutil.copytree(ROOT / "examples", "examples")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=named)
def test_python_snippets_run(page, in_a_clone, capsys, sentiment_model):
    if page.name == "scanning.md":
        sentiment_model.model.save_pretrained("models/support-bot")
        sentiment_model.tokenizer.save_pretrained("models/support-bot")
        lexaudit.lock("models/support-bot", out="model.lock")
    names = {}
    for snippet in blocks(page, "python"):
        exec(snippet, names)
        assert bool(capsys.readouterr().out) == ("print(" in snippet)


def test_the_way_from_an_audit_to_ci_runs(in_a_clone):
    for commands in blocks(ROOT / "docs/fixing.md", "sh"):
        if "verdicts.csv" in commands:
            rejected = next(row for row in lexaudit.read_report("before").examples if row.counts)
            Path("verdicts.csv").write_text(f"index,verdict\n{rejected.index},reject\n")
        done = subprocess.run(["bash", "-ec", commands], capture_output=True, text=True)
        assert done.returncode == 0, commands + done.stdout + done.stderr
    kept = Path("flips.jsonl").read_text()
    assert kept.count("\n") >= 5
    assert rejected.adversarial not in kept
    for name in ("replay", "audit", "compare"):
        tests = ElementTree.parse(f"{name}.xml").findall(".//testcase")
        assert any(not len(one) for one in tests)
    assert lexaudit.replay("model", "flips.jsonl").exit_code == 1


def test_the_gate_s_configuration_is_the_example_file():
    assert blocks(ROOT / "docs/gating.md", "toml")[0] == (ROOT / "examples/gate.toml").read_text()


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
            assert anchor in slugs, f"{file}#{anchor}"
