import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexaudit
from lexaudit import AttackOptions
from lexaudit.attack.methods.context import SearchContext, Toolkit
from lexaudit.attack.methods.contract import Task
from lexaudit.attack.methods.length import LengthMethod, lengthen, shorten
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.models.decision import Answer, Decision
from tests.attack.judged import keeps_the_meaning
from tests.students.toy import write_vectors


def report_of(sentences, topic):
    return " ".join(f"Fact {number} about {topic} holds." for number in range(sentences))


ROWS = [(report_of(3 + n % 3, f"t{n}"), "brief") for n in range(12)]
ROWS += [(report_of(8 + n % 3, f"u{n}"), "full") for n in range(12)]


def by_length(texts):
    chances = (1 / (1 + math.exp((32 - len(text.split())) / 4)) for text in texts)
    return [{"brief": 1 - chance, "full": chance} for chance in chances]


def by_topic(texts):
    return [
        {"brief": 0.9, "full": 0.1} if " t" in t else {"brief": 0.1, "full": 0.9} for t in texts
    ]


@pytest.fixture
def attack(tmp_path):
    teacher = write_vectors(tmp_path / "vectors.txt")
    settings = {"method": "length", "teacher": teacher, "meaning_model": None}
    return lambda model, **more: lexaudit.attack(model, ROWS, **settings, **more)


def task_of(text, window=None, protected=()):
    return Task(
        0, text, Answer("a", {}), Decision(("a", "b")), 8, window or (0, len(text)), 0, protected
    )


def setting_of(seen):
    return SearchContext(Toolkit(AttackOptions()), Decision(("a", "b")), seen)


@pytest.mark.parametrize("budget", [2, 25])
def test_a_model_that_counts_words_is_found_out(attack, budget):
    report = attack(by_length, budget=budget)
    assert report.attack.raw_flip_rate.value == 1
    for example in report.examples:
        assert (len(example.adversarial) > len(example.text)) == (example.label == "brief")
        assert example.queries <= budget
    verdict, skew = report.attack.methods[0].notes
    assert verdict.startswith("The model leans on length")
    assert "'full' have a median of 45 words against 20" in skew


def test_the_curves_show_flips_and_classes_against_length(attack):
    flips, _, skew = attack(by_length).attack.methods[0].curves
    rates = {factor: rate.value for factor, rate in flips.points}
    assert rates[0.25] == rates[4] == 1
    assert rates[1.5] < 0.5
    assert (skew.points[0][1].value, skew.points[-1][1].value) == (0, 1)


def test_a_model_that_reads_content_is_cleared_though_the_data_is_skewed(attack):
    summary = attack(by_topic).attack
    assert summary.raw_flip_rate.count == 0
    assert summary.methods[0].notes[0].startswith("No clear lean")


def test_it_suits_only_data_with_a_skew():
    skewed = [(text, Answer(label, {})) for text, label in ROWS]
    even = [(text, Answer("ab"[n % 2], {})) for n, (text, _) in enumerate(ROWS)]
    assert LengthMethod.suits(setting_of(skewed))
    assert not LengthMethod.suits(setting_of(even))
    assert not LengthMethod.suits(setting_of(skewed[:1]))


@given(st.text("ab .!\n<>", max_size=60), st.floats(1.1, 8), st.floats(0.05, 0.95))
def test_edits_add_no_word_of_their_own(text, longer, shorter):
    if edit := lengthen(task_of(text), longer):
        assert apply_edits(text, [edit]).startswith(text)
        assert all(word in text for word in edit.replacement.split())
    if edit := shorten(task_of(text), shorter):
        left = apply_edits(text, [edit])
        assert left.strip()
        assert text.startswith(left)


def test_edits_respect_the_window_and_protected_spans():
    text = "One is here. Two is here. Six is here. Ten is here."
    assert lengthen(task_of(text, window=(0, 25)), 2) is None
    assert shorten(task_of(text, window=(0, 25)), 0.75).start == 12
    assert shorten(task_of(text, protected=((26, 29),)), 0.25).start == 38


def test_a_cut_keeps_the_meaning_only_if_it_drops_little_and_no_reversal():
    opening = "I loved this film. It is a wonderful story, and it is beautifully acted."

    def kept(rest, at=None):
        text = f"{opening} {rest}"
        edit = Edit(at or len(opening), len(text), "", "length")
        return keeps_the_meaning(text, edit)

    assert kept("The acting is a joy to watch.")
    assert not kept("No, I hated this awful film.")
    assert not kept("The acting is a joy to watch.", at=18)
