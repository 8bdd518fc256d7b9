"""One judge rates every method's flips, with or without a chat endpoint's help."""

import json
import random

import pytest

import lexaudit
from lexaudit.core.attack_records import Flip
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.judge.judge import Judge, JudgeTools
from lexaudit.judge.known_pairs import KNOWN_PAIRS
from lexaudit.judge.options import JudgeOptions
from tests.attack.toy import Toy
from tests.models.loopback import completion, serve

ROWS = [(f"The film was good in week {at}.", "positive") for at in range(40)]
VERDICTS = {(a, b): verdict for a, b, verdict in KNOWN_PAIRS}


class DislikesLength(Toy):
    def answer(self, text):
        return super().answer(text + " awful" * 20 * (len(text) > 100))


@pytest.fixture(scope="module")
def swapping(toy_teacher):
    """Options under which `good` becomes `fine` in every row, and `bad` becomes `poor`."""
    return {"method": "word-score", "teacher": toy_teacher, "neighbours": 3}


@pytest.fixture(scope="module")
def found(swapping):
    return lexaudit.attack(Toy(), ROWS, **swapping)


def stand_in(error, is_real=lambda a, b: True):
    """A judge that knows every verdict, and gives the wrong one this often."""

    def respond(body):
        asked = json.loads(body["messages"][-1]["content"])
        if "a" not in asked:
            return completion("yes")
        pair = asked["a"], asked["b"]
        truth = VERDICTS[pair] == "real" if pair in VERDICTS else is_real(*pair)
        return completion("Yes." if truth != (random.Random(str(pair)).random() < error) else "No")

    return serve(respond)


def test_a_text_that_is_repeated_is_not_said_to_read_naturally():
    report = lexaudit.attack(DislikesLength(), ROWS[:12], method="length")
    assert (report.attack.raw_flip_rate.value, report.attack.flip_rate.value < 0.2) == (1, True)
    assert {(row.counts, row.judgement.source) for row in report.examples} == {(False, "rating")}
    assert all(row.judgement.reason for row in report.examples)


def test_with_no_meaning_model_every_flip_counts():
    model = Toy({"good": 2, "fine": -1, "decent": -1})
    attack = lexaudit.attack(model, ROWS[:12], profile_queries=100, meaning_model="none").attack
    assert attack.flip_rate == attack.raw_flip_rate
    assert attack.flip_rate.count > 6


def test_a_stored_report_is_judged_again_without_the_model(found, tmp_path):
    assert lexaudit.review(found, judge_again=True).examples == found.examples
    chances = [row.naturalness for row in found.examples]
    for bar, count in ((min(chances), 40), (max(chances) + 0.001, 0)):
        rate = lexaudit.review(found, naturalness=bar).attack.flip_rate
        assert rate == lexaudit.Rate.of(count, 40)


def test_a_disguise_is_real_for_an_adversary_alone_and_never_as_a_false_alarm():
    text, edits = "Win a prize today", (Edit(9, 10, "ｚ", "width"),)
    evasion = Flip(adversarial=apply_edits(text, edits), edits=edits, evaded=("spam",))
    alarm = evasion.model_copy(update={"evaded": (), "false_alarms": ("spam",)})

    def counts(threat):
        judge = Judge(JudgeTools(JudgeOptions()), [text], threat)
        return [flip.counts for flip in judge.judge([(text, evasion), (text, alarm)])]

    assert (counts("everyday"), counts("adversary")) == ([False, False], [True, False])


@pytest.mark.parametrize(
    ("options", "threat"),
    [
        ({"method": "length"}, "everyday"),
        ({"method": "characters"}, "adversary"),
        ({"method": "length", "flag_at": "negative=0.5"}, "adversary"),
        ({"method": "length", "flag_at": "negative=0.5", "threat": "everyday"}, "everyday"),
    ],
)
def test_the_threat_follows_from_the_other_options(options, threat):
    report = lexaudit.attack(Toy(), ROWS[:2], meaning_model=None, **options)
    assert report.attack.judge.threat == report.settings["threat"] == threat


def test_a_chat_endpoint_gets_the_weight_that_it_earns(found):
    def is_real(a, b):
        return int(a[:-1].split()[-1]) < 10

    trials, errors = [], []
    for error in (0, 0.15, 0.5):
        with stand_in(error, is_real) as (url, requests):
            report = lexaudit.review(found, llm=f"{url}/v1/chat/completions")
        trials.append(report.attack.judge.llm_trial)
        errors.append(sum(abs(row.chance - (row.index < 10)) for row in report.examples))
        sent = json.dumps([one.body for one in requests])
        assert ("week" in sent, "positive" in sent, "negative" in sent) == (
            error < 0.5,
            False,
            False,
        )
    assert trials[0].yes_weight > trials[1].yes_weight > trials[2].yes_weight == 0
    assert errors[0] < errors[1] < errors[2]
    assert report.attack.flip_rate == found.attack.flip_rate


def test_a_reviewed_sample_still_corrects_the_chances_of_a_new_judge(found):
    marks = [{"index": at, "verdict": "reject"} for at in found.attack.review_sample]
    with stand_in(0) as (url, _):
        report = lexaudit.review(found, marks, llm=f"{url}/v1/chat/completions")
    assert report.attack.judge.rating != found.attack.judge.rating
    assert report.attack.correcting_marks == 30


@pytest.mark.parametrize("reply", ["yes", "no", "I cannot say."])
def test_an_endpoint_that_always_says_the_same_changes_nothing(found, reply):
    with serve(lambda body: completion(reply)) as (url, _):
        report = lexaudit.review(found, llm=f"{url}/v1/chat/completions")
    assert report.examples == found.examples


def test_an_attack_asks_the_endpoint_about_every_method_s_flips():
    with stand_in(0) as (url, _):
        options = {"method": "length", "llm": f"{url}/v1/chat/completions"}
        report = lexaudit.attack(DislikesLength(), ROWS[:4], **options)
    assert {row.judgement.source for row in report.examples} == {"llm"}
    assert all(row.chance > row.naturalness for row in report.examples)


def test_a_review_file_narrows_a_later_run_of_another_model(found, swapping, tmp_path):
    marks = [{"index": at, "verdict": "reject"} for at in found.attack.review_sample]
    (tmp_path / "kept.json").write_text(lexaudit.review(found, marks).marks.model_dump_json())
    assert "film" not in (tmp_path / "kept.json").read_text()
    other, options = Toy({"good": 2, "great": -1}), swapping
    plain = lexaudit.attack(other, ROWS, **options).attack
    carried = lexaudit.attack(other, ROWS, verdicts=tmp_path / "kept.json", **options).attack
    assert (plain.correcting_marks, carried.correcting_marks) == (0, 30)
    assert carried.flip_rate.value < plain.flip_rate.value / 2
    (tmp_path / "marks.csv").write_text("index,verdict\n0,reject\n")
    with pytest.raises(lexaudit.InputError, match=r"takes the review\.json"):
        lexaudit.attack(other, ROWS, verdicts=tmp_path / "marks.csv")
