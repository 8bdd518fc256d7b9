from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.edits import FRAME_KINDS, REWORDING_KINDS, apply_edits
from lexaudit.lexicon.parts_of_speech import usual_tag
from lexaudit.lexicon.rewording import rewordings
from lexaudit.lexicon.text_kinds import TextKind


def reworded(text, *kinds, of="opinions"):
    edits = rewordings(text, of)
    return [apply_edits(text, [edit]) for edit in edits if edit.kind in kinds]


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("contraction", "The card does not work.", "The card doesn't work."),
        ("contraction", "We can’t pay.", "We cannot pay."),
        ("contraction", "It 's slow .", "It is slow ."),
        ("contraction", "The plot does not move .", "The plot does n't move ."),
        ("grammar", "I think we are late.", "I think that we are late."),
        ("grammar", "I noticed that my card is gone.", "I noticed my card is gone."),
        ("grammar", "Can you help me?", "Can you please help me?"),
        ("grammar", "Can you help me, please?", "Can you help me?"),
        ("filler", "The plot is dull.", "The plot is really dull."),
        ("filler", "I just want a refund.", "I want a refund."),
        ("spelling", "A colourless film.", "A colorless film."),
        ("spelling", "We apologize.", "We apologise."),
        ("numeral", "It took 2 days.", "It took two days."),
        ("stop", "Where is it", "Where is it?"),
        ("stop", "It works.", "It works"),
        ("case", "It is FREE today", "It is free today"),
        ("order", "A dull, empty film.", "An empty, dull film."),
        (
            "order",
            "The soup was cold and the bread was dry.",
            "The bread was dry and the soup was cold.",
        ),
        ("opener", "The plot is thin.", "In short, the plot is thin."),
        ("opener", "London is far .", "In short , London is far ."),
        ("opener", "the plot is thin .", "frankly , the plot is thin ."),
        ("closer", "The plot is thin.", "The plot is thin, in my opinion."),
    ],
)
def test_each_rule_rewords(kind, text, expected):
    assert expected in reworded(text, kind)


@pytest.mark.parametrize(
    ("kinds", "text"),
    [
        (["contraction"], "Why isn't my card here?"),
        (["contraction"], "It's been slow."),
        (["contraction"], "I know what it is."),
        (["contraction"], "Part of it is good."),
        (["contraction"], "I have a card."),
        (["grammar"], "I know that song."),
        (["filler"], "It is not really new, and just as wooden."),
        (["spelling"], "A surprise prize, and we advertise the size."),
        (["numeral"], "Go 2 town for one or two days."),
        (["case"], "Reply STOP to end."),
        (["order"], "A very dull and empty film."),
        (["order"], "The soup was cold and the bread was too."),
        (FRAME_KINDS, "Is the plot thin?"),
        (FRAME_KINDS, "The plot is thin. " * 20),
        (["opener"], "Never gets going at all."),
        (FRAME_KINDS, "Avoid this film."),
        (FRAME_KINDS, "The studio said the film was dull."),
        (["closer"], "A dull film, Hey Arnold!"),
        (["opener"], "Like Mike is dull."),
        (["opener"], "Sadly, the plot is thin."),
        (REWORDING_KINDS, "`it is grey` https://a.example/colour"),
    ],
)
def test_no_rule_speaks_where_it_could_be_wrong(kinds, text):
    assert reworded(text, *kinds) == []


def test_added_phrases_suit_the_kind_of_text():
    framed = reworded("Where is my card?", *FRAME_KINDS, of="requests")
    assert {"Hi, where is my card?", "Where is my card? Thanks."} <= {*framed}
    assert reworded("Cause it rained. Ok now?", *FRAME_KINDS, of="requests") == []
    assert not any("opinion" in text for text in framed)
    assert not any("hank" in text for text in reworded("Are you home?", *FRAME_KINDS, of="chat"))
    for kind in ("statements", "queries", "other"):
        assert reworded("The convoy was targeted.", *FRAME_KINDS, "stop", of=kind) == []


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("requests", "Hi. How do I pay?", "Hi. How can I pay?"),
        ("requests", "I can't log in.", "I'm unable to log in."),
        ("requests", "i want to pay", "i'd like to pay"),
        ("requests", "Set an alarm", "Can you set an alarm"),
        ("queries", "how to tie a knot", "how do i tie a knot"),
        ("queries", "how to tie a knot", "how to tie knot"),
        ("statements", "Prices rose 3 percent, she said on Friday.", "3 per cent, she said on"),
        ("statements", "Prices rose 3 percent, she said on Friday.", "she said Friday."),
        ("statements", "The U.S. said it would.", "The US said it would."),
    ],
)
def test_each_kind_of_text_has_its_own_habits(kind, text, expected):
    assert any(expected in one for one in reworded(text, "grammar", of=kind))
    assert not any(expected in one for one in reworded(text, "grammar"))


PIECES = "I|it|is|not|n't|'s|A|grey|dull|and|,|.|?|2|days|FREE|please|can you|help|İ|ß|\n|<b>|🎬"


@given(
    st.lists(st.sampled_from(PIECES.split("|")), max_size=9).map(" ".join),
    st.sampled_from(get_args(TextKind)),
)
def test_any_text_gives_edits_that_apply_and_change_it(text, kind):
    for edit in rewordings(text, kind):
        assert edit.kind in REWORDING_KINDS
        assert apply_edits(text, [edit]) != text


def test_the_tagger_is_textblobs_own():
    from textblob.en import parser

    words = ["dog", "Dog", "quickly", "blorfing", "Zxq", "12", "the", "ran", "blorfish"]
    assert list(map(usual_tag, words)) == [parser.find_tags([word])[0][1] for word in words]
