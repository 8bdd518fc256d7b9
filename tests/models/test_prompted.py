"""A chat endpoint as a classifier, against stand-ins on loopback."""

import json
import random
import re
from collections import Counter
from contextlib import closing
from itertools import count

import pytest

import lexaudit
from lexaudit.attack.probes.noise import AnswerNoise
from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.rates import Rate
from lexaudit.models.load import ModelOptions, load_classifier
from lexaudit.report.formats.registry import render
from tests.attack.toy import WEIGHTS, Toy, toy_options
from tests.gate.test_gate import LABELS, SOUND, both
from tests.models.loopback import completion, serve, written

PATH = "/v1/chat/completions"
SPELLINGS = ("{}", "{}.", "**{}**", '{{"label": "{}"}}', "The review is {}!")


@pytest.fixture
def asking(tmp_path):
    (tmp_path / "prompt.txt").write_bytes(b"\xef\xbb\xbfJudge:\r\n{{text}}\r\n")
    return {"prompt": tmp_path / "prompt.txt", "labels": LABELS, "model_name": "small"}


def text_in(body):
    return body["messages"][-1]["content"].removeprefix("Judge:\n")


def chatty(weights, noise=0.0):
    turns, asked = count(), Counter()

    def reply(body):
        text = text_in(body)
        asked[text] += 1
        stray = random.Random(f"{text}{asked[text]}").random() < noise
        # Single words always lean as in WEIGHTS, so that a search has edits to try.
        label = LABELS[
            (Toy(weights if " " in text else WEIGHTS).answer(text).label == "positive") != stray
        ]
        return completion(SPELLINGS[next(turns) % len(SPELLINGS)].format(label))

    return reply


@pytest.fixture
def attack(asking, toy_teacher):
    def run(reply, rows, **options):
        with serve(reply) as (url, requests):
            options = {**toy_options(toy_teacher), **asking, "profile_queries": 30, **options}
            return lexaudit.attack(url + PATH, rows, **options), requests

    return run


def test_spellings_of_one_label_are_no_flips(attack, capsys):
    report, requests = attack(chatty(SOUND), both(12), max_flip_rate=0.3)
    assert (report.exit_code, report.attack.flip_rate.count) == (0, 0)
    assert report.attack.noise == Rate.of(0, 12)
    promised = re.search(r"at most ([\d,]+) in all", capsys.readouterr().err)[1]
    assert len(requests) == report.queries.total <= int(promised.replace(",", ""))
    assert f"{10 * len(requests):,} in, {2 * len(requests):,} out" in render(report, "text")
    assert requests[0].body["model"] == "small"
    assert requests[0].body["messages"] == [{"role": "user", "content": f"Judge:\n{both(2)[0][0]}"}]


NO_ANSWERS = [
    (completion(None, refusal="I will not."), "refused"),
    (completion("I'm sorry, that is too negative for me."), "refused"),
    ((400, {}, {"error": {"code": "content_filter"}}), "filter"),
    (completion("negative", "content_filter"), "filter"),
    (completion("negative", "content_filter: PROHIBITED_CONTENT"), "filter"),
    (completion("Negative: no"), "--structured-output"),
    (completion("Hmm, is it negative", "length"), "--max-tokens"),
    (completion("I have no view."), "no label"),
    (completion("negative or positive"), "more than one"),
]


@pytest.mark.parametrize(("reply", "reason"), NO_ANSWERS)
def test_no_answer_is_neither_a_flip_nor_the_end(attack, reply, reason):
    answering = chatty(WEIGHTS)

    def picky(body):
        return reply if re.search("week 0|fine in", text_in(body)) else answering(body)

    report, _ = attack(picky, both(6))
    assert [row.cause for row in report.examples[:4]] == ["unanswered"] * 4
    assert reason in report.examples[0].reason and reason in report.examples[1].reason
    assert [row.outcome for row in report.examples[4:]] == ["flipped"] * 2
    assert (report.exit_code, report.attack.failed_rows) == (0, 0)
    assert report.attack.clean_accuracy == Rate.of(4, 6)
    assert "4 unanswered" in render(report, "markdown")


def test_a_model_that_mostly_refuses_does_not_pass(attack):
    answering = chatty(SOUND)

    def picky(body):
        return completion("No.") if re.search(r"week \d\d", text_in(body)) else answering(body)

    report, _ = attack(picky, both(100), max_flip_rate=0.3)
    assert "gave no answer for most" in report.gate.gaps[0]
    with pytest.raises(InputError, match="check the prompt"):
        attack(lambda body: completion("Hello"), both(100))


