"""`--help` is short, and `--help-all` is whole."""

import re

import pytest

import lexaudit
from lexaudit.core.options import declared

COMMANDS = "audit attack review replay compare scan lock verify repair drill train harden"


def options_in(result):
    assert result.returncode == 0
    plain = re.sub(r"\x1b\[[\d;]*m", "", result.stdout)
    return set(re.findall(r"^\W{1,7}(--[\w-]+)", plain, re.M)) - {"--help", "--help-all"}


@pytest.mark.parametrize("name", [*COMMANDS.split(), "plant substitute", "plant insert"])
def test_help_shows_a_dozen_options_at_most_and_help_all_the_rest(cli, name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    few, every = (options_in(cli(*name.split(), flag)) for flag in ("--help", "--help-all"))
    assert 0 < len(few) <= 12 and few <= every
    if " " not in name:
        own = declared(getattr(lexaudit, name).__wrapped__)
        assert {one.flag.split("/")[0] for one in own if not one.option.argument} <= every
