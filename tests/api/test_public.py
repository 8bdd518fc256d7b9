"""The package as a user's program, type checker and configuration file meet it."""

import ast
import inspect
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import lexaudit
from lexaudit import InputError

SOURCE = Path(lexaudit.__file__).parent
PROGRAM = """\
import lexaudit
from lexaudit.attack.options import AttackOptions

report: lexaudit.Report = lexaudit.audit("m", data="d", budget=10, max_flip_rate={"a": 0.1})
code: int = lexaudit.scan(["m"], fail_on="high").exit_code
lexaudit.attack("m", "d", budgit=10)  # call-arg
lexaudit.attack("m", "d", budget="ten")  # arg-type
lexaudit.plant("insert", "m", out="o")  # call-arg
lexaudit.compare("a", "b", "d", beams=2).sucess  # attr-defined
lexaudit.compare("a", "b", data="d").success.count + lexaudit.compare(report, "b").paired.fixed
lexaudit.compare("a", "b").success  # attr-defined
lexaudit.compare("a", "b", "d", beams="two")  # call-overload
lexaudit.replay("m", [report, "d"], tolerance=0.1).flops  # attr-defined
lexaudit.Reprot  # attr-defined
"""


def test_a_type_checker_sees_each_verb_s_keywords_and_result(tmp_path):
    from mypy import api

    (tmp_path / "user.py").write_text(PROGRAM)
    printed, _, _ = api.run([str(tmp_path / "user.py"), str(SOURCE / "__init__.py")])
    lines = enumerate(PROGRAM.splitlines(), 1)
    expected = [(str(at), line.partition("# ")[2]) for at, line in lines if "#" in line]
    assert re.findall(r"user.py:(\d+): error: .*\[(.*)\]", printed) == expected


def test_every_public_name_is_listed_and_importing_stays_light():
    assert {"audit", "Report", "AttackOptions", "InputError"} <= set(dir(lexaudit))
    assert all(getattr(lexaudit, name) for name in dir(lexaudit))
    assert "budget" in inspect.signature(lexaudit.attack).parameters
    script = "import sys, lexaudit; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "torch", "httpx", "typer"} & set(loaded)


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in SOURCE.rglob("*.py"))
    names = Counter(
        one.name for tree in trees for one in tree.body if isinstance(one, ast.ClassDef)
    )
    assert [name for name, uses in names.items() if uses > 1] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budgit": 10}, "no option 'budgit'"),
        ({"budget": "ten"}, "--budget is 'ten'; give a whole number"),
        ({"timeout": float("nan")}, "--timeout"),
        ({"method": ["guided", "magic"]}, "choose from variations, guided"),
        ({"max_flip_rate": [0.1, 0.2]}, "one fraction"),
    ],
)
def test_a_bad_keyword_is_named(options, message):
    with pytest.raises(InputError, match=message):
        lexaudit.attack("unused", "unused", **options)


@pytest.fixture
def configured(cli, tmp_path, toy_teacher, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.py").write_text("predict = lambda texts: [int('good' in t) for t in texts]")
    Path("rows.csv").write_text("good film,yes\nbad film,no\n")
    usual = f"""
        data = "rows.csv"
        teacher = '{toy_teacher}'
        method = ["word-score", "length"]
        meaning_model = "none"
        labels = ["negative", "positive"]
        header = false
        text-column = 1
        label-column = 2
        label-map = {{ yes = "positive", no = "negative" }}
        budget = 9
    """

    def run(more, *options):
        Path("gate.toml").write_text(usual + more)
        return cli("attack", "model.py:predict", "--config", "gate.toml", *options)

    return run


def test_a_config_file_gives_options_and_the_command_line_overrides_it(configured):
    result = configured('max-flip-rate = [0.9, "yes=0.1"]\nformat = "json"', "--budget", "7")
    report = json.loads(result.stdout)
    assert (result.returncode, report["max_class_flip_rates"]) == (1, {"positive": 0.1})
    assert (report["settings"]["budget"], report["max_flip_rate"]) == (7, 0.9)
    assert [one["method"] for one in report["attack"]["methods"]] == ["word-score", "length"]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("budgit = 3", "'budgit' in gate.toml"),
        ("seed = -1", "--seed"),
        ("seed = 'x'", "--seed"),
        ("[", "TOML"),
        ("label_map = {}", "twice"),
    ],
)
def test_a_bad_config_file_is_refused(configured, more, message):
    result = configured(more)
    assert result.returncode == 2
    assert message in result.stderr
