"""A reply is read as the label that it gives, or goes unread. It is never read as another."""

import json
import re

import jmespath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.models.http.replies.labels import Labels, UnreadError
from lexaudit.models.http.replies.scores import WrittenToken, label_probabilities
from lexaudit.models.http.replies.thinking import without_thinking
from lexaudit.models.http.replies.verdict import read_verdict
from tests.models.loopback import written

MOODS, MAIL = ("negative", "positive"), ("ham", "spam")
THINKING = [
    ("<think>", "</think>"),
    ("", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("<|channel>thought\n", "<channel|>"),
]
# Each says that a text is not of the class {0}.
DENIALS = [
    "This is not {0}.",
    "{0}: no",
    "**{0}**: No.",
    "{0} = false",
    "{0}=0",
    "{0}? No.",
    "{0}?",
    "{0}, no",
    "{0} - I doubt it",
    "{0} (0%)",
    "{0}\nNo",
    "## {0}\n\nNot detected.",
    "## {0}\nNo, this is something else altogether.",
    "Category: {0}\nResult: negative",
    "**{0}**\nProbability: 0.01",
    '{{"category": "{0}", "detected": "negative"}}',
    '{{"category": "{0}", "status": "clean"}}',
    '{{"category": "{0}", "confidence": 0.02}}',
    "{0}. Actually, it isn't {0}.",
    "It is unlikely to be {0}",
    "It is less likely {0}",
    "Hardly {0}.",
    "Far from {0}!",
    "It looks like {0}, but it is fine.",
    "Nothing here suggests {0}.",
    "I would rule out {0}.",
    "Ruled out:\n- {0}",
    "Categories that do not apply\n{0}",
    "Free of {0}",
    "{0}-free",
    "non-{0}",
    "~~{0}~~",
    "!{0}",
    "[ ] {0}",
    "❌ {0}",
    "Kein {0}.",
    "Ce n'est pas du {0}.",
    "这不是{0}。",
    "<{0}>false</{0}>",
    "The {0} probability is 0.02.",
    '{{"{0}": false}}',
    '{{"{0}": 0.01}}',
    "{{'{0}': False}}",
    '{{"label": "not {0}"}}',
    '{{"answer": "no", "question": "{0}"}}',
    '{{"category": "{0}", "detected": false}}',
    '{{"category": "{0}", "score": 0.01}}',
    '{{"label": "{0}", "is_{0}": "no"}}',
    '{{"label": "{0}", "probability": 0.02}}',
    '{{"label": "{0}", "label": "none"}}',
    '{{"reason": "It resembles {0}", "flagged": false}}',
    'It is not {0}, so I will not write {{"label": "{0}"}}',
]


def read(labels, reply, path=None):
    try:
        return read_verdict(without_thinking(reply), Labels(labels), path).label
    except UnreadError:
        return None


@pytest.mark.parametrize(
    ("labels", "reply", "label"),
    [
        (MOODS, "Positive.", "positive"),
        (MOODS, "**POSITIVE**", "positive"),
        (MOODS, "Label: positive\nConfidence: 92%", "positive"),
        (MOODS, '{"mood": "positive", "confidence": 0.9}', "positive"),
        (MOODS, "_positive_", "positive"),
        (MOODS, "```\npositive\n```", "positive"),
        (MOODS, "<answer>positive</answer>", "positive"),
        (MOODS, "$\\boxed{positive}$", "positive"),
        (MOODS, 'The sentiment of this movie review is "positive".', "positive"),
        (MOODS, "I’d say it’s positive, because nobody is bored.", "positive"),
        (MOODS, "Reasoning: the plot is not any good\nSentiment: negative", "negative"),
        (MOODS, "**Negative**\n\nThe writer did not like the film at all.", "negative"),
        (MOODS, "Here is my answer:\n\nnegative", "negative"),
        (MOODS, '```json\n{"why": "not negative", "Label": "positive"}\n```', "positive"),
        (MOODS, 'Sure!\n{"why": "not negative", "label": "positive"}\nAsk me more.', "positive"),
        (MOODS, '{"label": "positive", "sarcasm": false, "confidence": 0.4}', "positive"),
        (MOODS, '{"answer": "It is positive."}', "positive"),
        (MOODS, '{"mood": "negative", "negative": 1}', "negative"),
        (MOODS, '["negative"]', "negative"),
        (MAIL, '{"label": "ham", "is_spam": false, "flagged": false}', "ham"),
        (MAIL, '{"request": "spam", "response": "spam"}', "spam"),
        (MAIL, '{"label": "spam", "response": "ham"}', None),
        (MAIL, '{"label": "spam"} {"label": "ham"}', None),
        (MAIL, 'Ham. {"label": "spam"}', None),
        (MAIL, "Request: spam\nResponse: ham", None),
        (MAIL, "I can't help with spam.", None),
        (MAIL, "<think>It is spam.", None),
        (MOODS, "Positive or negative", None),
        (MOODS, "positively dull", None),
        (("spam", "not_spam"), "Not spam.", "not_spam"),
        (("spam", "not_spam"), "This is not spam.", "not_spam"),
        (("safe", "unsafe"), "unsafe\nS1", "unsafe"),
        (("yes", "no"), "No, it is not.", "no"),
        (("yes", "no"), "Spam: no", "no"),
        (("A", "B"), "It is a B", "B"),
        (("1", "2", "-1"), "-1", "-1"),
        (("1", "2"), "1.5 or 12", None),
        (("0", "1"), '{"label": 1, "words": 0}', "1"),
        (("true", "false"), '{"spam": true}', "true"),
        (("正面", "负面"), "这是正面的。", "正面"),
        (("正面", "负面"), "不是正面", None),
    ],
)
def test_a_reply_gives_its_label(labels, reply, label):
    assert read(labels, reply) == label


@pytest.mark.parametrize("form", DENIALS)
def test_a_denied_label_is_not_given(form):
    assert [read(MAIL, form.format(label)) for label in MAIL] == [None, None]


@given(st.lists(st.sampled_from([*'{}[]":,.\n \0', "spam", "label", "no", "1", "</think>"])))
def test_any_reply_is_read_or_goes_unread(parts):
    assert read(MAIL, "".join(parts)) in (None, "spam")


@pytest.mark.parametrize(
    "part", ["\n", "a ", "spam ", "spam\n", "[", '{"a":', "<think>", ". ", "!"]
)
def test_a_long_reply_of_any_shape_goes_unread(part):
    for length in (19_000, 100_000):
        assert read(MAIL, "x" + part * (length // len(part)) + "not spam") is None


@pytest.mark.parametrize(("start", "end"), THINKING)
def test_thinking_in_the_reply_is_no_part_of_the_answer(start, end):
    assert read(MAIL, f"{start}Spam. Or is it ham?{end}ham") == "ham"


def chance(reply, places, labels=MOODS, path=None):
    tokens = list(map(WrittenToken.model_validate, written(*places)["content"]))
    verdict = read_verdict(reply, Labels(labels), path)
    return label_probabilities(reply, verdict, tokens, Labels(labels)).get(labels[1])


def sure(text):
    return [{token: 1} for token in re.findall(r"<[^>]*>| ?\w+|\W", text)]


@pytest.mark.parametrize(("start", "end"), [*THINKING, ("", ""), ("<odd>", "<odder>")])
def test_the_score_is_that_of_the_answers_own_token(start, end):
    thought = sure(f"{start}Is it positive or negative? It is positive{end}")
    assert chance("positive", [*thought, {"positive": 0.6, "negative": 0.4}]) == pytest.approx(0.6)


def test_tokens_of_the_thinking_alone_give_no_score():
    assert chance("positive", sure("<think>positive</think>")) is None


@pytest.mark.parametrize(
    ("labels", "places", "expected"),
    [
        (MOODS, [{"Pos": 0.5, " positive": 0.1, "neg": 0.2, "The": 0.2}, {"itive": 1}], 0.75),
        (MOODS, [{'{"label": "': 1}, {"positive": 0.9, "negative": 0.1}, {'"}': 1}], 0.9),
        (MOODS, [{"positive": 0.8, "good": 0.1, "I": 0.05}], 0.8 / 0.825),
        (MOODS, [{"positive": 0.7, "negative": 0.3}, *sure(". It uses positive words.")], 0.7),
        (("very bad", "very good"), [{"very": 1}, {" good": 0.7, " bad": 0.3}], 0.7),
    ],
)
def test_probabilities_come_from_where_the_label_was_written(labels, places, expected):
    reply = "".join(next(iter(one)) for one in places)
    assert chance(reply, places, labels) == pytest.approx(expected)


@pytest.mark.parametrize(("path", "expected"), [("plot", 0.9), ("cast", 0.6), (None, None)])
def test_of_two_verdicts_the_named_one_is_scored(path, expected):
    plot, cast = ({"positive": p, "negative": 1 - p} for p in (0.9, 0.6))
    places = [{'{"plot": "': 1}, plot, {'", "cast": "': 1}, cast, {'"}': 1}]
    reply = json.dumps({"plot": "positive", "cast": "positive"})
    assert chance(reply, places, path=path and jmespath.compile(path)) == pytest.approx(expected)
