"""The manual's Python runs as written, and its links lead somewhere."""

import os
import re
import shutil
import sysconfig
from pathlib import Path

import pytest

import lexaudit

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def named(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=named)
def test_python_snippets_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # As in an activated environment.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    shutil.copytree(ROOT / "examples", "examples")
    if page.name == "comparing.md":
        model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
        lexaudit.plant(
            "substitute", model, triggers="good", replacements="bad", out="drill/good-bad"
        )
        shutil.copy("examples/reviews.csv", ".")
    names = {}
    for snippet in blocks(page, "python"):
        exec(snippet, names)
        assert bool(capsys.readouterr().out) == ("print(" in snippet)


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
