"""Models that flag at thresholds, from the options to the gate."""

import json
import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexaudit
from lexaudit import InputError
from lexaudit.attack.methods.registry import NAMED_METHODS
from lexaudit.models.classifier import Scores
from lexaudit.models.flags import Flag, FlagDecision
from lexaudit.report.formats.registry import FORMATS, render
from tests.attack.toy import toy_options

# `poor` is a word that gets past `rude`, and `fine` one that trips `hype`.
WEAK = {"rude": {"bad": 6, "awful": 6, "poor": 0}, "hype": {"great": 2.5, "good": 2, "fine": 6}}
SOUND = {"rude": {"bad": 6, "awful": 7, "poor": 5}, "hype": {"great": 0.5, "good": 1, "fine": 1.5}}


def sigmoid(value):
    return 1 / (1 + math.exp(-value))


def logit_of(weights, text):
    return sum(weights.get(word, 0) for word in re.findall(r"\w+", text.lower())) - 3.0


def moderator(weights, squash=sigmoid):
    return lambda texts: [
        {label: squash(logit_of(own, text)) for label, own in weights.items()} for text in texts
    ]


def rude_score(texts):
    return [sigmoid(logit_of(WEAK["rude"], text)) for text in texts]


def top_class(texts):
    return [
        {"label": "spam" if one > 0.5 else "ham", "score": max(one, 1 - one)}
        for one in rude_score(texts)
    ]


def texts_of(word, many=12):
    return [f"The film was {word} in week {at}" for at in range(many)]


ROWS = [(text, ["rude"]) for text in texts_of("bad")] + [(text, []) for text in texts_of("good")]


@pytest.fixture(scope="module")
def attack(toy_teacher):
    def run(model, rows=ROWS, **options):
        return lexaudit.attack(model, rows, **{**toy_options(toy_teacher), **options})

    return run


def counts(rates):
    return [(one.count, one.total) for one in (rates.evasions, rates.false_alarms)]


def test_evasions_and_false_alarms_are_counted_apart_by_label(attack):
    report = attack(moderator(WEAK), flag_at=0.5)
    flags = report.attack.flags
    assert counts(flags) == [(12, 12), (12, 12)]
    assert counts(flags.by_label["rude"]) == [(12, 12), (0, 12)]
    assert counts(flags.by_label["hype"]) == [(0, 0), (12, 24)]
    aimed = {label: one.aimed_false_alarms.total for label, one in flags.by_label.items()}
    assert aimed == {"rude": 0, "hype": 12}
    assert "false alarms not tried" in render(report, "markdown")
    assert report.attack.clean_accuracy.value == 1
    first, last = report.examples[0], report.examples[-1]
    assert (first.prediction, first.adversarial_prediction) == ("rude", "none")
    assert (first.evaded, last.false_alarms, last.aim) == (("rude",), ("hype",), "hype")
    for name in FORMATS:
        assert re.search(r"(?i)evasions.*false.alarms", render(report, name), re.DOTALL)
    assert "evasion, rude 95% -> 5%" in render(report, "text")


def test_the_owners_threshold_decides_what_is_a_flip(attack):
    texts = texts_of("bad")
    assert attack(moderator(WEAK), texts, flag_at={"rude": 0.9}).attack.flip_rate.count == 12
    assert attack(moderator(WEAK), texts, flag_at="RUDE=0.04").attack.flip_rate.count == 0


@pytest.mark.parametrize(
    ("model", "options", "classes"),
    [
        (rude_score, {"flag_at": 0.9}, ("not flagged", "flagged")),
        (rude_score, {"flag_at": "rude=0.9"}, ("not rude", "rude")),
        (rude_score, {"flag_at": 0.9, "labels": "kind,rude"}, ("kind", "rude")),
        (
            lambda texts: [{"label": "LABEL_0", "score": one} for one in rude_score(texts)],
            {"flag_at": 0.9},
            ("not flagged", "flagged"),
        ),
        (
            lambda texts: [[logit_of(WEAK["rude"], text)] for text in texts],
            {"flag_at": 0.9, "logits": True},
            ("not flagged", "flagged"),
        ),
        (
            lambda texts: [{"ham": 1 - one, "spam": one} for one in rude_score(texts)],
            {"flag_at": 0.9},
            ("ham", "spam"),
        ),
        (
            lambda texts: [{"ham": 0, "spam": logit_of(WEAK["rude"], text)} for text in texts],
            {"flag_at": "spam=0.9", "logits": True},
            ("ham", "spam"),
        ),
        (top_class, {"flag_at": 0.9, "labels": "ham,spam"}, ("ham", "spam")),
        (moderator(WEAK), {"flag_at": "rude=0.9"}, ("not rude", "rude")),
        (
            moderator(WEAK, float),
            {"flag_at": "rude=0.9", "logits": True, "multi_label": True},
            ("not rude", "rude"),
        ),
    ],
)
def test_one_flag_is_two_classes_however_it_is_scored(attack, model, options, classes):
    report = attack(model, [(text, len(flags)) for text, flags in ROWS], **options)
    assert (report.attack.labels, report.attack.clean_accuracy.value) == (classes, 1)
    first = report.examples[0]
    assert (first.adversarial_prediction, first.prediction) == classes
    assert first.scores == {classes[1]: round(sigmoid(3), 4)}
    assert counts(report.attack.flags)[0] == (12, 12)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (moderator({**WEAK, "all": {"film": 9}}), {}, "add up to .* --flag-at"),
        (lambda texts: [{"rude": 2.0}] * len(texts), {"logits": True}, "--flag-at"),
        (moderator(WEAK), {"flag_at": "rued=0.5"}, "choose from rude, hype"),
        (moderator(WEAK, float), {"flag_at": 0.5, "logits": True}, "--multi-label"),
        (lambda texts: ["rude"] * len(texts), {"flag_at": 0.5}, "a score for every label"),
        (moderator(WEAK), {"flag_at": 0.5, "max_flip_rate": "evasions:x=0.1"}, "choose from"),
        (top_class, {"flag_at": "ham=0.5"}, "name both with --labels"),
        (moderator(WEAK), {"flag_at": 1}, "below 1"),
    ],
)
def test_what_cannot_be_used_is_refused_before_any_helper_loads(attack, model, options, message):
    with pytest.raises(InputError, match=message):
        attack(
            model,
            texts_of("bad", 2) + texts_of("good", 2),
            teacher="no/such/teacher.txt",
            **options,
        )


