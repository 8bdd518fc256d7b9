import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.errors import InputError
from lexaudit.models.adapters.student.card import Teacher
from lexaudit.models.load import load_classifier
from tests.attack.toy import answers_of

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(scope="module", params=["word", "sentence"])
def sample(request):
    return load_classifier(SAMPLES / request.param)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLES / "word", tmp_path / "student")


def change_card(folder, **fields):
    card = folder / "student.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | fields))


def test_a_stored_student_opens_and_answers(sample):
    texts = ["The film was great. The cast was good.", "The plot was bad. The crew was awful."]
    assert [answer.label for answer in answers_of(sample, texts)] == ["positive", "negative"]


@given(st.lists(st.sampled_from(["good", "bad", "Ünknown", "!", "\u200b", "film"]), max_size=40))
def test_neither_batching_nor_text_past_the_window_changes_an_answer(sample, words):
    text = " ".join(words)
    alone = answers_of(sample, [text[slice(*sample.window(text))]])[0]
    batched = answers_of(sample, ["the film was good " * 3, text, ""])[1]
    assert batched.probabilities == pytest.approx(alone.probabilities, abs=1e-4)


def test_a_newer_format_is_refused(folder):
    change_card(folder, format_version=3, novelty=True)
    with pytest.raises(InputError, match=r"format 3.*upgrade"):
        load_classifier(folder)


@pytest.mark.parametrize("file", ["student.json", "tokenizer.json", "model.safetensors"])
def test_a_cut_off_file_is_called_damaged(folder, file):
    (folder / file).write_bytes((folder / file).read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        load_classifier(folder)


@pytest.mark.parametrize("labels", [["a", "b", "c"], ["a", "a"]])
def test_labels_must_fit_the_weights(folder, labels):
    change_card(folder, labels=labels)
    with pytest.raises(InputError, match="damaged"):
        load_classifier(folder)


def test_a_card_leads_only_to_the_file_that_the_student_learned_from(folder, tmp_path):
    file = tmp_path / "vectors.txt"
    file.write_text("good 1 2\n")
    change_card(folder, teacher=Teacher.of(str(file)).model_dump())
    assert load_classifier(folder).teacher == str(file)
    file.write_text("something private\n")
    assert load_classifier(folder).teacher is None
    change_card(folder, teacher={"name": str(file)})
    assert load_classifier(folder).teacher is None