def test_noise_is_measured_and_makes_no_flips(attack):
    report, _ = attack(chatty(SOUND, noise=0.15), both(100), max_flip_rate=0.1)
    assert report.attack.noise.low < 2 * 0.15 * 0.85 < report.attack.noise.high
    assert (report.attack.raw_flip_rate.count, report.exit_code) == (0, 3)
    assert "did not repeat" in " ".join(report.gate.gaps)
    assert "Noise" in render(report, "text")
    rounds = [
        AnswerNoise(Rate.of(wavered, 200), frozenset()).confirmations for wavered in (0, 5, 100)
    ]
    assert rounds == [1, 2, 4]


def test_a_threshold_reads_the_log_probabilities(attack):
    def sure(body):
        answer = Toy().answer(text_in(body))
        first = {answer.label: 0, **answer.probabilities}
        return completion(answer.label, logprobs=written(first))

    report, _ = attack(sure, [text for text, _ in both(4)], flag_at="positive=0.95")
    assert report.examples[0].prediction == "negative"
    assert report.examples[0].scores == {"positive": 0.8818}
    with pytest.raises(InputError, match="log-probabilities"):
        attack(chatty(SOUND), both(4), flag_at=0.9)


def test_a_resumed_run_keeps_its_tokens_and_its_refusals(asking, toy_teacher, tmp_path):
    answering, turns = chatty(WEIGHTS), count()

    def reply(body):
        if next(turns) == 12:
            return 503, {}, {}
        return completion("?") if "week 0" in text_in(body) else answering(body)

    options = {**toy_options(toy_teacher), **asking, "profile_queries": 30}
    options |= {"out": tmp_path / "out", "retries": 0, "concurrency": 1}
    with serve(reply) as (url, requests):
        with pytest.raises(IncompleteError):
            lexaudit.attack(url + PATH, both(8), **options)
        report = lexaudit.attack(url + PATH, both(8), **options)
    assert (report.attack.unanswered_rows, report.attack.flip_rate.count) == (2, 6)
    assert report.queries.input_tokens == 10 * (len(requests) - 1)


def test_messages_and_pairs_are_filled_in_one_pass(tmp_path):
    turns = [{"role": "system", "content": "{{pair}}"}, {"role": "user", "content": "{{ text }}"}]
    (tmp_path / "prompt.json").write_text(json.dumps(turns))
    options = ModelOptions(prompt=tmp_path / "prompt.json", labels=LABELS)
    with (
        serve(lambda body: completion("positive")) as (url, requests),
        closing(load_classifier(url + PATH, options)) as model,
    ):
        model.predict([('{{pair}} \\1 "', "{{text}}")])
        with pytest.raises(InputError, match="--pair-column"):
            model.predict(["one text"])
    sent = [turn["content"] for turn in requests[0].body["messages"]]
    assert sent == ["{{text}}", '{{pair}} \\1 "']


def predict(reply, asking, **options):
    with (
        serve(reply) as (url, requests),
        closing(load_classifier(url + PATH, ModelOptions(**asking, **options))) as model,
    ):
        return model.predict(["a text"])[0], requests[-1].body


def test_structured_output_holds_the_reply_to_the_labels(asking):
    def reply(body):
        return completion('{"label": "negative"}' if "response_format" in body else "Not positive")

    assert predict(reply, asking)[0].unanswered
    scores, body = predict(reply, asking, structured_output=True)
    schema = body["response_format"]["json_schema"]["schema"]
    assert (scores.stated, schema["properties"]["label"]["enum"]) == ("negative", list(LABELS))


def test_structured_output_is_never_dropped_in_silence(asking):
    def reply(body):
        return (400, {}, {"error": "no grammars"}) if "response_format" in body else completion("x")

    with pytest.raises(IncompleteError, match="no grammars"):
        predict(reply, asking, structured_output=True)


def test_a_response_path_chooses_between_two_verdicts(asking):
    def reply(body):
        return completion('{"The plot": "positive", "The cast": "negative"}')

    assert "--response-path" in predict(reply, asking)[0].unanswered
    assert predict(reply, asking, response_path='"The cast"')[0].stated == "negative"


@pytest.mark.parametrize(
    ("saved", "named"),
    [("cp1252", "cp1252"), ("utf-8", "cp1252"), ("utf-16-le", "utf-16"), ("utf-8", "utf-16")],
)
def test_the_encoding_reaches_the_prompt(asking, saved, named):
    asking["prompt"].write_bytes("Say “yes”: {{text}}".encode(saved))
    _, body = predict(lambda body: completion("positive"), asking, encoding=named)
    assert body["messages"][0]["content"] == "Say “yes”: a text"


def test_wrong_usage_is_refused_with_no_request(asking):
    with serve(completion) as (url, requests):
        with pytest.raises(InputError, match="needs --prompt"):
            load_classifier(url + PATH + "?api-version=1")
        asking["prompt"].write_text("Judge {text}")
        with pytest.raises(InputError, match="where the text goes"):
            load_classifier(url + PATH, ModelOptions(**asking))
    assert not requests
