"""The stronger model, and what a step of training does with its answers."""

from random import Random

import numpy as np
import pytest
import torch
import transformers

import lexaudit
from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.options import AttackOptions
from lexaudit.core.rates import Rate
from lexaudit.models.load import load_classifier
from lexaudit.models.oracle import Budget
from lexaudit.students.hardening import encoder_head, loop
from lexaudit.students.hardening.distillation import Taught, usual_encoder
from lexaudit.students.hardening.encoder_head import EncoderHead
from lexaudit.students.hardening.lessons import Course, Lesson
from lexaudit.students.hardening.noise import Noise, of_any_sense
from lexaudit.students.hardening.objective import Objective
from lexaudit.students.hardening.trainee import trainee_of
from lexaudit.students.options import USUAL_ENCODER, HardenOptions
from tests.students.toy import TINY_BERT, biased_reviews, reviews

ROWS = list({row["text"]: row for row in reviews(80)}.values())
TEXTS = [row["text"] for row in ROWS]
SCORES = np.array([[row["label"] == one for one in ("negative", "positive")] for row in ROWS], "f")
GUESSES = np.eye(2, dtype="f")[np.random.default_rng(0).integers(2, size=len(ROWS))]


@pytest.fixture(scope="module")
def encoder():
    return usual_encoder(TEXTS, SCORES, Rate.of(95, 100), None)


@pytest.fixture(scope="module", params=["words", "sentences"])
def model(request, tmp_path_factory, vectors):
    folder = tmp_path_factory.mktemp("model")
    lexaudit.train(biased_reviews(80), vectors if request.param == "words" else TINY_BERT, folder)
    return load_classifier(folder)


def course_of(stronger):
    lessons = [
        Lesson(AttackedRow(at, row["text"], None, 0, Budget(1)), row["label"], SCORES[at])
        for at, row in enumerate(ROWS)
    ]
    return Course(lessons, Noise(TEXTS, AttackOptions()), stronger, False, 0)


def test_the_encoder_reads_words_that_the_rows_lack(encoder):
    taught = encoder.teach(["The picture was dreadful.", "The picture was superb."])
    assert encoder.name == USUAL_ENCODER
    assert taught.scores.argmax(1).tolist() == [0, 1]
    assert np.linalg.norm(taught.vectors, axis=1) == pytest.approx(1, abs=1e-4)


def test_an_encoder_that_only_remembers_its_rows_does_not_teach(capsys):
    twice = [*TEXTS, *map(str.upper, TEXTS)], np.tile(GUESSES, (2, 1))
    assert usual_encoder(*twice, Rate.of(90, 100), None) is None
    assert "Not distilling" in capsys.readouterr().err


def test_its_accuracy_is_that_of_fitting_again_without_each_row(monkeypatch):
    monkeypatch.setattr(encoder_head, "_ROWS_TESTED", 50)
    monkeypatch.setattr(encoder_head, "_TURNS", 0)
    head = EncoderHead(TINY_BERT, TEXTS, GUESSES, None)
    kernel, right = head._likeness(head._known).double().numpy(), []
    for at in range(len(ROWS))[-50:]:
        rest = np.arange(len(ROWS)) != at
        ridged = kernel[rest][:, rest] + encoder_head._RIDGE * np.eye(rest.sum())
        given = kernel[at, rest] @ np.linalg.solve(ridged, GUESSES[rest])
        right.append(given.argmax() == GUESSES[at].argmax())
    assert head.accuracy == pytest.approx(np.mean(right))


@pytest.mark.parametrize("limit", ["_MOST_ROWS", "_MOST_WORDS"])
def test_a_rare_class_is_fitted_when_there_is_too_much_text(monkeypatch, limit):
    monkeypatch.setattr(encoder_head, limit, 30)
    texts, scores = [*TEXTS, "Where is my parcel?"], np.eye(3)[[*SCORES.argmax(1), 2]]
    logits, _ = EncoderHead(TINY_BERT, texts, scores, None).read(texts[-1:])
    assert logits.argmax() == 2


