"""The edits that training draws, and the rows that are written for other models."""

import re
import unicodedata
from random import Random

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import lexaudit
from lexaudit.attack.attacked_row import AttackedRow
from lexaudit.attack.options import AttackOptions
from lexaudit.core.errors import InputError
from lexaudit.lexicon.reserve import reserved_substitutes
from lexaudit.lexicon.words import zipf
from lexaudit.models.oracle import Budget
from lexaudit.students.hardening.noise import SHARES, Noise
from lexaudit.students.hardening.unseen import UnseenEdits
from tests.students.toy import read_lines, reviews, write_rows
from tests.tasks.test_search import QUERIES, by_words

TEXTS = [
    "The film is an excellent, funny story, and I don't think that it is too long.",
    "A boring movie with a terrible plot, but the actors are wonderful.",
]
ROWS = reviews(60)


def reworded(row=0, **options):
    noise, random = Noise(TEXTS, AttackOptions(**options)), Random(0)
    return [noise.reworded(row, random) for _ in range(300)]


def roughened(row=0, count=300, **options):
    noise, random = Noise(TEXTS, AttackOptions(**options)), Random(0)
    return [noise.roughened(row, TEXTS[row], random) for _ in range(count)]


def with_stray_words(**options):
    noise, random = Noise(TEXTS, AttackOptions(**options)), Random(0)
    return [noise.with_stray_words(0, random, None) for _ in range(300)]


def fitted(rows):
    model = make_pipeline(CountVectorizer(), LogisticRegression())
    return model.fit([one["text"] for one in rows], [one["label"] for one in rows])


@pytest.mark.parametrize("draws", [reworded, roughened, with_stray_words])
def test_draws_vary_repeat_with_the_seed_and_spare_protected_words(draws):
    assert len(set(draws())) > 150
    assert draws() == draws()
    assert all("funny story" in one for one in draws(protect=["funny story"]))


def test_negations_turns_and_reserved_substitutes_are_left_alone():
    assert all("n't" in one or " not " in one for one in reworded() + with_stray_words())
    reserved = reserved_substitutes("terrible") - {"boring"}
    assert reserved
    for one in reworded(row=1):
        assert not re.search(rf", (al)?though the|\b({'|'.join(reserved)}) plot", one)


def test_an_article_follows_its_substitute():
    starts = {tuple(one.lower().partition(" is ")[2].split()[:2]) for one in reworded()}
    assert {article for article, *_ in filter(None, starts)} >= {"a", "an"}
    assert not any(one[:1] == ("a",) and one[1][0] in "aeio" for one in starts)


def test_training_never_draws_an_edit_of_an_unseen_kind(monkeypatch):
    rows = [AttackedRow(0, TEXTS[1], None, 0, Budget(1))] * 100
    unseen = UnseenEdits(rows, [()] * 100, AttackOptions()).edits
    texts = {kind: {text for own, _, text in unseen if own == kind} for kind, _, _ in unseen}
    assert texts.keys() == {"aside", "doubled-punctuation", "exchanged letters", "WordNet synonym"}
    trained = roughened(row=1, count=3000)
    assert {*trained}.isdisjoint(set.union(*texts.values()))
    words = {word for text in trained for word in text.split()}
    exchanged = {word for text in texts["exchanged letters"] for word in text.split()}
    assert exchanged & words <= {*TEXTS[1].split()}
    assert sum(zipf(word) < 2 for word in words) > 100


def test_disguises_are_of_the_named_kinds_and_a_reader_sees_through_them(monkeypatch):
    for name in SHARES:
        monkeypatch.setitem(SHARES, name, name == "disguises")
    drawn = roughened(method="characters", character_kind=["invisible"])
    assert TEXTS[0] not in drawn
    assert {lexaudit.clean_text(one) for one in drawn} == {TEXTS[0]}
    assert {*roughened()} == {TEXTS[0]}


def test_a_disguise_that_the_tokenizer_undoes_is_not_drawn():
    def unaccented(texts):
        return [c for c in unicodedata.normalize("NFD", *texts) if not unicodedata.combining(c)]

    options = AttackOptions(method="characters", character_kind=["accent", "look-alike"])
    assert [one.kind for one in Noise(TEXTS, options, unaccented).disguises] == ["look-alike"]


