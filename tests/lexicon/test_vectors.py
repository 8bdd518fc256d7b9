import gzip

import pytest

from lexaudit.core.errors import InputError
from lexaudit.lexicon.vectors import DEFAULT_TEACHER, load_vectors

GLOVE = "warm 1 0\nhot 1 0.2\ncafé 0 1\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("glove.txt.GZ", gzip.compress(GLOVE.encode(), mtime=0)),
        ("word2vec.vec", ("3 2\n" + GLOVE.replace("\n", " \n")).encode()),
        ("windows.txt", ("\ufeff" + GLOVE + "\n").replace("\n", "\r\n").encode()),
        ("tabs.tsv", GLOVE.replace(" ", "\t").encode()),
        ("aligned.txt", GLOVE.replace(" ", "   ").encode()),
    ],
)
def test_every_text_form_gives_the_same_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = load_vectors(str(tmp_path / name))
    assert vectors.words == ["warm", "hot", "café"]
    assert vectors.matrix[1].tolist() == pytest.approx([1, 0.2])
    assert vectors.neighbours(["warm", "unlisted"], 1) == [("hot",), ()]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"warm 1 0\nhot 1\n", "Line 2"),
        (b"warm 1\nhot 1 0.5\n", "Line 2"),
        (b"warm 1 0\nhot 1 nan\n", "Line 2"),
        (b"text,label\n", "Line 1"),
        (b"", "no vectors"),
        (b"1 2\nwarm \x80\x81\xfe", "UTF-8"),
    ],
)
def test_a_file_that_is_not_vectors_is_refused(tmp_path, content, message):
    (tmp_path / "vectors.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_vectors(str(tmp_path / "vectors.txt"))


def test_a_hub_model_gives_its_whole_words_commonest_first():
    vectors = load_vectors(DEFAULT_TEACHER)
    assert vectors.words[0] == "the"
    assert "movie" in vectors.neighbours(["film"], 3)[0]
    assert "humdrum" not in vectors.index
    assert vectors.directions(["humdrum"]).any()


def test_a_phrase_points_between_its_listed_words(toy_teacher):
    names = ["good", "film", "good zzz", "good film", "zzz zzz"]
    good, film, alone, phrase, unknown = load_vectors(str(toy_teacher)).directions(names)
    assert alone == pytest.approx(good)
    assert min(phrase @ good, phrase @ film) > good @ film
    assert not unknown.any()
