"""No verdict in an output folder can be taken for that of a later run."""

import pytest

import lexaudit
from lexaudit import InputError
from lexaudit.api.evaluation_options import NumberedFolder
from tests.attack.toy import WEIGHTS, Toy, toy_options

ROWS = ["good film", "awful film"]
SOURCE = """
import pathlib
from tests.attack.toy import Toy

state = pathlib.Path(__file__).with_name("state").read_text()
assert state != "dies on import"

def predict(texts):
    if state == "dies when asked":
        raise KeyboardInterrupt
    return [dict(Toy().answer(text).probabilities) for text in texts]
"""


@pytest.fixture
def attack(toy_teacher, tmp_path):
    def run(model, **options):
        return lexaudit.attack(
            model, ROWS, **{"out": tmp_path / "out"} | toy_options(toy_teacher) | options
        )

    return run


@pytest.mark.parametrize("state", ["dies on import", "dies when asked"])
def test_a_rerun_that_dies_leaves_no_verdict_and_loses_none(attack, tmp_path, state):
    (tmp_path / "model.py").write_text(SOURCE)
    (tmp_path / "state").write_text("")
    first, out = attack(f"{tmp_path}/model.py:predict"), tmp_path / "out"
    (tmp_path / "state").write_text(state)
    with pytest.raises((InputError, KeyboardInterrupt)):
        attack(f"{tmp_path}/model.py:predict")
    assert not list(out.glob("report.*"))
    assert lexaudit.read_report(out / "earlier") == first
    (tmp_path / "state").write_text("")
    assert attack(f"{tmp_path}/model.py:predict").examples == first.examples
    assert {path.suffix for path in out.iterdir()} == {".json", ".jsonl", ".md", ".html"}


def test_a_refused_run_changes_nothing(attack, tmp_path):
    attack(Toy())
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    with pytest.raises(InputError, match="different seed"):
        attack(Toy(), seed=1)
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_two_runs_never_share_a_folder(attack, tmp_path, monkeypatch):
    class Nested(Toy):
        def predict(self, inputs):
            if not self.batches:
                # As another user would be, with a cache of their own.
                monkeypatch.setenv("LEXAUDIT_CACHE", str(tmp_path / "other"))
                with pytest.raises(InputError, match="Another run"):
                    attack(Toy())
                attack(Toy(), out=NumberedFolder(tmp_path / "out"))
            return super().predict(inputs)

    assert attack(Nested()) == lexaudit.read_report(tmp_path / "out-2")


def test_a_profile_is_checked_against_a_function_that_may_have_changed(attack, tmp_path):
    weights = dict(WEIGHTS)

    def predict(texts):
        return [dict(Toy(weights).answer(text).probabilities) for text in texts]

    first = attack(predict)
    again = attack(predict, out=None, profile=tmp_path / "out")
    assert (again.queries.profile, again.examples) == (0, first.examples)
    weights["fine"] = 1
    with pytest.raises(InputError, match="no longer scores 'fine'"):
        attack(predict, out=None, profile=tmp_path / "out")


def test_the_encoding_reaches_the_sentence_pool(attack, tmp_path):
    (tmp_path / "pool.txt").write_text("Awful café.\n", encoding="cp1252")
    report = attack(
        Toy(), method="sentence", sentence_pool=tmp_path / "pool.txt", encoding="cp1252"
    )
    assert report.examples[0].adversarial == "good film Awful café."
