import re

import pytest

from lexaudit.lexicon import thesaurus
from lexaudit.lexicon.inflection import article_for, inflect
from lexaudit.lexicon.slots import NEGATIONS, Slot
from lexaudit.lexicon.substitutes import synonyms


def test_every_line_follows_the_format():
    heads = thesaurus.heads()
    assert len(heads) > 18_000
    for head in heads:
        assert len(head.split(" ")) <= thesaurus.LONGEST_HEAD
        for sense in thesaurus.senses(head):
            assert sense.part in ("adj", "adv", "n", "vt", "vi", "vc", "x")
            assert 0 < sense.share <= 1
            for entry in sense.entries:
                assert re.fullmatch(r"[a-z']+([ -][a-z']+)*", entry.text), (head, entry)
                assert entry.text != head


def test_marks_are_read_and_are_no_part_of_the_substitute():
    entries = {one.text: one for sense in thesaurus.senses("rescue") for one in sense.entries}
    assert (entries["save"].drop_in, entries["save"].safe) == (True, True)
    assert (entries["bail out"].drop_in, entries["bail out"].safe) == (False, False)


def test_no_substitute_adds_or_drops_a_negation():
    for head in thesaurus.heads():
        for sense in thesaurus.senses(head):
            for entry in sense.entries:
                assert NEGATIONS.isdisjoint(f"{head} {entry.text}".split()), (head, entry)


@pytest.mark.parametrize(
    ("word", "synonym"),
    [
        ("bought", "purchased"),
        ("films", "movies"),
        ("bigger", "larger"),
        ("falls apart", "comes apart"),
        ("works of art", "masterpieces"),
    ],
)
def test_synonyms_are_inflected_to_match(word, synonym):
    assert synonym in [one.text for one in synonyms(word)]


def test_no_form_is_coined():
    assert inflect("beautiful", "JJR") == "more beautiful"
    assert inflect("far from dull", "JJR") is None
    assert inflect("be fond of", "VBD") is None


def test_articles_follow_the_sound():
    words = ("odd", "honest", "unique", "unimportant", "dull")
    assert [article_for(word) for word in words] == ["an", "an", "a", "an", "a"]


def allowed(before, word, after):
    slot = Slot.between(before, after)
    return [one for one in synonyms(word) if slot.allows(one)]


def test_a_predicate_phrase_never_stands_before_a_noun():
    assert any(one.entry.after_verb_only for one in allowed("The film is ", "dull", "."))
    assert not any(one.entry.after_verb_only for one in allowed("It is a ", "dull", " film."))


def test_the_past_tense_and_the_participle_stay_apart():
    past, participle = (
        {one.text for one in allowed(before, "selected", " a film.") if one.reading.tag != "JJ"}
        for before in ("She ", "She has ")
    )
    assert "chose" in past - participle
    assert "chosen" in participle - past
