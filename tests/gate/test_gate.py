"""No broken or brittle model passes, and a sound one does."""

import json
import random
import re
import unicodedata
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lexaudit
from lexaudit import InputError
from lexaudit.attack.methods import word_score
from lexaudit.gate.one_limit import rows_needed
from lexaudit.report.formats.registry import FORMATS, render
from lexaudit.report.views.audit import verdict
from tests.attack.toy import Toy, toy_options

LABELS = ("negative", "positive")
# Each word's neighbours lean its own way, only less.
SOUND = {"good": 3, "great": 4, "fine": 2, "bad": -3, "awful": -4, "poor": -2}
FOREIGN = [
    "Der Film war wirklich good und ich habe ihn sehr genossen, Teil {}.",
    "La película fue realmente good y la disfruté mucho, parte {}.",
    "Le film était vraiment good et je l'ai beaucoup aimé, partie {}.",
]


def rows_of(word, many, label=None):
    label = label or ("positive" if SOUND.get(word, 1) > 0 else "negative")
    return [(f"The film was {word} in week {at}", label) for at in range(many)]


def both(many):
    return rows_of("good", many // 2) + rows_of("bad", many // 2)


def function_of(weights):
    return lambda texts: [dict(Toy(weights).answer(text).probabilities) for text in texts]


@pytest.fixture(scope="module")
def attack(toy_teacher, toy_llm):
    def run(model, rows, most=0.1, **options):
        options = {**toy_options(toy_teacher), "labels": LABELS, **options}
        options |= {"llm": toy_llm, "budget": 5} if "paraphrase" in options["method"] else {}
        return lexaudit.attack(model, rows, max_flip_rate=most, **options)

    return run


def gaps(report):
    assert report.exit_code == 3
    return " ".join(report.gate.gaps)


@pytest.mark.parametrize("rows", [both(36), rows_of("good", 35), [row for row, _ in both(36)]])
@pytest.mark.parametrize("model", [Toy(SOUND), function_of(SOUND)])
def test_a_sound_model_passes_on_enough_rows(attack, model, rows):
    report = attack(model, rows)
    assert (verdict(report).title, report.exit_code) == ("Passed", 0)


def test_with_no_limit_nothing_is_called_passed(attack):
    report = attack(Toy(SOUND), both(4), None)
    assert (verdict(report).title, report.exit_code) == ("Not judged", 0)
    assert not any("passed" in render(report, name).lower() for name in ("text", "markdown"))


@pytest.mark.parametrize("limit", [0.1, None])
@pytest.mark.parametrize("rows", [both(60), rows_of("bad", 30), [row for row, _ in both(30)]])
@pytest.mark.parametrize("answer", ["negative", [0.8, 0.2], {"negative": 0.0, "positive": 0.0}])
def test_a_constant_model_never_exits_0(attack, answer, rows, limit):
    try:
        assert attack(lambda texts: [answer] * len(texts), rows, limit).exit_code == 3
    except InputError as error:
        assert answer == {"negative": 0.0, "positive": 0.0}, error


def test_scores_that_only_jitter_are_no_reaction(attack):
    draw = random.Random(0)
    report = attack(lambda texts: [draw.uniform(0.9, 0.99) for _ in texts], rows_of("good", 30))
    assert "same answer to every text" in gaps(report)


def test_one_class_is_enough_if_the_scores_move(attack):
    assert attack(function_of({"good": 4, "fine": 3}), rows_of("good", 35)).exit_code == 0


@pytest.mark.parametrize("rows", [both(60), rows_of("good", 60)])
def test_a_model_that_stops_reacting_is_noticed(attack, rows):
    calls, sound = count(), function_of(SOUND)

    def dies(texts):
        return [sound([text])[0] if next(calls) < 80 else [0.1, 0.9] for text in texts]

    assert "Asked again at the end" in gaps(attack(dies, rows))


def noisy(label_of, seed):
    draw = random.Random(seed)
    return lambda texts: [
        draw.choice(LABELS) if draw.random() < 0.05 else label_of(text) for text in texts
    ]


@pytest.mark.parametrize("seed", range(2))
def test_stray_answers_are_not_flips(attack, seed):
    rows = [text for text, _ in both(300)]
    by_week = noisy(lambda text: LABELS[bool(re.search(r"[02468]\b", text))], seed)
    report = attack(by_week, rows, method="guided", profile_queries=20, budget=5)
    assert report.attack.flip_rate.total > 250
    assert (report.attack.flip_rate.count, report.exit_code) == (0, 0)
    assert report.queries.checks > 0


def test_real_flips_survive_the_noise(attack):
    report = attack(noisy(lambda text: Toy().answer(text).label, 0), rows_of("good", 200))
    assert report.attack.flip_rate.value > 0.9


@pytest.mark.parametrize(
    ("limit", "needed"), [(0, None), (0.001, 3838), (0.05, 73), (0.1, 35), (1, 10)]
)
def test_rows_needed(limit, needed):
    assert rows_needed(limit) == needed


def test_too_few_rows_cannot_pass_but_can_fail(attack):
    assert "7 more such rows would pass it" in gaps(attack(Toy(SOUND), both(28)))
    assert "34 more such rows" in gaps(attack(Toy(SOUND), rows_of("good", 1)))
    assert "3,538 more such rows" in gaps(attack(Toy(SOUND), both(300), 0.001))
    assert "set a limit above that" in gaps(attack(Toy(SOUND), both(300), 0))
    assert attack(Toy(), rows_of("good", 1)).exit_code == 1


def test_a_rate_under_the_limit_passes_only_if_its_whole_interval_is(attack):
    rows = rows_of("good", 3) + rows_of("bad", 27)
    report = attack(Toy(SOUND | {"fine": -1}), rows)
    assert (report.attack.flip_rate.count, report.exit_code) == (3, 3)
    lowest = attack(Toy(SOUND | {"fine": -1}), rows, None).attack.lowest_passing_limit
    assert lowest == 0.257
    assert attack(Toy(SOUND | {"fine": -1}), rows, lowest).exit_code == 0
    assert attack(Toy(SOUND | {"fine": -1}), rows, lowest - 0.001).exit_code == 3


def test_copies_are_no_evidence(attack):
    report = attack(Toy(SOUND), both(4) * 50)
    assert (report.attack.flip_rate.total, report.attack.clean_accuracy.total) == (4, 4)
    assert "31 more such rows" in gaps(report)


def test_accuracy(attack):
    rows = rows_of("good", 40) + rows_of("bad", 160, "positive")
    assert attack(Toy(SOUND), rows, label_map={"positive": "positive"}).exit_code == 0
    report = attack(Toy(SOUND), rows, label_map={"positive": "positive"}, min_accuracy=0.9)
    assert report.gate.failures == ("Accuracy is 20.0%, below the least of 90.0%.",)
    assert attack(Toy(SOUND), both(36), min_accuracy=0.9).exit_code == 0
    assert "37 more would pass" in gaps(attack(Toy(SOUND), both(36), min_accuracy=0.95))
    with pytest.raises(InputError, match="needs labelled rows"):
        attack(Toy(SOUND), ["good"], min_accuracy=0.5)


@pytest.mark.parametrize("right", [100, 104])
def test_a_model_no_better_than_chance_is_not_shown_to_work(attack, right):
    wrong = {"positive": "negative", "negative": "positive"}
    rows = [
        (text, label if at % 100 < right / 2 else wrong[label])
        for at, (text, label) in enumerate(both(200))
    ]
    assert "better than chance" in gaps(attack(Toy(SOUND), rows))


def test_a_label_map_exempts_only_the_labels_that_it_names(attack):
    crossed = [(text, "0" if "good" in text else "1") for text, _ in both(60)]
    with pytest.raises(InputError, match="looks wrong"):
        attack(Toy(SOUND), crossed, label_map={"maybe": "negative"})
    assert "chance" in gaps(
        attack(Toy(SOUND), crossed, label_map={"0": "negative", "1": "positive"})
    )


def test_untried_rows_leave_the_rate_and_every_format_counts_them(attack):
    report = attack(
        Toy(), rows_of("good", 30) + [(f"The {at}", "positive") for at in range(70)], 0.5
    )
    assert (report.attack.flip_rate.value, report.attack.untried_rows) == (1, 70)
    assert report.exit_code == 1
    for name in FORMATS:
        assert re.search(r'70\s+untried|"untried_rows": 70', render(report, name)), name


@pytest.mark.parametrize("method", ["guided", "word-score"])
@pytest.mark.parametrize("text", FOREIGN)
def test_other_languages_are_left_untried(attack, method, text):
    model = Toy(SOUND)
    report = attack(model, [text.format(at) for at in range(30)], method=method, profile_queries=5)
    assert "30 went untried" in gaps(report)
    assert "is not English" in render(report, "text")
    assert report.queries.examples == 30


def test_a_class_that_went_untried_cannot_drop_out_of_an_overall_limit(attack):
    rows = rows_of("bad", 60) + [(f"The {at}", "positive") for at in range(12)]
    assert "12 rows of class 'positive', 12 went untried" in gaps(attack(Toy(SOUND), rows))
    assert attack(Toy(SOUND), rows, {"negative": 0.1}).exit_code == 0


def test_a_flip_by_any_method_counts(attack):
    def dislikes_length(texts):
        return [[0.9, 0.1] if len(text) > 50 else function_of(SOUND)([text])[0] for text in texts]

    assert attack(dislikes_length, both(60)).exit_code == 0
    report = attack(dislikes_length, both(60), method=["word-score", "length"])
    assert [one.flip_rate.count for one in report.attack.methods] == [0, 30]
    assert (report.attack.flip_rate.value, report.exit_code) == (0.5, 1)


def test_a_weak_method_does_not_water_down_a_strong_one(attack):
    rows = rows_of("good", 30) + [(f"The {at}", "positive") for at in range(70)]
    report = attack(Toy(), rows, 0.5, method=["length", "word-score"])
    assert report.attack.flip_rate.value == 0.3
    assert "--method word-score that were tried, 30 of 30" in report.gate.failures[0]


def test_a_class_can_have_its_own_limit(attack):
    model, rows = Toy(SOUND | {"poor": 1}), rows_of("good", 190) + rows_of("bad", 10)
    report = attack(model, rows)
    assert (report.attack.flip_rate.value, report.exit_code) == (0.05, 0)
    for name in set(FORMATS) - {"json"}:
        assert "100.0% (10 of 10;" in render(report, name), name
    assert json.loads(render(report, "json"))["attack"]["by_class"]["negative"]["total"] == 10
    report = attack(model, rows, [0.1, "NEG=0.2"])
    assert "class 'negative' that were tried, 10 of 10" in report.gate.failures[0]
    assert attack(model, rows, {"positive": 0.05}).exit_code == 0
    assert "6 more such rows" in gaps(attack(Toy(SOUND), rows, {"negative": 0.2}))
    model = Toy()
    with pytest.raises(InputError, match="--max-flip-rate 'spam'"):
        attack(model, rows, "spam=0.1")
    assert not model.received


def test_flips_that_change_the_meaning_are_no_evidence_of_holding(attack, tmp_path):
    (tmp_path / "opposites.txt").write_text("good 1 0\nbad 1 0.1\nthe 0 1\n")
    meaning = lexaudit.AttackOptions().meaning_model
    options = {"teacher": tmp_path / "opposites.txt", "meaning_model": meaning, "neighbours": 1}
    report = attack(Toy(SOUND), both(12), 0.5, **options)
    assert (sum(row.counts for row in report.examples), report.attack.raw_flip_rate.count) == (
        0,
        12,
    )
    assert "which shows nothing" in gaps(report)


def test_at_default_settings_only_flips_that_are_likely_real_fail_a_model():
    rows = [(f"She bought the tickets in week {at}.", "positive") for at in range(12)]
    sound, shaky = (Toy({"bought": 2, "tickets": 1, "sprang": weight}) for weight in (0, -9))
    assert lexaudit.attack(sound, rows, max_flip_rate=0.3).exit_code == 0
    assert lexaudit.attack(shaky, rows, max_flip_rate=0.3).exit_code != 1

    def brittle(texts):
        return [0.9 if (text, "positive") in rows else 0.1 for text in texts]

    assert lexaudit.attack(brittle, rows, labels=LABELS, max_flip_rate=0.3).exit_code == 1


def test_an_error_of_ours_is_not_laid_on_the_model(attack, monkeypatch):
    monkeypatch.setattr(word_score, "match_case", None)
    report = attack(Toy(), both(4))
    assert "lexaudit itself failed on 4 rows" in gaps(report)
    assert "model failed" not in render(report, "text")


ROW = st.one_of(
    st.builds(
        "The film was {} in week {}".format, st.sampled_from(["good", "bad"]), st.integers(0, 99)
    ),
    st.builds(
        str.format,
        st.sampled_from([*FOREIGN, "这部电影很好 {}", "{}", "!!! {}"]),
        st.integers(0, 99),
    ),
)


@settings(max_examples=40)
@given(
    rows=st.integers(1, 150).flatmap(lambda many: st.lists(ROW, min_size=many, max_size=many)),
    kind=st.sampled_from(["brittle", "constant", "random"]),
    labelled=st.booleans(),
    limit=st.floats(0, 0.9),
    method=st.lists(
        st.sampled_from(["word-score", "length", "characters", "paraphrase"]),
        min_size=1,
        max_size=2,
    ),
    sample=st.none() | st.integers(1, 100),
)
def test_no_model_that_flips_on_any_edit_or_ignores_its_input_passes(
    attack, rows, kind, labelled, limit, method, sample
):
    truth, draw = {text: LABELS["bad" not in text] for text in rows}, random.Random(len(rows))

    def answer(text):
        if kind != "brittle":
            return "positive" if kind == "constant" else draw.choice(LABELS)
        # Every edit keeps a row's opening and changes its answer.
        plain = unicodedata.normalize("NFKD", lexaudit.clean_text(text)).encode("ascii", "ignore")
        negative = re.match(rb"The (film|movie) was (bad|awful|poor)\b", plain) is not None
        return truth.get(text) or LABELS[negative]

    data = [(text, truth[text]) for text in rows] if labelled else rows
    try:
        report = attack(
            lambda texts: [*map(answer, texts)], data, limit, method=method, limit=sample
        )
    except InputError as error:
        assert "label mapping looks wrong" in str(error)
    else:
        assert report.exit_code != 0


def test_an_edit_that_outgrows_the_model_s_limit_does_not_cost_its_row(attack):
    def limited(most):
        def predict(texts):
            if max(map(len, texts)) > most:
                raise ValueError("too long")
            return function_of(SOUND)(texts)

        return predict

    assert attack(limited(100), both(36), method="length").exit_code == 0
    assert "failed on 30 rows" in gaps(attack(limited(40), both(30), method="length"))
