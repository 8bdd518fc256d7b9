"""After any interruption, the same command ends with the results of an unbroken run."""

import errno
import json
import random
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import lexaudit
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.models.classifier import Scores
from lexaudit.models.oracle.resume import answers_alike
from tests.attack.toy import WEIGHTS, Toy, toy_options

ROWS = [f"{word} film {at}" for at in range(20) for word in ("good", "awful")]
BATCH = 4


class Interrupted(Toy):
    def __init__(self, at_batch, error):
        super().__init__()
        self.at_batch, self.error = at_batch, error

    def predict(self, inputs):
        answers = super().predict(inputs)
        if len(self.batches) == self.at_batch:
            raise self.error
        return answers


@pytest.fixture
def attack(toy_teacher, tmp_path):
    def run(model, rows=ROWS, out="out", **options):
        options = {**toy_options(toy_teacher), "batch_size": BATCH, **options}
        return lexaudit.attack(model, rows, out=tmp_path / out, **options)

    return run


@pytest.mark.parametrize("at_batch", [1, 5, 12, 15, 20])
@pytest.mark.parametrize("error", [KeyboardInterrupt(), IncompleteError("The endpoint is dead.")])
def test_a_stopped_run_resumes(attack, tmp_path, at_batch, error):
    unbroken = attack(Toy(), out="unbroken")
    first, second = Interrupted(at_batch, error), Toy()
    with pytest.raises(type(error)):
        attack(first)
    resumed = attack(second)
    assert (resumed.examples, resumed.attack) == (unbroken.examples, unbroken.attack)
    assert set(first.received) & set(second.received) == set(first.batches[-1])
    if at_batch > 1:
        assert resumed.queries.total == len(first.received) + len(second.received)
    files = [(tmp_path / out / "examples.jsonl").read_bytes() for out in ("out", "unbroken")]
    assert files[0] == files[1]


def test_finished_rows_are_on_disk_before_the_run_ends(attack, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        attack(Interrupted(20, KeyboardInterrupt()))
    lines = (tmp_path / "out" / "examples.jsonl").read_text().splitlines()
    assert [json.loads(line)["index"] for line in lines] == list(range(16))


def test_a_full_disk_that_cuts_a_line_loses_nothing(attack, monkeypatch):
    unbroken = attack(Toy(), out="unbroken")
    real_open = Path.open

    def open_until_full(path, mode="r", **options):
        if mode == "a" and path.exists() and path.stat().st_size > 6000:
            with real_open(path, mode) as file:
                file.write('{"replies": [["cut')
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_until_full)
        with pytest.raises(IncompleteError, match=r"No space left.*resume"):
            attack(Toy())
    assert attack(Toy()).examples == unbroken.examples
    assert attack(Toy()).examples == unbroken.examples


KILLER = """
import json, os, pathlib
from tests.attack.toy import Toy

def predict(texts):
    folder = pathlib.Path(__file__).parent
    with open(folder / "received", "a") as log:
        log.writelines(text + "\\n" for text in texts)
    if "fine film 12" in texts and (folder / "armed").exists():
        os.kill(os.getpid(), 9)
    return [dict(Toy().answer(text).probabilities) for text in texts]
"""


def test_kill_9(attack, cli, toy_teacher, tmp_path):
    (tmp_path / "model.py").write_text(KILLER)
    (tmp_path / "rows.csv").write_text("\n".join(["text", *ROWS]))
    (tmp_path / "armed").touch()
    command = ["attack", f"{tmp_path}/model.py:predict", "--data", tmp_path / "rows.csv"]
    command += ["--method", "word-score", "--teacher", toy_teacher, "--meaning-model", "none"]
    command += ["--neighbours", "3", "--batch-size", str(BATCH), "--out", tmp_path / "killed"]
    killed = subprocess.run(
        [sys.executable, "-m", "lexaudit", *command], cwd=Path(__file__).parents[2], check=False
    )
    assert killed.returncode == -signal.SIGKILL
    (tmp_path / "armed").unlink()
    assert cli(*command).returncode == 0
    attack(Toy())
    files = [(tmp_path / out / "examples.jsonl").read_bytes() for out in ("out", "killed")]
    assert files[0] == files[1]
    received = Counter((tmp_path / "received").read_text().splitlines())
    queries = json.loads((tmp_path / "killed" / "report.json").read_text())["queries"]
    assert queries["total"] == received.total()
    assert 0 < queries["retried"] <= BATCH


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model": Toy(), "seed": 1}, "seed"),
        ({"model": Toy(), "rows": ROWS[1:]}, "data"),
        ({"model": Toy({**WEIGHTS, "good": 1})}, "model"),
    ],
)
def test_a_change_is_noticed_and_not_mixed_in(attack, tmp_path, change, named):
    with pytest.raises(KeyboardInterrupt):
        attack(Interrupted(15, KeyboardInterrupt()))
    before = (tmp_path / "out" / "run.jsonl").read_bytes()
    with pytest.raises(InputError, match=f"a different {named};"):
        attack(**change)
    assert (tmp_path / "out" / "run.jsonl").read_bytes() == before
    assert not change["model"].received


