import pytest

from lexaudit.lexicon.text_kinds import kind_of_text

EXAMPLES = {
    "opinions": ["A dull film.", "I liked it.", "Warm and funny.", "You are an idiot."],
    "requests": ["Where is my card?", "I was charged twice.", "play some jazz", "No refund."],
    "chat": ["Are u coming later?", "lol i know.. see u", "On my way"],
    "queries": ["tacoma wheelbase", "best boots for snow", "do ants eat wood", "flight rules"],
    "statements": ["The U.S. Senate passed the bill on Monday.", "Talks resume in Geneva"],
    "other": ["Die Karte ist gestern nicht angekommen.", "Wo finde ich meine Rechnung?"],
}


@pytest.mark.parametrize("kind", EXAMPLES)
def test_each_kind_is_told_from_the_others(kind):
    assert kind_of_text(EXAMPLES[kind]) == kind_of_text(EXAMPLES[kind] * 500) == kind


def test_headlines_are_no_queries():
    assert kind_of_text(["Talks resume in Geneva", "Storm closes two ports"]) == "statements"


def test_a_sorted_file_is_read_throughout():
    assert kind_of_text(EXAMPLES["opinions"] * 100 + EXAMPLES["requests"] * 900) == "requests"


@pytest.mark.parametrize("texts", [[], [""], ["🎬", "<b></b>"]])
def test_texts_without_words_are_of_no_kind(texts):
    assert kind_of_text(texts) == "other"
