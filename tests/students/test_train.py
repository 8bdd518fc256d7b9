import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

import lexaudit
from lexaudit.core.errors import InputError
from lexaudit.core.source import open_source
from lexaudit.data.labels import label_key, match_labels
from lexaudit.data.read import read_rows
from lexaudit.data.rows import Row
from lexaudit.lexicon.vectors import load_vectors
from lexaudit.models.adapters.student.classifier import Student
from lexaudit.models.helpers.sentence_encoder import SentenceEncoder
from lexaudit.models.load import load_classifier
from lexaudit.students.split import hold_out, split
from tests.attack.toy import answers_of
from tests.students.toy import TINY_BERT, reviews, write_rows


def test_the_command_trains_a_model_that_names_its_teacher(cli, vectors, tmp_path):
    data = write_rows(tmp_path / "rows.jsonl", reviews(150, ("positive", "negative", "neutral")))
    done = cli("train", "--data", data, "--teacher", vectors, "--out", tmp_path / "student")
    assert done.returncode == 0, done.stderr
    assert "Held-out accuracy  100.0%" in done.stdout
    assert {file.suffix for file in (tmp_path / "student").iterdir()} == {".json", ".safetensors"}
    model = load_classifier(tmp_path / "student")
    assert model.teacher == str(vectors)
    answers = answers_of(
        model, ["The story was GREAT.", "The cast was awful.", "The film was new."]
    )
    assert [answer.label for answer in answers] == ["positive", "negative", "neutral"]


def test_the_seed_decides_the_weights(vectors, tmp_path):
    def weights(name, seed):
        lexaudit.train(reviews(60), vectors, out=tmp_path / name, dropout=0.5, epochs=2, seed=seed)
        return (tmp_path / name / "model.safetensors").read_bytes()

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)


@pytest.mark.parametrize("mode", ["frozen", "fine-tune"])
def test_only_fine_tuning_changes_the_word_vectors(vectors, tmp_path, mode):
    lexaudit.train(reviews(60), vectors, out=tmp_path, mode=mode, epochs=2)
    table = load_file(tmp_path / "model.safetensors")["word_embeddings.weight"]
    assert np.array_equal(table[1:], load_vectors(str(vectors)).matrix) == (mode == "frozen")


@pytest.mark.parametrize(
    ("mode", "labels"),
    [("frozen", ("positive", "negative", "neutral")), ("fine-tune", ("positive", "negative"))],
)
def test_a_sentence_student_learns_and_only_fine_tuning_moves_its_encoder(tmp_path, mode, labels):
    card = lexaudit.train(
        reviews(150, labels), TINY_BERT, out=tmp_path, mode=mode, epochs=1, max_length=12
    )
    assert card.accuracy.value >= 0.9
    model = load_classifier(tmp_path)
    assert model.teacher == TINY_BERT
    assert answers_of(model, ["The film was awful. The cast was bad."])[0].label == "negative"
    public = SentenceEncoder.load(open_source(TINY_BERT), 12).vectors(["a film"])
    assert np.array_equal(model.network.encoder.vectors(["a film"]), public) == (mode == "frozen")
    assert model.window("go " * 30) == (0, 29)


def test_spellings_of_a_label_are_one_class_and_can_be_renamed(cli, vectors, tmp_path):
    rows = reviews(40)
    rows[0]["label"], rows[1]["label"] = "POSITIVE", "Negative"
    data = write_rows(tmp_path / "rows.jsonl", rows)
    arguments = ("--data", data, "--teacher", vectors, "--epochs", 1, "--out", tmp_path / "out")
    assert "2: bad, positive" in cli("train", *arguments, "--label-map", "negative=bad").stdout


