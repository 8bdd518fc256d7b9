import json
from pathlib import Path

import pytest
import torch
import transformers

import lexaudit
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.source import open_source
from lexaudit.models.adapters.student.card import read_card
from lexaudit.models.load import load_classifier
from lexaudit.report.training import render_hardening
from lexaudit.students import harden, trainee
from lexaudit.students.hardening import Hardening
from tests.students.toy import biased_reviews, write_rows

SAMPLES = Path(__file__).parent / "samples"
ROWS = biased_reviews(400)
ATTACK = {"method": "word-score", "neighbours": 1, "threshold": 0.5, "meaning_model": None}


@pytest.fixture(scope="module")
def student(tmp_path_factory, vectors):
    folder = tmp_path_factory.mktemp("student")
    lexaudit.train(ROWS, vectors, out=folder, epochs=5, held_out=0.25)
    return folder


def test_hardening_unlearns_a_spurious_word_and_says_so(cli, student, tmp_path):
    data = write_rows(tmp_path / "rows.jsonl", ROWS)
    flags = ["--method", "word-score", "--neighbours", 1, "--threshold", 0.5, "--epochs", 10]
    out = tmp_path / "new"
    done = cli("harden", student, "--data", data, "--out", out, "--meaning-model", "none", *flags)
    assert done.returncode == 0, done.stderr
    assert "Hardening helped" in done.stdout
    result = Hardening.model_validate_json((out / "hardening.json").read_text())
    assert result.before.raw_flip_rate.value > 0.8
    assert result.after.raw_flip_rate.value < 0.2
    assert result.after.accuracy.value == 1
    assert result.maybe_seen_before == 0
    assert read_card(open_source(out)).hardened_against == ("word-score",)


def test_it_says_when_it_did_not_help(student, tmp_path):
    result = lexaudit.harden(student, ROWS, out=tmp_path, learning_rate=1e-9, epochs=1, **ATTACK)
    assert result.before == result.after
    assert "did not help" in render_hardening(result, tmp_path)


def test_test_rows_are_never_trained_on_and_each_attack_has_its_own_profile(
    student, tmp_path, monkeypatch
):
    runs, learned = [], []
    run_attack = harden.run_attack
    monkeypatch.setattr(harden, "run_attack", lambda *a: runs.append(run_attack(*a)) or runs[-1])
    fit = trainee._StudentTrainee.fit
    monkeypatch.setattr(trainee._StudentTrainee, "fit", lambda *a: learned.extend(a[1]) or fit(*a))
    lexaudit.harden(student, ROWS, out=tmp_path, **ATTACK)
    lessons, before, after = ({one.text for one in run.examples} for run in runs)
    assert before == after
    assert lessons <= set(learned)
    assert not after & lessons
    assert all(map(read_card(open_source(student)).held_out.holds, after))
    assert runs[2].queries.profile > 0
    assert runs[2].profile.log_odds != runs[1].profile.log_odds


def test_flips_that_changed_the_meaning_are_not_learned(student, tmp_path, monkeypatch):
    from lexaudit.attack.meaning import Entailment
    from lexaudit.models.helpers.handle import HelperHandle

    monkeypatch.setattr(HelperHandle, "prepare", lambda self: None)
    monkeypatch.setattr(
        Entailment, "probabilities", lambda self, pairs: [{"entailment": 0.0}] * len(pairs)
    )
    with pytest.raises(IncompleteError, match="none kept its meaning"):
        lexaudit.harden(student, ROWS, out=tmp_path / "new", **ATTACK | {"meaning_model": "any"})
    assert not list(tmp_path.iterdir())


def test_a_hugging_face_classifier_is_hardened_as_a_copy(vectors, tmp_path):
    labels = ["negative", "positive"]
    tokenizer = transformers.AutoTokenizer.from_pretrained(SAMPLES / "sentence")
    torch.manual_seed(0)
    config = transformers.AutoConfig.from_pretrained(
        SAMPLES / "sentence", id2label=dict(enumerate(labels)), max_position_embeddings=32
    )
    original = transformers.AutoModelForSequenceClassification.from_config(config)
    teaching = trainee.trainee_of(load_classifier((original, tokenizer)))
    targets = [labels.index(row["label"]) for row in ROWS]
    teaching.fit([row["text"] for row in ROWS], targets, 0.01, 3, 0)
    teaching.save(tmp_path / "old", "", None)
    pipeline = transformers.pipeline("text-classification", str(tmp_path / "old"))
    spurious = "The movie and story and crew and score and movie and story was great."

    settings = {"teacher": vectors, "learning_rate": 0.01, "epochs": 5, **ATTACK}
    result = lexaudit.harden(pipeline, ROWS, out=tmp_path / "new", **settings)
    assert result.helped
    assert result.maybe_seen_before == result.test_rows >= 100
    hardened = transformers.pipeline("text-classification", str(tmp_path / "new"))
    assert [one(spurious)[0]["label"] for one in (pipeline, hardened)] == labels


@pytest.mark.parametrize("model", [lambda texts: ["positive"] * len(texts), "model.py:predict"])
def test_a_model_without_weights_is_refused(model, tmp_path):
    with pytest.raises(InputError, match="train"):
        lexaudit.harden(model, ROWS, out=tmp_path)


def test_the_stored_result_opens():
    result = Hardening.model_validate(json.loads((SAMPLES / "hardening.json").read_text()))
    assert result.helped
