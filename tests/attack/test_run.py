import pytest

import lexaudit
from lexaudit.attack.runner.run import RunContext
from lexaudit.core.errors import InputError
from lexaudit.models.decision import Answer
from lexaudit.report.formats.registry import render
from tests.attack.toy import Toy, attack_toy, toy_options

ROWS = [(f"{word} film {at}", label) for at in range(10) for word, label in
        (("good", "POSITIVE"), ("awful", "0"))]  # fmt: skip


def test_the_count_is_what_the_model_received(toy_teacher):
    model = Toy()
    run = attack_toy(model, [*ROWS, *ROWS[:3], ("good", "1")], toy_teacher, profile_queries=7)
    assert run.queries.total == len(model.received) == len(set(model.received))
    assert run.queries.examples == sum(example.queries for example in run.examples)
    assert run.queries.profile + run.queries.examples == run.queries.total
    assert run.queries.profile <= 7


def test_each_outcome(toy_teacher):
    rows = [("good film", "positive"), ("the film", "positive"), ("good movie", "negative")]
    run = attack_toy(Toy(), [*rows, ("", None, None, "empty text")], toy_teacher)
    assert [(one.outcome, one.cause) for one in run.examples] == [
        ("flipped", None),
        ("skipped", "untried"),
        ("misclassified", None),
        ("skipped", None),
    ]
    summary = run.summary
    assert (summary.raw_flip_rate.count, summary.raw_flip_rate.total) == (1, 1)
    assert (summary.clean_accuracy.count, summary.clean_accuracy.total) == (2, 3)
    assert summary.skipped_reasons == {"empty text": 1, "the method found no edit to try": 1}


def test_text_that_cannot_be_edited_is_not_called_robust(toy_teacher):
    report = lexaudit.attack(Toy(), ["これは良い映画です", "!!!"], **toy_options(toy_teacher))
    assert (report.attack.untried_rows, report.exit_code) == (2, 3)
    assert "2 went untried" in " ".join(render(report).split())


def test_without_labels_the_predictions_serve(toy_teacher):
    run = attack_toy(Toy(), ["good film"], toy_teacher)
    assert run.summary.clean_accuracy is None
    assert (run.examples[0].prediction, run.examples[0].outcome) == ("positive", "flipped")


def test_crossed_labels_stop_the_run_before_the_profile(toy_teacher):
    model = Toy()
    crossed = [(text, "0" if "good" in text else "1") for text, _ in ROWS]
    with pytest.raises(InputError, match=r"looks wrong.*0%.*100%.*'0=positive,1=negative'"):
        attack_toy(model, crossed, toy_teacher)
    assert len(model.received) == len(ROWS)
    mended = RunContext(label_map={"0": "positive", "1": "negative"})
    assert attack_toy(Toy(), crossed, toy_teacher, mended).summary.clean_accuracy.value == 1


def test_a_weak_model_is_not_taken_for_crossed_labels(toy_teacher):
    coin = [(text, str(at // 2 % 2)) for at, (text, _) in enumerate(ROWS)]
    assert attack_toy(Toy(), coin, toy_teacher).summary.clean_accuracy.value == 0.5


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([("good", "splendid")], {}, "splendid"),
        (ROWS, {"target": "neutral"}, "--target 'neutral'"),
        (ROWS, {"meaning_model": "/no/such/model"}, "no model"),
        (ROWS, {"edit": "pair"}, "--pair-column"),
        (ROWS, {"profile": "/no/such/profile.json"}, "not a profile"),
    ],
)
def test_bad_input_costs_no_query(toy_teacher, rows, options, message):
    model = Toy()
    with pytest.raises(InputError, match=message):
        attack_toy(model, rows, toy_teacher, **options)
    assert not model.received


class Brittle(Toy):
    def answer(self, text):
        if text in ("good film 3", "fine film 5"):
            raise RuntimeError("index out of range")
        return super().answer(text)


def test_an_error_costs_only_its_row(toy_teacher):
    model = Brittle()
    run = attack_toy(model, ROWS, toy_teacher)
    failed = {one.text: one.reason for one in run.examples if one.outcome == "skipped"}
    assert set(failed) == {"good film 3", "good film 5"}
    assert "index out of range" in failed["good film 3"]
    assert (run.summary.failed_rows, run.summary.raw_flip_rate.count) == (2, 18)
    assert run.queries.total == len(model.received)


@pytest.mark.parametrize(
    ("edit", "row", "sent"),
    [
        ("text", ("good film", None, "the [SEP] movie"), ("fine film", "the [SEP] movie")),
        ("pair", ("the [SEP] movie", None, "good film"), ("the [SEP] movie", "fine film")),
    ],
)
def test_only_the_chosen_field_of_a_pair_is_edited(toy_teacher, edit, row, sent):
    model = Toy()
    (example,) = attack_toy(model, [row], toy_teacher, edit=edit).examples
    assert model.received[-1] == sent
    assert (example.adversarial, example.context) == ("fine film", "the [SEP] movie")


class LabelOnly(Toy):
    labels = None

    def answer(self, text):
        return Answer(super().answer(text).label, {})


def test_a_model_that_gives_only_a_label(toy_teacher):
    run = attack_toy(LabelOnly(), ROWS, toy_teacher)
    assert run.summary.labels == ("negative", "positive")
    assert run.examples[0].adversarial == "fine film 0"
    assert run.examples[0].confidence is None


def test_rows_too_short_for_any_sentence_are_not_called_robust(toy_teacher):
    options = {"method": "sentence", "teacher": str(toy_teacher)}
    report = lexaudit.attack(Toy(), ["The film is good.", "The film is awful."], **options)
    assert (report.queries.examples, report.exit_code) == (2, 3)
    assert "too short" in render(report)