def test_without_a_stronger_model_every_text_keeps_its_row_s_label():
    texts, taught = course_of(None).epoch(0)
    assert sum(map(str.__ne__, texts, TEXTS)) > len(TEXTS) / 2
    assert (taught.scores == SCORES).all()


def test_a_row_that_the_encoder_has_wrong_keeps_its_label():
    contrary = usual_encoder(TEXTS, 1 - SCORES, Rate.of(0, 100), None)
    assert course_of(contrary).epoch(0)[1].scores == pytest.approx(SCORES, abs=1e-6)


def test_a_splice_joins_two_texts_and_spares_protected_words():
    own, other = "one two three four five", "six seven eight nine ten"
    noise, random = Noise([own], AttackOptions(protect=["two three"])), Random(0)
    drawn = {noise.spliced(own, other, random) for _ in range(200)}
    assert {"one two three nine ten", "six seven two three four five"} <= drawn
    assert all("two three" in one for one in drawn)
    assert noise.spliced("Terrible.", other, random) == "Terrible."


def test_stray_words_leave_a_text_its_only_content_word(encoder):
    noise, random = Noise(["You are an idiot"], AttackOptions()), Random(0)
    drawn = {noise.with_stray_words(0, random, encoder.words)[11:] for _ in range(200)}
    assert drawn <= {"idiot", *of_any_sense("idiot")}


def test_a_narrow_table_and_a_shared_layer_do_not_pass_for_a_small_model():
    shape = {"hidden_size": 768, "num_attention_heads": 12, "intermediate_size": 768}
    config = transformers.AlbertConfig(**shape, vocab_size=30_522, num_hidden_layers=6)
    pair = (
        transformers.AlbertForSequenceClassification(config),
        transformers.AutoTokenizer.from_pretrained(TINY_BERT),
    )
    trainee = trainee_of(load_classifier(pair))
    assert trainee.learning_rate == 3e-5
    assert trainee.weights_a_token(*trainee.encode(["good"])) > 6 * 6 * 768**2


def test_few_rows_get_more_epochs(model, tmp_path):
    training = loop.TrainingLoop(trainee_of(model), course_of(None), HardenOptions(), tmp_path)
    assert training._epochs == 80


@pytest.mark.parametrize("spelling", ["none", "None", "NONE"])
def test_no_stronger_model_can_be_asked_for_in_any_letter_case(spelling):
    assert HardenOptions(distil_from=spelling).refuses_to_distil


def test_the_nudge_is_the_way_that_raises_the_loss(model):
    trainee, losses = trainee_of(model), []

    def add(loss):
        loss.backward()
        losses.append(loss.item())

    trainee.network.eval()
    Objective(trainee, course_of(None)).lower(trainee.encode(TEXTS), Taught.of(SCORES), add)
    plain, nudged = losses
    assert nudged > 1.1 * plain


def test_distilling_resumes_to_the_same_weights(model, encoder, tmp_path, monkeypatch):
    def trained(folder):
        folder.mkdir(exist_ok=True)
        trainee = trainee_of(model)
        loop.TrainingLoop(trainee, course_of(encoder), HardenOptions(epochs=3), folder).run()
        return trainee.network.state_dict()

    def dying(self, *batch, step=loop.TrainingLoop._step):
        if self._done == 4:
            raise KeyboardInterrupt
        step(self, *batch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop.TrainingLoop, "_step", dying)
        patch.setattr(loop, "_SECONDS_BETWEEN_SAVES", 0)
        trained(tmp_path / "killed")
    assert (tmp_path / "killed" / loop.STATE_FILE).exists()
    resumed, whole = trained(tmp_path / "killed"), trained(tmp_path / "whole")
    assert all(torch.equal(resumed[name], whole[name]) for name in whole)
