import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.edits import FRAME_KINDS, REWORDING_KINDS, apply_edits
from lexaudit.lexicon.parts_of_speech import usual_tag
from lexaudit.lexicon.rewording import rewordings
from lexaudit.lexicon.rewording.framing import are_conversational


def reworded(text, *kinds, conversational=False):
    edits = rewordings(text, conversational)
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
        ("grammar", "Hi. How do I pay?", "Hi. How can I pay?"),
        ("grammar", "Can you help me?", "Can you please help me?"),
        ("grammar", "Can you help me, please?", "Can you help me?"),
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
        ("opener", "the plot is thin .", "i mean , the plot is thin ."),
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
        (["spelling"], "A surprise prize, and we advertise the size."),
        (["numeral"], "Go 2 town for one or two days."),
        (["case"], "Reply STOP to end."),
        (["order"], "A very dull and empty film."),
        (["order"], "The soup was cold and the bread was too."),
        (FRAME_KINDS, "Is the plot thin?"),
        (FRAME_KINDS, "The plot is thin. " * 20),
        (["opener"], "Never gets going at all."),
        (FRAME_KINDS, "Avoid this film."),
        (["closer"], "A dull film, Hey Arnold!"),
        (["opener"], "Like Mike is dull."),
        (["opener"], "Sadly, the plot is thin."),
        (REWORDING_KINDS, "`it is grey` https://a.example/colour"),
    ],
)
def test_no_rule_speaks_where_it_could_be_wrong(kinds, text):
    assert reworded(text, *kinds) == []


def test_messages_get_greetings_and_comments_do_not():
    assert are_conversational(["Where is my card?", "I was charged twice.", "No refund."])
    assert not are_conversational(["A dull film.", "I liked it.", "Warm and funny."])
    framed = reworded("Where is my card?", *FRAME_KINDS, conversational=True)
    assert {"Hi, where is my card?", "Where is my card? Thanks."} <= {*framed}
    assert reworded("Cause it rained. Ok now?", *FRAME_KINDS, conversational=True) == []
    assert not any("opinion" in text for text in framed)


PIECES = "I|it|is|not|n't|'s|A|grey|dull|and|,|.|?|2|days|FREE|please|can you|help|İ|ß|\n|<b>|🎬"


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=9).map(" ".join), st.booleans())
def test_any_text_gives_edits_that_apply_and_change_it(text, conversational):
    for edit in rewordings(text, conversational):
        assert edit.kind in REWORDING_KINDS
        assert apply_edits(text, [edit]) != text


def test_the_tagger_is_textblobs_own():
    from textblob.en import parser

    words = ["dog", "Dog", "quickly", "blorfing", "Zxq", "12", "the", "ran", "blorfish"]
    assert list(map(usual_tag, words)) == [parser.find_tags([word])[0][1] for word in words]
