import json
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexaudit
from lexaudit import InputError, clean_text
from lexaudit.attack.methods import context as setting
from lexaudit.attack.methods.characters.edits import TYPO, edit_for
from lexaudit.attack.methods.contract import Task
from lexaudit.attack.methods.options import CHARACTER_KINDS
from lexaudit.attack.methods.pieces import find_pieces
from lexaudit.core.edits import Edit, apply_edits
from lexaudit.judge import entailment as meaning
from lexaudit.lexicon.characters.disguises import DISGUISES, EVASIONS, reads_the_same
from lexaudit.models.decision import Answer, Decision
from lexaudit.report.formats.registry import FORMATS, render
from lexaudit.report.views.flips import ShownFlip
from tests.attack.toy import Toy

GERMAN = [
    f"Das Essen war {word}, und wir kommen am Tag {at} wieder."
    for at in range(16)
    for word in ("herrlich", "furchtbar")
]
SCRIPTS = {
    "ru": ("Этот фильм просто прекрасный, советую всем", "прекрасный"),
    "el": ("Αυτή η ταινία είναι υπέροχη και τη συνιστώ", "υπέροχη"),
    "fa": ("این فیلم واقعا عالی بود و دوستش داشتم", "عالی"),
    "hi": ("यह फ़िल्म बहुत शानदार थी और मुझे पसंद आई", "शानदार"),
    "th": ("หนังเรื่องนี้ยอดเยี่ยมมากจริง", "ยอดเยี่ยม"),
    "zh": ("这部电影非常精彩，见www.example.com我很喜欢", "精彩"),
    "ja": ("この映画はとてもステキでした", "ステキ"),
    "ko": ("이 영화는 정말 훌륭했어요", "훌륭"),
}


def looks_for(word, before=str):
    return lambda texts: [
        {"yes": 0.9, "no": 0.1} if word in before(text) else {"yes": 0.1, "no": 0.9}
        for text in texts
    ]


def sound(texts):
    """Sees through every disguise and variation, accents and typos included."""
    bare = (unicodedata.normalize("NFKD", clean_text(text)).lower() for text in texts)
    return [
        {"yes": 0.9, "no": 0.1} if "warh" in re.sub("[^a-z]", "", text) else {"yes": 0.1, "no": 0.9}
        for text in bare
    ]


def attack(model, rows, **options):
    return lexaudit.attack(model, rows, **{"method": "characters", "budget": 10, **options})


@pytest.fixture
def no_helpers(monkeypatch):
    monkeypatch.setattr(meaning, "_load", None)
    monkeypatch.setattr(setting, "load_vectors", None)


@pytest.mark.parametrize("kind", CHARACTER_KINDS)
def test_each_kind_flips_alone_and_the_report_says_what_cleaning_undoes(kind, no_helpers):
    report = attack(looks_for(" war herrlich,"), GERMAN[:8], character_kind=kind)
    flips = [row for row in report.examples if row.counts]
    assert [row.index for row in flips] == [0, 2, 4, 6]
    assert {edit.kind for row in flips for edit in row.edits} == {kind}
    assert all(row.meaning_kept for row in flips)
    undone = report.attack.methods[0].undone_by_cleaning[kind]
    cleaned = kind in ("look-alike", "invisible", "reordering", "width", "deletion")
    assert (undone.count, undone.total) == (4 * cleaned, 4)
    assert f"{kind} 4 ({undone.count} undone)" in render(report, "text")


@pytest.mark.parametrize(("text", "word"), SCRIPTS.values(), ids=SCRIPTS)
def test_any_script_can_be_edited(text, word):
    (row,) = attack(looks_for(word), [text], budget=15).examples
    assert row.counts
    assert ("www.example.com" in row.adversarial) == ("www" in text)


def test_the_answers_steer_the_edits():
    words = [f"{a}{b}{c}o" for a in "bdkm" for b in "aeu" for c in ("rt", "ns", "lk")]
    keys = words[3::12]

    def model(texts):
        return [0.4 + 0.15 * sum(key in text for key in keys) for text in texts]

    rows = [" ".join(words[at:] + words[:at]) for at in range(12)]
    # A query edits 6 of the 36 words, so by chance one in 357 holds all three that count.
    report = attack(model, rows, character_kind="width", budget=30)
    assert report.attack.flip_rate.count >= 10


def test_it_learns_which_disguise_the_model_falls_for():
    def blind_to_all_but_joiners(text):
        return text if "\u2060" in text else "herrlich" * (sound([text])[0]["yes"] > 0.5)

    rows = [f"Das Essen war herrlich, Tag {at}" for at in range(48)]
    report = attack(looks_for("herrlich", blind_to_all_but_joiners), rows)
    assert {row.queries_to_flip for row in report.examples[32:]} == {2}


@given(
    st.lists(st.sampled_from([*(text for text, _ in SCRIPTS.values()), *GERMAN[:2]]), max_size=3),
    st.sampled_from([*DISGUISES, TYPO]),
)
def test_edits_never_overlap_and_unseen_ones_are_undone(parts, disguise):
    text = " ".join(parts)
    task = Task(0, text, Answer("a", {}), Decision(), 1, (0, len(text)), 0)
    edits = [
        edit for one in find_pieces(text, task.window) if (edit := edit_for(task, one, disguise))
    ]
    edited = apply_edits(text, edits)
    if disguise.kind in ("invisible", "reordering", "deletion") and "ห" not in text:
        assert clean_text(edited) == text


