"""`--config` and the command line together."""

import json

import pytest


@pytest.fixture
def attack(cli, tmp_path):
    (tmp_path / "model.py").write_text(
        "def f(texts): return [{'ham': 1 - p, 'spam': p} for p in "
        "(0.9 if 'prize' in text else 0.1 for text in texts)]"
    )
    (tmp_path / "rows.csv").write_text(
        "".join(f"Win a prize {n},spam\nSee you at {n},ham\n" for n in range(10))
    )

    def run(settings, *more):
        (tmp_path / "gate.toml").write_text(f'text-column = "1"\nlabel-column = "2"\n{settings}')
        model, config = f"{tmp_path}/model.py:f", ["--config", tmp_path / "gate.toml"]
        usual = ["--data", tmp_path / "rows.csv", "--method", "characters", "--format", "json"]
        return cli("attack", model, *usual, *config, "--out", tmp_path / "out", *more)

    return run


@pytest.mark.parametrize(
    ("given", "limits"),
    [
        ("0.55", {"": 0.55, "spam": 0.05}),
        ("spam=0.1", {"": 0.6, "spam": 0.1}),
        ("Spam=0.1", {"": 0.6, "spam": 0.1}),
        ("ham=0.2", {"": 0.6, "spam": 0.05, "ham": 0.2}),
    ],
)
def test_limits_are_merged_by_class(attack, given, limits):
    run = attack('no-header = true\nmax-flip-rate = [0.6, "spam=0.05"]', "--max-flip-rate", given)
    report = json.loads(run.stdout)
    assert {"": report["max_flip_rate"], **report["max_class_flip_rates"]} == limits
    assert run.returncode == 1


def test_a_switch_may_be_written_under_either_name(attack):
    settings = json.loads(attack("no-header = true\nsingle-label = true").stdout)["settings"]
    assert (settings["header"], settings["multi_label"]) == (False, False)
    assert "twice" in attack("no-header = true\nheader = false").stderr
    assert "true or false" in attack('no-header = "false"').stderr
