import pytest

from lexaudit.judge.options import DEFAULT_FLUENCY_MODEL
from lexaudit.judge.rating import naturalness
from lexaudit.lexicon.places import editable_places
from lexaudit.lexicon.words import find_words
from lexaudit.models.helpers.masked_lm import load_masked_lm


def rate(text, word):
    (place,) = (one for one in editable_places(text, find_words(text)) if one.spelling == word)
    (filling,) = load_masked_lm(DEFAULT_FLUENCY_MODEL, None, True).fill([place.gap()])
    return naturalness(place, filling)


@pytest.mark.parametrize(
    ("word", "substitute", "fitting", "unfitting"),
    [
        ("film", "movie", "It is a film about love.", "They film the scene at night."),
        ("like", "enjoy", "I really like this song.", "It sounds like a song."),
        ("show", "demonstrate", "The results show that it works.", "It is a good show."),
    ],
)
def test_a_substitute_rates_well_only_in_its_own_sense(word, substitute, fitting, unfitting):
    assert rate(fitting, word)[substitute] > 0.3 > rate(unfitting, word).get(substitute, 0)


def test_a_word_of_a_set_phrase_rates_worse_than_the_free_word():
    free, bound = rate("It is a late train.", "late"), rate("It is a late fee.", "late")
    assert max(bound.values()) < max(free.values())