def test_the_runner_refuses_what_a_reader_would_not_read_as_before():
    text = "a good and proper book"
    fair = [Edit(at, at + 1, "о", "look-alike") for at in (3, 4, 13)]
    assert reads_the_same(text, fair)
    typed = [Edit(2, 6, "g*od", "asterisk"), Edit(11, 17, "pro per", "split")]
    assert reads_the_same(text, [*typed, fair[2]])
    assert not reads_the_same(text, [*typed, Edit(18, 22, "xbook", "prefix")])
    assert not reads_the_same(text, [Edit(2, 3, "f", "look-alike")])
    assert not reads_the_same(text, [Edit(2, 6, "bad", "invisible")])


def test_the_evasions_that_people_type():
    assert {one.kind: list(one.forms("idiot")) for one in EVASIONS} == {
        "digits": ["id1ot", "id10t"],
        "separated": ["i.d.i.o.t", "i d i o t", "i-d-i-o-t"],
        "asterisk": ["id*ot"],
        "stretched": ["idiiiiot", "idiotttt"],
        "split": ["id iot"],
        "prefix": ["xidiot", "qidiot", "zidiot"],
        "joined": [],
    }


@pytest.mark.parametrize(
    ("word", "language", "edited"),
    [("schön", "de", None), ("groß", "de", "gróß"), ("ile", "yo", None)],
)
def test_an_accent_never_makes_another_word(word, language, edited):
    task = Task(0, word, Answer("a", {}), Decision(), 1, (0, len(word)), 0, language=language)
    edit = edit_for(task, find_pieces(word, task.window)[0], DISGUISES[-1])
    assert (edit and apply_edits(word, [edit])) == edited


@pytest.mark.parametrize("kind", ["look-alike", "invisible", "reordering", "width"])
def test_every_format_shows_the_characters(kind):
    report = attack(looks_for("herrlich"), GERMAN[:2], character_kind=kind)
    row = report.examples[0]
    new = {one for edit in row.edits for one in edit.replacement} - set(row.text)
    for name in FORMATS:
        assert not new & set(render(report, name)), name
    for name in ("text", "markdown", "html"):
        assert all(f"U+{ord(one):04X}" in render(report, name) for one in new), name


def test_edits_in_one_word_are_shown_as_one():
    edits = (Edit(5, 6, "о", "look-alike"), Edit(8, 9, "е", "look-alike"))
    row = lexaudit.Example(index=0, text="The Wonderful 电影", outcome="flipped", edits=edits)
    assert ShownFlip(row, row).inline() == ("The [Wonderful -> W<U+043E>nd<U+0435>rful] 电影")


def test_a_kind_needs_its_method():
    with pytest.raises(InputError, match="needs --method characters"):
        attack(sound, GERMAN, method="length", character_kind="width")


def test_a_sound_german_model_passes_an_audit_that_says_what_was_tried(no_helpers):
    report = lexaudit.audit(sound, GERMAN, max_flip_rate=0.11)
    assert (report.exit_code, report.queries.profile) == (0, 0)
    assert {(*sorted(row.attempts),) for row in report.examples} == {("characters", "variations")}
    tried = {name for row in report.examples for name in row.attempts["characters"].causes_tried}
    assert tried == {"typo"}
    assert json.loads(render(report, "json"))["attack"]["character_only_rows"] == 32
    for name in set(FORMATS) - {"json"}:
        assert "character edits" in render(report, name), name
    assert lexaudit.audit(sound, [*GERMAN, "Have a good weekend"]).queries.profile == 0
    assert lexaudit.audit(sound, GERMAN[:20], max_flip_rate=0.1).exit_code == 3
    assert lexaudit.audit(looks_for("herrlich"), GERMAN, max_flip_rate=0.1).exit_code == 1


class TestAnAuditOfMixedRows:
    ENGLISH = [f"The film was good in week {at}" for at in range(40)]

    @pytest.fixture
    def audit(self, monkeypatch, toy_teacher):
        monkeypatch.setattr(lexaudit.AttackOptions, "methods", ("word-score",))
        usual = {"teacher": toy_teacher, "meaning_model": None, "neighbours": 3}

        def run(english_weights, german, rows, limit):
            def model(texts):
                toy = Toy(english_weights)
                return [
                    german([text])[0]["yes"] if "essen" in text.lower() or "tag" in text.lower()
                    else toy.answer(text).probabilities["positive"]
                    for text in texts
                ]  # fmt: skip

            return lexaudit.audit(model, rows, max_flip_rate=limit, profile_queries=20, **usual)

        return run

    def test_each_row_goes_to_one_side_and_the_two_are_evidence_together(self, audit):
        report = audit(
            {"good": 3, "fine": 2, "great": 2}, sound, self.ENGLISH[:20] + GERMAN[:12], 0.11
        )
        assert all("characters" not in row.attempts for row in report.examples[:20])
        assert all(row.attempts["characters"].tried for row in report.examples[20:])
        assert (report.exit_code, report.attack.character_only_rows) == (0, 12)

    def test_character_rows_do_not_water_down_word_flips(self, audit):
        report = audit({"good": 3, "fine": -2}, sound, self.ENGLISH[:8] + GERMAN, 0.3)
        assert report.attack.flip_rate.value == 0.2
        assert "--method word-score that were tried, 8 of 8" in report.gate.failures[0]

    def test_word_rows_do_not_water_down_character_flips(self, audit):
        rows = self.ENGLISH + GERMAN[:10:2]
        report = audit({"good": 3, "fine": 2, "great": 2}, looks_for("herrlich"), rows, 0.3)
        assert "--method characters that were tried, 5 of 5" in report.gate.failures[0]
