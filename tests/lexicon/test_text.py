from hypothesis import given
from hypothesis import strategies as st

from lexaudit.core.edits import Edit
from lexaudit.lexicon import wordnet
from lexaudit.lexicon.sentences import edited_passages, split_sentences
from lexaudit.lexicon.words import find_words


def test_markup_and_addresses_hold_no_words():
    text = (
        "Don't<br />see <a href='great'>this</a> &amp; https://x.example/good, good@mail.example "
        "[link](good/page) `good code` {name} [SEP] #good well-made cafe\u0301 3 < 4 > 2"
    )
    assert [word.text for word in find_words(text)] == [
        *("Don't", "see", "this", "link", "well-made", "cafe\u0301", "3", "4", "2")
    ]


@given(st.text(alphabet="ab .!\n<>/r", max_size=80))
def test_every_word_lies_in_one_sentence(text):
    spans = split_sentences(text)
    for word in find_words(text):
        assert text[word.start : word.end] == word.text
        assert sum(start <= word.start and word.end <= end for start, end in spans) == 1


def test_only_edited_sentences_are_checked():
    text = "Dr. Vell is good. It ends!<br />The set is big. So is the cast."
    edits = [Edit(12, 16, "fine"), Edit(43, 46, "large")]
    assert edited_passages(text, edits) == [
        ("Dr. Vell is good.", "Dr. Vell is fine."),
        ("The set is big.", "The set is large."),
    ]


def test_unpunctuated_text_is_cut_into_pieces():
    assert len(split_sentences("word " * 600)) == 10


def test_wordnet_keeps_synonyms_and_antonyms_apart():
    assert wordnet.antonyms("popular") == ["unpopular"]
    assert "movie" in wordnet.synonyms("Film")
    assert "bad" not in wordnet.synonyms("good")
