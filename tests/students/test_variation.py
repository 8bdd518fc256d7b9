"""The edits that training draws, and the rows that are written for other models."""

import unicodedata

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import lexaudit
from lexaudit.attack.methods.context import Toolkit
from lexaudit.attack.methods.contract import Task
from lexaudit.attack.options import AttackOptions
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.lexicon.reserve import is_reserved, reserved_substitutes
from lexaudit.models.decision import Answer, Decision
from lexaudit.students.hardening.tying import tie
from lexaudit.students.hardening.variation import Variation
from lexaudit.students.hardening.word_edits import WordEdits
from tests.students.toy import TINY_BERT, biased_reviews, read_lines, write_rows

TEXTS = [
    "The film is an excellent, funny story, and I don't think that it is too long.",
    "A boring movie with a terrible plot, but the actors are wonderful.",
]
ROWS = biased_reviews(60)


def draws(row=0, count=200, **options):
    variation = Variation(TEXTS, AttackOptions(fluency_model=TINY_BERT, **options))
    random = np.random.default_rng(0)
    return [variation.draw(row, random) for _ in range(count)]


def fitted(rows):
    model = make_pipeline(CountVectorizer(), LogisticRegression())
    return model.fit([one["text"] for one in rows], [one["label"] for one in rows])


def test_draws_vary_and_repeat_with_the_seed():
    assert len(set(draws())) > 100
    assert draws() == draws()


def test_no_reserved_edit_is_ever_drawn():
    tasks = [
        Task(at, text, Answer("", {}), Decision(), 1, (0, len(text)), 0)
        for at, text in enumerate(TEXTS)
    ]
    edits = WordEdits(tasks, Toolkit(AttackOptions(fluency_model=TINY_BERT)))
    random = np.random.default_rng(0)
    assert reserved_substitutes("terrible") or reserved_substitutes("boring")
    for at, text in [*enumerate(TEXTS)] * 500:
        for edit in edits.draw(at, random):
            if edit.kind == "word":
                reserved = reserved_substitutes(text[edit.start : edit.end].lower())
                assert edit.replacement.lower() not in reserved
            else:
                assert not is_reserved(edit)


def test_protected_words_negations_and_turns_stay():
    assert all("funny story" in one for one in draws(protect=["funny story"]))
    assert all("n't" in one or " not " in one for one in draws())
    assert not any("though" in one for one in draws(row=1))


def test_an_article_follows_its_substitute():
    starts = {tuple(one.lower().partition(" is ")[2].split()[:2]) for one in draws()}
    assert {article for article, *_ in filter(None, starts)} >= {"a", "an"}
    assert not any(one[:1] == ("a",) and one[1][0] in "aeio" for one in starts)


def test_character_edits_are_of_the_named_kinds_and_a_reader_sees_through_them():
    drawn = draws(method="characters", character_kind=["invisible"])
    assert TEXTS[0] not in drawn
    assert {lexaudit.clean_text(one) for one in drawn} == {TEXTS[0]}


def test_a_model_that_cannot_be_trained_is_told_of_the_rows_file(tmp_path):
    with pytest.raises(InputError, match=r"--out rows\.jsonl"):
        lexaudit.harden(fitted(ROWS), ROWS, tmp_path / "new")
    with pytest.raises(InputError, match="JSON Lines"):
        lexaudit.harden(fitted(ROWS), ROWS, tmp_path / "rows.CSV")
    assert not list(tmp_path.iterdir())


def test_written_rows_mend_a_scikit_learn_model(tmp_path):
    old, out = fitted(ROWS), tmp_path / "rows.jsonl"
    result = lexaudit.harden(old, ROWS, out, fluency_model=TINY_BERT, copies=16)
    written = read_lines(out)
    assert (result.rows, result.edited_rows) == (60, sum(one["edited"] for one in written))
    assert all(one["label"] == ROWS[one["index"]]["label"] for one in written)
    kept_out = [one["text"] for one in written if one["edited"]][::7]
    labels = [one["label"] for one in written if one["edited"]][::7]
    others = [one for one in written if one["text"] not in kept_out]
    assert fitted(others).score(kept_out, labels) > old.score(kept_out, labels)
    with pytest.raises(InputError, match="already exists"):
        lexaudit.harden(old, ROWS, out)


def test_a_service_is_asked_only_about_rows_with_no_label(tmp_path):
    asked = []

    def service(texts):
        asked.extend(texts)
        return ["POSITIVE" if "film" in text else "NEGATIVE" for text in texts]

    rows = [*ROWS, {"text": "A film to see.", "label": None}]
    result = lexaudit.harden(service, rows, tmp_path / "rows.jsonl", method="characters")
    assert (asked, result.own_answers) == (["A film to see."], 1)
    assert read_lines(tmp_path / "rows.jsonl")[-1]["label"] == "positive"
    numbered = [one | {"label": int(one["label"] == "positive")} for one in ROWS] + rows[-1:]
    with pytest.raises(InputError, match="not all labels of the data"):
        lexaudit.harden(service, numbered, tmp_path / "more.jsonl", method="characters")


def test_the_command_says_that_written_rows_are_untested(cli, tmp_path):
    (tmp_path / "model.py").write_text("def predict(texts):\n    return ['a'] * len(texts)\n")
    command = "harden", f"{tmp_path}/model.py:predict", "--method", "characters"
    command += "--data", write_rows(tmp_path / "in.jsonl", ROWS), "--out", tmp_path / "out.jsonl"
    assert cli(*command, "--format", "junit").returncode == 2
    done = cli(*command)
    assert done.returncode == 0
    assert "Nothing was trained or tested" in done.stdout


def test_rows_that_offer_no_edit_write_no_file(tmp_path):
    with pytest.raises(IncompleteError, match="No row offers an edit"):
        options = {"method": "characters", "protect": [".+"]}
        lexaudit.harden(fitted(ROWS), ROWS, tmp_path / "rows.jsonl", **options)
    assert not list(tmp_path.iterdir())


def test_a_disguise_that_the_tokenizer_undoes_is_not_drawn():
    options = AttackOptions(method="characters", character_kind=["accent", "look-alike"])
    variation = Variation(TEXTS, options, read=unaccented)
    drawn = [variation.draw(0, np.random.default_rng(seed)) for seed in range(50)]
    assert TEXTS[0] not in map(unaccented, drawn)


def unaccented(text):
    return "".join(
        one for one in unicodedata.normalize("NFD", text) if not unicodedata.combining(one)
    )


def test_tying_pulls_well_rated_pairs_together_and_leaves_the_rest():
    vectors = torch.eye(5)
    tie(vectors, [(0, 1, 0.7), (2, 3, 0.3)])
    assert torch.dist(vectors[0], vectors[1]) < 0.4
    assert torch.equal(vectors[2:], torch.eye(5)[2:])
    tie(vectors := torch.eye(2), [(0, 1, 0.98)])
    assert torch.dist(*vectors) < 0.1
