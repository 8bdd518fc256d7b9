import pytest

from lexaudit.judge.options import DEFAULT_FLUENCY_MODEL
from lexaudit.models.helpers.masked_lm import Gap, load_masked_lm


@pytest.fixture(scope="module")
def model():
    return load_masked_lm(DEFAULT_FLUENCY_MODEL, None, True)


def gap(sentence, word, *others):
    start = sentence.index(word)
    return Gap(sentence, start, start + len(word), others)


@pytest.mark.parametrize("word", ["Dogs", "chase", "cats"])
def test_a_gap_is_read_at_its_own_token(model, word):
    (filling,) = model.fill([gap("Dogs unfailingly chase (big) cats", word)])
    assert filling.suggestions[0] == word.lower()


def test_the_runners_up_follow_the_sense(model):
    sentences = ("She sat on the bank of the river.", "She took a loan from the bank on Monday.")
    fillings = model.fill([gap(text, "bank", "shore", "lender") for text in sentences])
    river, money = (one.log_probabilities for one in fillings)
    assert river["shore"] > money["shore"]
    assert "lender" not in river, "it is two tokens, so it has no probability"


def test_a_gap_past_the_window_gets_no_opinion(model):
    sentence = "zxqv " * 200 + "cats"
    near, far = model.fill([gap(sentence, "zxqv"), gap(sentence, "cats")])
    assert near.suggestions
    assert far.suggestions == []