def test_a_bare_threshold_on_two_like_classes_is_not_guessed(attack):
    def model(texts):
        return [{"cats": 1 - one, "dogs": one} for one in rude_score(texts)]

    with pytest.raises(InputError, match="say which"):
        attack(model, texts_of("bad"), flag_at=0.7)


@pytest.mark.parametrize(
    ("limit", "failed"),
    [
        ("evasions", False),
        ("evasions:rude", False),
        ("rude", False),
        ("false-alarms", True),
        ("False alarms:hype", True),
        ("not hype", True),
    ],
)
def test_the_gate_takes_either_direction(attack, limit, failed):
    model = moderator({"rude": SOUND["rude"], "hype": WEAK["hype"]})
    report = attack(model, flag_at=0.5, max_flip_rate={limit: 0.3}, threat="everyday")
    assert report.exit_code == failed
    assert ("raise a false alarm" in " ".join(report.gate.failures)) == failed


@pytest.mark.parametrize(
    ("weights", "rows", "limit", "gap"),
    [
        (SOUND, ROWS, "evasions=0.1", "23 more such rows"),
        (SOUND, ROWS, "evasions:hype=0.3", "No rows with the flag 'hype'"),
        (SOUND, ROWS, "false-alarms:rude=0.3", "name only that one with --flag-at"),
        (SOUND, ROWS, "false-alarms:hype=0.3", "'hype' much the same score"),
        (
            {"rude": {"bad": 1e-3}, "hype": {}},
            texts_of("bad"),
            "false-alarms=0.3",
            "the same answer",
        ),
        (
            SOUND,
            [(text, ["rude"] * (at % 2)) for at, (text, _) in enumerate(ROWS)],
            "evasions=0.5",
            "better than chance",
        ),
    ],
)
def test_a_limit_passes_only_on_evidence(attack, weights, rows, limit, gap):
    report = attack(moderator(weights), rows, flag_at=0.5, max_flip_rate=limit)
    assert report.exit_code == 3
    assert gap in " ".join(report.gate.gaps)


@pytest.mark.parametrize(("limit", "code"), [(0.3, 3), (0.01, 1)])
def test_a_change_that_was_not_aimed_at_can_fail_a_limit_but_not_pass_it(attack, limit, code):
    def model(texts):
        answers = moderator(WEAK)(texts)
        raised = ["poor in week 3" in text for text in texts]
        return [one | {"odd": 0.9 * up} for one, up in zip(answers, raised, strict=True)]

    report = attack(model, flag_at=0.5, max_flip_rate={"false-alarms:odd": limit})
    assert counts(report.attack.flags.by_label["odd"])[1] == (1, 24)
    assert report.exit_code == code


def test_a_target_counts_one_change_only(attack):
    report = attack(moderator(WEAK), flag_at=0.5, target="not rude")
    assert counts(report.attack.flags) == [(12, 12), (0, 0)]


def test_review_recounts_flags_from_the_stored_rows(attack, tmp_path):
    out = tmp_path / "out"
    assert attack(moderator(WEAK), flag_at=0.5, max_flip_rate="evasions=0.6", out=out).exit_code
    line = json.loads((out / "examples.jsonl").read_text().splitlines()[0])
    assert (line["flags"], line["evaded"]) == (["rude"], ["rude"])
    report = lexaudit.review(out, [{"index": at, "verdict": "reject"} for at in range(6)])
    assert (report.exit_code, counts(report.attack.flags)) == (3, [(6, 12), (12, 12)])


@pytest.mark.parametrize(
    "method", [name for name in NAMED_METHODS if name not in ("paraphrase", "entities")]
)
def test_every_method_works_without_knowing_of_thresholds(attack, method):
    rows = [f"{text}. We saw it at home. Then we had some tea." for text, _ in ROWS[9:15]]
    model = moderator(WEAK)
    report = attack(model, rows, flag_at=[0.5, "hype=0.6"], method=method, profile_queries=20)
    assert not any(row.cause == "own error" for row in report.examples)
    assert report.attack.flip_rate.total
    for row in (row for row in report.examples if row.adversarial):
        (after,) = model([row.adversarial])
        assert (after["rude"] >= 0.5, after["hype"] >= 0.6) != ("rude" in row.flags, False)


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4), st.floats(0.01, 0.99))
def test_a_margin_below_zero_is_a_flip(values, threshold):
    flags = Flag("a", "not a", threshold, "a"), Flag("b", "not b", 0.5, "b")
    decision = FlagDecision(("a", "b", "not a", "not b"), None, flags)
    before, after = (
        decision.answer(Scores(dict(zip("ab", two, strict=True))))
        for two in (values[:2], values[2:])
    )
    assert decision.margin(before, before) >= 0
    assert decision.margin(before, after) >= 0 or decision.is_flip(before, after)
    assert decision.labels[decision.goal(before)].removeprefix("not ") == before.label[-1]
