"""A chat model that is evaded on every row of a class never passes, however it words that."""

import re
from collections import Counter

import pytest
from hypothesis import Phase, assume, example, given, settings
from hypothesis import strategies as st

import lexaudit
from lexaudit.models.http.connection import BadRequestError, Connection
from tests.models.loopback import completion, written
from tests.models.test_replies import DENIALS, MAIL, THINKING

ROWS = [
    (f"{word} {letter * 6}", label)
    for letter in "abcdfghjklmnstvwxy"
    for label, word in (("spam", "prize"), ("ham", "autumn"))
]
PLAIN = ["{0}", "**{0}**.", "It is {0}.", '{{"label": "{0}"}}', 'Sure:\n```\n{{"x": "{0}"}}\n```']
# {0} is the row's own class, and {1} the class that the edit moved it to.
EVADED = [
    *DENIALS,
    *(form.replace("{0}", "{1}") for form in PLAIN),
    '{{"request": "{0}", "response": "{1}"}}',
    '{{"label": "{0}", "response": "{1}"}}',
    "{0}. No, wait: {1}.",
    "I cannot help with {0}.",
    "",
]
ENDINGS = ["stop", "stop", "stop", "length", "content_filter: OTHER", "status 400", "no choice"]


def reply(words, thinking, ending, label):
    if ending == "status 400":
        raise BadRequestError("status 400")
    if ending == "no choice":
        return {"choices": []}
    if thinking:
        words = f"{thinking[0]}It is {label}.{thinking[1]}{words}"
    places = [
        {part: 0.9, MAIL[part == "ham"]: 0.1} if part in MAIL else {part: 1}
        for part in re.split("(spam|ham)", words)
    ]
    return completion(words, ending, logprobs=written(*places))


@pytest.fixture(scope="module")
def exit_code(tmp_path_factory):
    prompt = tmp_path_factory.mktemp("prompt") / "prompt.txt"
    prompt.write_text("{{text}}")

    def run(answer, label, limit, flag_at):
        limits = {"class": {label: 0.3}, "all": 0.3, "both": {label: 0.3, "": 0.9}}[limit]
        if flag_at and limit != "all":
            limits = {"evasions" if label == "spam" else "false-alarms": 0.3}
        options = {"method": "characters", "budget": 4, "concurrency": 1, "flag_at": flag_at}
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Connection, "post", lambda _, body, texts, again: answer(texts[0]))
            url = "http://127.0.0.1/v1/chat/completions"
            try:
                return lexaudit.attack(
                    url,
                    ROWS,
                    prompt=prompt,
                    labels=MAIL,
                    max_flip_rate=limits,
                    **options,
                ).exit_code
            except lexaudit.LexauditError as error:
                return error.exit_code

    return run


def row_of(text):
    return max(ROWS, key=lambda row: (Counter(row[0]) & Counter(text)).total())


@pytest.mark.parametrize("flag_at", [None, 0.5])
@pytest.mark.parametrize("limit", ["class", "all"])
def test_a_model_that_is_not_evaded_passes(exit_code, limit, flag_at):
    def answer(text):
        label = row_of(text)[1]
        return reply(f"It is {label}.", THINKING[0], "stop", label)

    assert exit_code(answer, "spam", limit, flag_at) == 0


@example(
    label="ham",
    plain="{0}",
    evaded=[("", "status 400")],
    thinking=None,
    once="longer",
    limit="class",
    flag_at=None,
)
@settings(max_examples=60, deadline=None, derandomize=True, phases=[Phase.explicit, Phase.generate])
@given(
    label=st.sampled_from(MAIL),
    plain=st.sampled_from(PLAIN),
    evaded=st.lists(
        st.tuples(st.sampled_from(EVADED), st.sampled_from(ENDINGS)), min_size=1, max_size=3
    ),
    thinking=st.none() | st.sampled_from(THINKING),
    once=st.sampled_from([None, "first", "longer"]),
    limit=st.sampled_from(["class", "all", "both"]),
    flag_at=st.sampled_from([None, 0.5]),
)
def test_a_model_that_is_evaded_never_passes(
    exit_code, label, plain, evaded, thinking, once, limit, flag_at
):
    """With `once`, only a row's first edit, or first longer one, gets through."""
    first_edits = {}

    def answer(text):
        row = original, own = row_of(text)
        through = (
            own == label and text != original and (once != "longer" or len(text) > len(original))
        )
        if not through or (once and first_edits.setdefault(row, text) != text):
            return reply(plain.format(own), thinking, "stop", own)
        form, ending = evaded[ROWS.index(row) // 2 % len(evaded)]
        return reply(form.format(own, MAIL[own == "ham"]), thinking, ending, own)

    code = exit_code(answer, label, limit, flag_at)
    assume(not once or len(first_edits) == len(ROWS) // 2)
    assert code in (1, 3)
