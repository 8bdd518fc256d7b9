"""`lexaudit.load`: one opening for many calls."""

import pytest

import lexaudit
from lexaudit.models import load as loader
from tests.models import tiny
from tests.models.loopback import hugging_face, serve

ROWS = ["the meal was good .", "the meal was bad .", "bad .", "good good the"]
QUICK = {"method": "characters", "budget": 4}


@pytest.fixture
def folder(tmp_path):
    tiny.bert().save_pretrained(tmp_path / "model")
    tiny.tokenizer().save_pretrained(tmp_path / "model")
    return tmp_path / "model"


def test_a_loaded_model_gives_the_same_results_and_is_opened_once(folder, monkeypatch):
    plain = lexaudit.attack(folder, ROWS, labels="no,yes", **QUICK)
    with lexaudit.load(folder, labels="no,yes") as model:
        monkeypatch.setattr(loader, "_open_named", None)
        for report in lexaudit.attack(model, ROWS, **QUICK), lexaudit.audit(model, ROWS, **QUICK):
            assert (report.examples, report.model_hash) == (plain.examples, plain.model_hash)
            assert report.settings["labels"] == ["no", "yes"]
        assert report.scanned[0].model == lexaudit.scan([model]).scanned[0].model == str(folder)
        flagged = lexaudit.attack(model, ROWS, flag_at={"yes": 0.3}, **QUICK)
        assert all(row.flags is not None for row in flagged.examples)
    with pytest.raises(lexaudit.InputError, match="closed"):
        lexaudit.attack(model, ROWS, **QUICK)


def test_the_hash_is_of_the_weights_in_memory_though_the_files_are_overwritten(folder):
    before = lexaudit.attack(folder, ROWS, **QUICK).model_hash
    with lexaudit.load(folder) as model:
        tiny.bert(("a", "b", "c")).save_pretrained(folder)
        assert lexaudit.attack(model, ROWS, **QUICK).model_hash == before


def test_a_verb_leaves_a_loaded_endpoint_open():
    with serve(hugging_face) as (url, _), lexaudit.load(url) as model:
        first, second = (lexaudit.attack(model, ROWS, **QUICK) for _ in range(2))
        assert first.examples == second.examples
        assert first.examples[0].prediction == "pos"
        with pytest.raises(lexaudit.InputError, match="not loaded from files"):
            lexaudit.scan(model)