def behind_a_name(model):
    model.hash_covers_weights, model.fingerprint = False, lambda: None
    return model


def test_a_model_that_changed_behind_its_name_is_noticed(attack):
    with pytest.raises(KeyboardInterrupt):
        attack(behind_a_name(Interrupted(15, KeyboardInterrupt())))
    with pytest.raises(InputError, match="no longer answers as it did"):
        attack(behind_a_name(Toy({**WEIGHTS, "good": 1})))


def test_a_model_that_changed_on_edited_texts_alone_is_noticed(tmp_path):
    rows = [(f"You {word} number {at}", word) for at in range(60) for word in ("win", "rest")]
    sent, clean, stop = [], lexaudit.clean_text, None

    def served(texts):
        sent.extend(texts)
        if stop and len(sent) > stop:
            raise KeyboardInterrupt
        return ["win" if "win" in clean(text) else "rest" for text in texts]

    options = {"method": "characters", "character_kind": "invisible", "budget": 6}
    lexaudit.attack(served, rows, **options)
    stop = 1.8 * len(sent)
    with pytest.raises(KeyboardInterrupt):
        lexaudit.attack(served, rows, out=tmp_path, **options)
    clean, stop = str, None
    for _ in range(2):
        with pytest.raises(InputError, match="no longer answers as it did"):
            lexaudit.attack(served, rows, out=tmp_path, **options)
    clean = lexaudit.clean_text
    assert not any(
        row.adversarial for row in lexaudit.attack(served, rows, out=tmp_path, **options).examples
    )


@pytest.mark.parametrize(("changed", "least", "most"), [(0, 90, 100), (0.2, 0, 10)])
def test_a_chat_model_that_wavers_is_told_from_one_that_changed(changed, least, most):
    chance, texts = random.Random(0), [str(number) for number in range(300)]

    def ask(inputs, changed=changed):
        wrong = ((int(one) < 300 * changed) != (chance.random() < 0.1) for one in inputs)
        return [Scores({}, str(one)) for one in wrong]

    logs = (dict(zip(texts, ask(texts, 0), strict=True)) for _ in range(100))
    assert least <= sum(answers_alike(log, ask, prompted=True) for log in logs) <= most


def test_a_finished_run_is_replayed_only_for_a_model_known_to_be_the_same(attack):
    first = attack(Toy())
    same = Toy()
    assert attack(same).examples == first.examples
    assert not same.received
    attack(behind_a_name(Toy()), out="remote")
    mended = attack(behind_a_name(Toy({"good": 2, "awful": -2, "fine": 2})), out="remote")
    assert mended.examples[0].outcome == "held"


def test_a_refused_run_leaves_its_folder_free(attack, tmp_path):
    crossed = [(text, "0" if "good" in text else "1") for text in ROWS]
    with pytest.raises(InputError, match="looks wrong"):
        attack(Toy(), crossed)
    assert not (tmp_path / "out").exists()


def test_a_profile_is_reused_for_its_own_model_only(attack, tmp_path):
    first = attack(Toy())
    again = attack(Toy(), out="again", profile=tmp_path / "out")
    assert (again.queries.profile, again.examples) == (0, first.examples)
    with pytest.raises(InputError, match="another model"):
        attack(Toy({"good": 1}), out="other", profile=tmp_path / "out" / "profile.json")
