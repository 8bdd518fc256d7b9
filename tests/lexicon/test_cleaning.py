import gzip
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexaudit import clean_text


def swapped(first, second):
    return f"\u202d\u2066\u202e\u2066{second}\u2069\u2066{first}\u2069\u202c\u2069\u202c"


HONEST = [
    "Сосна росла у моря, а оса с ухом — нет.",
    "Купил HP и BMW, пришла SMSка про iPhone с Android.",
    "Її сім'я їсть сіль.",
    "Ο ΚΑΙΡΟΣ είναι καλός, και το ΝΑΤΟ το ξέρει.",
    "The word сор is Russian, and TNFα binds at 5 μM when ΔT is 3 kΩ.",
    "نمی\u200cخواهم کتاب\u200cها را ببرم",
    "שלום \u200f(abc)\u200e עולם",
    "क्\u200dष और र्\u200dय, അവന്\u200d ശ്\u200cരീ",
    "ภาษา\u200bไทย",
    "👨\u200d👩\u200d👧 👩🏽\u200d💻 ❤\ufe0f ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 🏳\ufe0f\u200d🌈 🇩🇪",
    "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    "ＮＨＫは２０２０年、３カ国でﾃｽﾄを行った。葛\U000e0100城",
    "你好，世界！（一二三）",
    "Straße, naïve café, Tiếng Việt, ısı, cafe\u0301, x², ½, ™\ttab\r\nline\xa0",
]


@pytest.mark.parametrize("text", HONEST)
def test_honest_text_is_left_alone(text):
    assert clean_text(text) == text


@pytest.mark.parametrize(
    ("disguised", "plain"),
    [
        ("Win a frее рrizе", "Win a free prize"),
        ("ѕo сорy this", "so copy this"),
        ("Pаy for a сору now", "Pay for a copy now"),
        ("Τhis is Ιt", "This is It"),
        ("Größе und Wеtter", "Größe und Wetter"),
        ("Ты полный идиoт, cука", "Ты полный идиот, сука"),
        ("Скидка на Sаmsung сегодня", "Скидка на Samsung сегодня"),
        ("Είναι καλό τo φαγητό", "Είναι καλό το φαγητό"),
        ("f\u200br\u200de\u2060e\xad c\ufe0ea\u034fs\U000e0041h 1\ufe0e2", "free cash 12"),
        ("کتا\u200bب", "کتاب"),
        ("f\u202eer\u202ce", "free"),
        ("f" + swapped("r", "e") + "e", "free"),
        (swapped(swapped("c", "a"), swapped("s", "h")), "cash"),
        ("frx\bee", "free"),
        ("ｆｒｅｅ 𝐜𝐚𝐬𝐡 8７121", "free cash 87121"),
        ("⼈们在⻋上看ＴV", "人们在车上看TV"),
        ("テｽト", "テスト"),
    ],
)
def test_disguises_are_undone(disguised, plain):
    assert clean_text(disguised) == plain


@given(st.text("aoeBk аоеВк οαΒ ی人⼈ｆ1\u200b\u200c\u200d\u202e\u202c\b\ufe0f❤") | st.text())
def test_any_text_is_taken_and_never_grows(text):
    assert len(clean_text(text)) <= len(text)


def test_real_sentences_keep_every_visible_character(shared):
    for path in (shared / "data/sib200").glob("*_train.jsonl.gz"):
        for line in gzip.decompress(path.read_bytes()).splitlines():
            text = json.loads(line)["text"]
            assert [*filter(str.isprintable, clean_text(text))] == [*filter(str.isprintable, text)]


def test_it_needs_no_heavy_import():
    code = "import sys, lexaudit; lexaudit.clean_text('frее'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "torch", "wordfreq"} & set(loaded)