def test_an_interruption_while_saving_leaves_nothing(vectors, tmp_path, monkeypatch):
    def interrupted(self, folder):
        self.network.save(folder)
        raise KeyboardInterrupt

    monkeypatch.setattr(Student, "save", interrupted)
    with pytest.raises(KeyboardInterrupt):
        lexaudit.train(reviews(20), vectors, out=tmp_path / "student", epochs=1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (reviews(4), "at least 10 rows"),
        ([{"text": row["text"]} for row in reviews(20)], "with a text and a label"),
        (reviews(20, ("positive",)), "another class"),
        ([{**row, "label": f"id{n}"} for n, row in enumerate(reviews(20))], "too many"),
        ([{**row, "text": "same"} for row in reviews(20)], "same text"),
        ([{**row, "text_pair": "more"} for row in reviews(20)], "pairs"),
        ([{**row, "text": f"żółć {n}"} for n, row in enumerate(reviews(20))], "knows only 0%"),
    ],
)
def test_data_that_cannot_teach_is_refused(vectors, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        lexaudit.train(rows, vectors, out=tmp_path / "student")


@pytest.mark.parametrize(
    "option",
    [("--dropout", 1), ("--learning-rate", "nan"), ("--epochs", 0), ("--held-out", 10)],
)
def test_an_impossible_option_is_named(cli, vectors, tmp_path, option):
    done = cli("train", "--data", "x.csv", "--teacher", vectors, "--out", tmp_path, *option)
    assert done.returncode == 2
    assert option[0] in done.stderr


def test_a_used_folder_is_left_alone(vectors, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(InputError, match="already holds"):
        lexaudit.train(reviews(20), vectors, out=tmp_path)


@given(
    st.sets(st.text("abcdef", min_size=1), min_size=2), st.floats(0.01, 0.99), st.integers(0, 99)
)
def test_copies_of_a_text_never_lie_on_both_sides(texts, fraction, seed):
    rows = [Row(0, form, "x") for text in texts for form in (text, f" {text.upper()}!")]
    training, held_out = (
        {row.text.strip(" !").lower() for row in side}
        for side in split(rows, hold_out(rows, fraction, seed))
    )
    assert training
    assert held_out
    assert not training & held_out
    assert abs(len(held_out) - fraction * len(texts)) <= 1


def relabelled(*spellings):
    """Reviews whose classes are spelt in turn as each of `spellings` has them."""
    classes = ("negative", "positive", "neutral")[: len(spellings[0])]
    return [
        (row["text"], spellings[at // len(classes) % len(spellings)][classes.index(row["label"])])
        for at, row in enumerate(reviews(60, classes))
    ]


@pytest.mark.parametrize(
    ("spellings", "classes"),
    [
        ([(-1, 1, 0)], ("-1", "0", "1")),
        ([("false", "true"), (0, 1), ("FALSE", "1.0"), ("no", "yes")], ("false", "true")),
        ([("negative", "positive"), ("NEG", "pos")], ("negative", "positive")),
    ],
)
def test_the_classes_are_those_that_the_labels_mean(vectors, tmp_path, spellings, classes):
    rows = relabelled(*spellings)
    card = lexaudit.train(rows, vectors, out=tmp_path, epochs=1)
    assert sorted(map(label_key, card.labels)) == list(classes)
    matched = match_labels(read_rows(rows, classes=card.labels), card.labels)
    assert all(
        len({matched[str(one)] for one in same}) == 1 for same in zip(*spellings, strict=True)
    )
    assert set(matched.values()) == set(card.labels)


def test_numbers_mixed_with_names_are_refused(vectors, tmp_path):
    with pytest.raises(InputError, match="mix 0 and 1 with 'ham' and 'spam'"):
        lexaudit.train(relabelled((0, 1), ("ham", "spam")), vectors, out=tmp_path)


def test_copies_of_a_text_do_not_narrow_the_interval(vectors, tmp_path):
    rows = reviews(40)
    copies = [{**row, "text": row["text"].upper()} for row in rows]
    once = lexaudit.train(rows, vectors, out=tmp_path / "a", epochs=1)
    often = lexaudit.train(rows * 4 + copies, vectors, out=tmp_path / "b", epochs=1)
    assert often.accuracy.total == once.accuracy.total == 4


def test_an_encoder_learns_what_only_the_second_text_tells(tmp_path):
    rows = [
        {"text": row["text"], "text_pair": pair, "label": label}
        for row in reviews(20)
        for pair, label in (("the food", "eat"), ("the music", "hear"))
    ]
    card = lexaudit.train(rows, TINY_BERT, out=tmp_path, epochs=1, max_length=24, held_out=0.2)
    assert (card.pairs, card.accuracy.value) == (True, 1)
    student, pair = load_classifier(tmp_path), ("good " * 40, "the music")
    assert [kind for _, kind in student.tokens(pair)] == [0] * 21 + [1] * 3
    assert (student.window(pair), student.window(pair, 1)) == ((0, 19 * 5 - 1), (0, 9))
    with pytest.raises(InputError, match="--pair-column"):
        student.predict(["the music"])


def test_an_encoder_with_dead_features_is_still_fine_tuned(tmp_path):
    teacher = "sentence-transformers/all-MiniLM-L6-v2"
    lexaudit.train(reviews(20), teacher, out=tmp_path, epochs=1, learning_rate=1e-3)
    public = SentenceEncoder.load(open_source(teacher), 12).vectors(["a film"])
    assert abs(load_classifier(tmp_path).network.encoder.vectors(["a film"]) - public).max() > 0.01
