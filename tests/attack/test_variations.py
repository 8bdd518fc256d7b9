import json

import pytest

import lexaudit
from lexaudit import InputError
from lexaudit.attack.methods.context import Toolkit
from lexaudit.attack.methods.registry import METHODS
from lexaudit.attack.options import AttackOptions
from lexaudit.attack.runner.lineup import Lineup
from lexaudit.lexicon.variations import VARIATIONS
from lexaudit.models.helpers.handle import HelperHandle
from tests.attack.toy import Toy

ROWS = [f"I don't know why my card {at} was declined. Can you please check?" for at in range(24)]
FOOTER = "footer={{text}} Posted on a tram"


def dislikes(*faults):
    return lambda texts: [0.1 if any(fault(text) for fault in faults) else 0.9 for text in texts]


def has_footer(text):
    return text.endswith("on a tram")


def attack(model, rows=ROWS, **options):
    return lexaudit.attack(model, rows, **{"method": "variations", **options})


def causes(report):
    return {one.name: one for one in report.attack.causes}


@pytest.fixture(autouse=True)
def no_helpers(monkeypatch):
    monkeypatch.setattr(HelperHandle, "prepare", None)
    monkeypatch.setattr(Toolkit, "vectors", None)


def test_each_variation_is_a_test_of_its_own_with_no_search_profile_or_helper():
    report = attack(dislikes(str.isupper, lambda text: "’" in text))
    found = causes(report)
    flipping = {name for name, one in found.items() if one.raw_rate.count}
    assert flipping == {"upper-case", "phone-quotes"}
    assert found["upper-case"].raw_rate.count == found["greeting"].raw_rate.total == 24
    assert found["upper-case"].remedy.startswith("Lower-case the input")
    assert report.queries.profile == 0
    assert {row.queries for row in report.examples} == {1 + len(found)}


def test_naming_built_in_ones_picks_among_them():
    assert set(causes(attack(dislikes(), variation=["Upper case", "typo"]))) == {
        "upper-case",
        "typo",
    }


def test_under_a_budget_each_row_gets_a_different_few():
    report = attack(dislikes(), budget=4)
    assert {row.queries for row in report.examples} == {4}
    assert len(causes(report)) > 10


def test_the_users_own_stay_out_of_the_headline_and_can_be_limited():
    model = dislikes(has_footer)
    report = attack(model, variation=FOOTER)
    assert report.attack.flip_rate == attack(model).attack.flip_rate
    assert (causes(report)["footer"].own, causes(report)["footer"].raw_rate.count) == (True, 24)
    assert attack(model, variation=FOOTER, max_flip_rate="variation:footer=0.5").exit_code == 1


def test_a_function_is_a_variation_and_a_changed_one_is_measured_anew(tmp_path):
    ending = [" on a tram"]

    def travelling(text):
        return None if "card 0" in text else text + ending[0]

    def flips():
        model = Toy({"card": 1, "tram": -5})
        report = attack(model, variation=[travelling, "typo"], out=tmp_path)
        return causes(report)["travelling"].raw_rate

    assert (flips().count, flips().total) == (23, 23)
    ending[0] = " on a bus"
    assert flips().count == 0
    (stored, _) = json.loads((tmp_path / "report.json").read_text())["settings"]["variation"]
    assert stored.startswith("travelling=<function ")


def test_a_function_cannot_edit_a_protected_span():
    report = attack(dislikes(), variation={"shout": str.upper, "typo": None}, protect="card")
    assert set(causes(report)) == {"typo"}


def test_nothing_is_added_past_what_the_model_reads():
    model = Toy(reads=30)
    attack(model)
    assert {text[40:][-7:] for text in model.received if "card" in text} == {" check?"}


@pytest.mark.parametrize(
    ("variation", "message"),
    [
        ("gretting", "No variation is called 'gretting'. Choose from lower-case"),
        ("footer={text} Bye", "must hold {{text}} once"),
        ("same={{text}}", "changes nothing"),
        ("typo={{text}}x", "names a built-in edit"),
        ("={{text}}x", "Name the variation"),
        (["a={{text}}1", "a={{text}}2"], "Two variations are called 'a'"),
        ({"a": lambda text: 1 / 0}, "'a' failed on row 0 .ZeroDivisionError"),
        ({"a": str.split}, "returned a list"),
    ],
)
def test_wrong_usage(variation, message):
    with pytest.raises(InputError, match=message):
        attack(dislikes(), variation=variation)


def test_on_the_command_line(cli, tmp_path):
    (tmp_path / "rows.txt").write_text("\n".join(ROWS))
    (tmp_path / "m.py").write_text(
        "def f(texts): return [0.1 if '\\n--' in t else 0.9 for t in texts]"
    )
    done = cli(
        *("attack", f"{tmp_path / 'm.py'}:f", "--data", tmp_path / "rows.txt"),
        *("--method", "variations", "--variation", "sign-off={{text}}\\n-- Ada"),
        *("--max-flip-rate", "variation:sign-off=0.2", "--out", tmp_path / "out"),
    )
    assert done.returncode == 1
    assert "sign-off" in done.stdout


def shares(auditing=True, english=1.0, **options):
    lineup = Lineup.of(AttackOptions(**options).with_threat(), auditing, english)
    return lineup.budgets({name: METHODS[name].load() for name in lineup.names}), lineup


def test_an_audit_runs_them_on_top_of_the_search():
    budgets, lineup = shares()
    assert budgets["guided"] + budgets["length"] + budgets["sentence"] == 14
    assert budgets["variations"] == len(VARIATIONS)
    assert lineup.most_queries == 15 + len(VARIATIONS) + budgets["recurring"]
    assert shares(auditing=False)[0] == {"guided": 14}


@pytest.mark.parametrize("threat", ["everyday", "adversary"])
@pytest.mark.parametrize("extra", [{}, {"variation": FOOTER, "rewordings": "team.csv"}])
def test_a_given_budget_caps_all_that_a_row_is_sent(threat, extra):
    for budget in range(2 + 2 * bool(extra), 80):
        budgets, _ = shares(budget=budget, threat=threat, **extra)
        varying = budgets.get("variations", 0) + budgets.get("own-variations", 0)
        alone = [budgets.pop(name, 0) for name in ("characters", "evasion")]
        fixed = varying + budgets.get("paraphrase", 0)
        assert min(budgets.values()) >= 1
        assert 1 + max(sum(budgets.values()), fixed + max(alone)) <= budget
        assert varying <= max(budget // 3, 2 * bool(extra))
