from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexaudit.core.edits import apply_edits
from lexaudit.lexicon.text_kinds import TextKind
from lexaudit.lexicon.typos import typos
from lexaudit.lexicon.variations import FIRST_NAMES, VARIATIONS

REQUEST = (
    "I don't know why my sister Sarah cancelled the payment, and it's late. Can you please check?"
)
TEXT_KINDS = get_args(TextKind)


def varied(name, text, kind="requests", **settings):
    return apply_edits(text, VARIATIONS[name].edits(text, kind, **settings))


def draws(name, text, kind="requests", count=200, **settings):
    return {varied(name, text, kind, seed=seed, **settings) for seed in range(count)}


@pytest.mark.parametrize("name", VARIATIONS)
def test_each_changes_a_request_the_same_way_for_a_seed(name):
    edits = VARIATIONS[name].edits(REQUEST, "requests", seed=3)
    assert {edit.kind for edit in edits} == {f"variation:{name}"}
    assert edits == VARIATIONS[name].edits(REQUEST, "requests", seed=3)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("lower-case", "See https://Example.com/A NOW", "see https://Example.com/A now"),
        ("upper-case", "Die Straße ist <b>zu</b>", "DIE STRAßE IST <b>ZU</b>"),
        ("phone-quotes", 'It\'s "fine" -- really...', "It’s “fine” — really…"),
        ("phone-quotes", "It’s “fine”", 'It\'s "fine"'),
        ("no-punctuation", "It costs 1,200.50 now.", "It costs 1,200.50 now"),
        ("regional-spelling", "the colour of the center", "the color of the centre"),
        ("contractions", "I do not know", "I don't know"),
        ("greeting", "Hi, where is my card?", "Hi, where is my card?"),
    ],
)
def test_fixed_changes(name, text, expected):
    assert draws(name, text, count=10) == {expected}


@pytest.mark.parametrize("name", ["greeting", "thanks", "signature", "aside", "typo", "first-name"])
def test_there_are_too_many_wordings_to_learn(name):
    assert len(draws(name, REQUEST)) > 80


def test_nothing_personal_is_added_to_news_or_a_query():
    for name in ("greeting", "thanks", "aside", "chat-spelling", "first-name"):
        assert (
            draws(name, REQUEST, "statements", 5) == draws(name, REQUEST, "queries", 5) == {REQUEST}
        )
    assert draws("signature", "cheap flights", "queries", 5) == {"cheap flights"}


def test_a_review_gets_no_face():
    added = "".join(draws("emoji", "Why would anyone watch this?", "opinions"))
    assert not any("\U0001f600" <= one <= "\U0001f64f" for one in added)


def test_other_languages_get_only_what_needs_no_english():
    def suiting(text, language):
        return {n for n in VARIATIONS if varied(n, text, language=language) != text}

    anywhere = {"no-punctuation", "doubled-punctuation", "white-space", "emoji"}
    assert suiting("我的卡在哪里？", "zh") == anywhere
    cased = {"lower-case", "upper-case", "typo"}
    assert suiting("Где моя новая карта?", "ru") == anywhere | cased


def test_a_name_is_exchanged_throughout_for_one_that_fits_its_pronouns():
    women = {name for names in FIRST_NAMES.values() for name in names.women}
    for text in draws("first-name", "Sarah lost Sarah's card", "chat", 20):
        name = text.split()[0]
        assert name in women - {"Sarah"}
        assert text == f"{name} lost {name}'s card"


@pytest.mark.parametrize("kind", ["requests", "opinions"])
def test_a_name_that_the_text_is_about_stays(kind):
    for text in ("Play Steven Wilson", "A dull version of Carmen", "In my view, Mary is blessed"):
        assert draws("first-name", text, kind, 3) == {text}
    for text in ("Paul, that is wrong", "Hi Paul, no", "My name is Paul Lane", "It works.\n- Paul"):
        assert "Paul" not in varied("first-name", text, kind)


PIECES = [*REQUEST.split(), *" .,!?'\"-\n。？ßİ", " ", " ", "...", "www.a.com", "<b>", "\ud800"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES), max_size=14).map("".join),
    st.sampled_from(TEXT_KINDS),
    st.tuples(st.integers(0, 30), st.integers(1, 9)),
)
def test_edits_always_apply_and_leave_protected_spans(text, kind, span):
    start, end = span[0], sum(span)
    for variation in VARIATIONS.values():
        edits = variation.edits(text, kind, protected=[(start, end)])
        assert text[start:end] in apply_edits(text, edits)


def test_a_language_with_no_word_list_gets_the_two_safe_typos():
    assert typos("asante", "sw") == ["asatne", "asannte"]
