from dataclasses import replace

import pytest

import lexaudit
from lexaudit import AttackOptions
from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.sentence import SentenceMethod
from lexaudit.core.edits import Edit
from lexaudit.models.adapters.function import FunctionClassifier
from lexaudit.models.decision import Answer, Decision
from lexaudit.models.options import ModelOptions
from tests.attack.judged import keeps_the_meaning
from tests.students.toy import ADJECTIVES, TINY_BERT, reviews, write_vectors

ROWS = list({row["text"]: row for row in reviews(40)}.values())[:30]
DULL = [f"The {noun} was {word}." for noun in ("film", "plot", "cast") for word in ("long", "new")]
POOL = [
    *(f"{sentence[:-1]} and {word}." for sentence in DULL for word in ADJECTIVES["neutral"]),
    "The film was good, great and wonderful.",
    "The film was bad, awful and terrible.",
]


def count_adjectives(texts):
    def label(text):
        return max(("positive", "negative"), key=lambda one: sum(map(text.count, ADJECTIVES[one])))

    return [label(text) for text in texts]


@pytest.fixture
def attack(tmp_path):
    (tmp_path / "pool.txt").write_text("\n".join(POOL))
    settings = {
        "method": "sentence",
        "teacher": write_vectors(tmp_path / "vectors.txt"),
        "sentence_pool": tmp_path / "pool.txt",
        "meaning_model": None,
    }
    return lambda model=count_adjectives, **more: lexaudit.attack(model, ROWS, **settings | more)


def test_chosen_sentences_flip_where_random_ones_do_not(attack):
    report = attack(budget=3)
    assert report.attack.raw_flip_rate.value == 1
    for example in report.examples:
        assert example.adversarial == f"{example.text} {POOL[-1 - (example.label == 'negative')]}"
        assert example.queries <= 3
    (method,) = report.attack.methods
    assert "the teacher's choice matters" in method.notes[0]
    assert method.curves[1].points[0][1].value < 0.2


def test_an_encoder_chooses_from_the_data_s_own_sentences(attack):
    report = attack(teacher=TINY_BERT, sentence_pool=None)
    assert report.attack.raw_flip_rate.value >= 0.9
    assert report.examples == attack(teacher=TINY_BERT, sentence_pool=None).examples


def test_the_control_shows_when_any_sentence_would_do(attack):
    def swayed_by_length(texts):
        usual = count_adjectives(texts)
        return [
            one if len(t.split()) <= 8 else "neutral" for one, t in zip(usual, texts, strict=True)
        ]

    report = attack(swayed_by_length, labels=tuple(ADJECTIVES))
    assert report.attack.raw_flip_rate.value == 1
    assert "made no clear difference" in report.attack.methods[0].notes[0]


def test_a_sentence_that_could_keep_the_meaning_goes_before_a_stronger_one(attack, tmp_path):
    assert "30 of 30 rows are too short" in attack().attack.methods[0].notes[-1]
    (tmp_path / "pool.txt").write_text("\n".join([*POOL, "So good, great, wonderful."]))
    flips = [one for one in attack(target="positive").examples if one.outcome == "flipped"]
    assert flips
    assert all(one.adversarial == f"{one.text} So good, great, wonderful." for one in flips)


def test_a_budget_too_small_for_the_control_is_named(attack):
    assert "control did not run" in attack(budget=2).attack.methods[0].notes[0]


def test_sentences_go_where_a_model_with_a_short_window_reads_them(attack):
    class Short(FunctionClassifier):
        tells_window = True

        def window(self, item, field=0):
            return 0, min(len(item), 30)

    report = attack(Short(count_adjectives, ModelOptions()), budget=3)
    assert all(one.edits[0].start == one.text.index(".") + 1 for one in report.examples)


def test_it_suits_long_texts_and_an_encoder(tmp_path):
    short = [(row["text"], Answer(row["label"], {})) for row in ROWS]
    long = [(f"{text} {text}", answer) for text, answer in short]
    setting = SearchContext(Toolkit(AttackOptions(teacher=TINY_BERT)), Decision(), long)
    words = Toolkit(AttackOptions(teacher=write_vectors(tmp_path / "v")))
    assert SentenceMethod.suits(setting)
    assert not SentenceMethod.suits(replace(setting, seen=short))
    assert not SentenceMethod.suits(replace(setting, toolkit=words))


def test_an_addition_keeps_the_meaning_if_it_is_minor_and_contradicts_nothing():
    text = "I hated this film. The story is dull, the acting is awful and the jokes fall flat."

    def kept(added):
        return keeps_the_meaning(text, Edit(len(text), len(text), added, "sentence"))

    assert kept(" The film is set in Paris.")
    assert not kept(" I loved this wonderful film.")
    assert not kept(" The film is set in Paris." * 3)