def test_another_language_gets_no_english_words():
    texts = ["Meine Karte funktioniert seit gestern leider überhaupt nicht mehr."] * 3
    noise, random = Noise(texts, AttackOptions()), Random(0)
    drawn = {noise.roughened(0, noise.reworded(0, random), random) for _ in range(200)}
    assert len(drawn) > 30
    assert {noise.with_stray_words(0, random, None) for _ in range(50)} == {texts[0]}
    assert max(len(re.findall(r"\w+", one)) for one in drawn) == len(texts[0].split())


def test_a_model_that_cannot_be_trained_is_told_of_the_rows_file(tmp_path):
    with pytest.raises(InputError, match=r"--out rows\.jsonl"):
        lexaudit.harden(fitted(ROWS), ROWS, tmp_path / "new")
    with pytest.raises(InputError, match="JSON Lines"):
        lexaudit.harden(fitted(ROWS), ROWS, tmp_path / "rows.CSV")
    assert not list(tmp_path.iterdir())


def test_written_rows_mend_a_scikit_learn_model(tmp_path):
    old, out = fitted(ROWS), tmp_path / "rows.jsonl"
    own = write_rows(tmp_path / "own.jsonl", [{"text": ROWS[0]["text"], "rewording": "Loved it."}])
    result = lexaudit.harden(old, ROWS, out, rewordings=own)
    written = read_lines(out)
    assert (result.rows, result.edited_rows) == (60, sum(one["edited"] for one in written))
    assert all(one["label"] == ROWS[one["index"]]["label"] for one in written)
    assert written[1] == {"index": 0, "text": "Loved it.", "label": "positive", "edited": True}
    words = "terrific fantastic superb marvelous horrible dreadful lousy atrocious"
    texts = [f"The film was {word}." for word in words.split()]
    before, after = (one.predict_proba(texts)[:, 1] for one in (old, fitted(written)))
    assert before[:4].mean() == before[4:].mean()
    assert after[:4].mean() > after[4:].mean() + 0.05
    with pytest.raises(InputError, match="already exists"):
        lexaudit.harden(old, ROWS, out)


def test_written_rows_hold_no_noise_and_no_word_in_a_wrong_sense(tmp_path):
    texts = [f"What is the greatest number of times that I can use card {at}?" for at in range(40)]
    rows = [(text, "ab"[at % 2]) for at, text in enumerate(texts)]
    lexaudit.harden(lambda texts: ["a"] * len(texts), rows, tmp_path / "rows.jsonl")
    written = [one["text"].lower() for one in read_lines(tmp_path / "rows.jsonl")]
    assert len(written) > 8 * len(texts)
    assert not any(re.search("magnificent|finest|outstanding|grandest", one) for one in written)


def test_a_service_is_asked_only_about_rows_with_no_label(tmp_path):
    asked = []

    def service(texts):
        asked.extend(texts)
        return ["POSITIVE" if "film" in text else "NEGATIVE" for text in texts]

    rows = [*ROWS, {"text": "A film to see.", "label": None}]
    result = lexaudit.harden(service, rows, tmp_path / "rows.jsonl", method="characters")
    assert (asked, result.own_answers) == (["A film to see."], 1)
    assert read_lines(tmp_path / "rows.jsonl")[-1]["label"] == "positive"
    numbered = [one | {"label": int(one["label"] == "positive")} for one in ROWS] + rows[-1:]
    with pytest.raises(InputError, match="not all labels of the data"):
        lexaudit.harden(service, numbered, tmp_path / "more.jsonl", method="characters")


def test_the_command_says_that_written_rows_are_untested(cli, tmp_path):
    (tmp_path / "model.py").write_text("def predict(texts):\n    return ['a'] * len(texts)\n")
    command = "harden", f"{tmp_path}/model.py:predict", "--method", "characters"
    command += "--data", write_rows(tmp_path / "in.jsonl", ROWS), "--out", tmp_path / "out.jsonl"
    assert cli(*command, "--format", "junit").returncode == 2
    done = cli(*command)
    assert done.returncode == 0
    assert "Nothing was trained or tested" in done.stdout


def test_a_search_model_s_rows_take_the_user_s_rewordings(tmp_path):
    query = QUERIES[0]["query"]
    own = write_rows(tmp_path / "own.jsonl", [{"text": query, "rewording": "put otherwise"}])
    lexaudit.harden(by_words, QUERIES, tmp_path / "rows.jsonl", top_k=1, rewordings=own)
    first, second, *_ = read_lines(tmp_path / "rows.jsonl")
    assert second == first | {"text": "put otherwise", "edited": True}
    with pytest.raises(InputError, match="drop --method"):
        lexaudit.harden(by_words, QUERIES, tmp_path / "more.jsonl", top_k=1, method="characters")
