import gzip
import json
import subprocess
import sys
from itertools import pairwise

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
    *("The area is A = πr²", "A = πr²", "πr", "P = ρgh", "The energy is E = hν", "sinα + cosβ"),
    *("dσ/dΩ", "e^{iπ}", "δq", "The Gαs subunit", "The Fcγ receptor", "ax + αx", "sinαcosα"),
    *("The yield stress σy is 250 MPa", "With α = 0.05, the flux is ρv", "PPARγ and IκBα, Gαolf"),
    *("αsynuclein and βarrestin at 5 μmol", "Η ροή είναι ρv και η διαφορά ΔT, ενώ σy μικρό"),
    *("Температура Tкип равна 100, а Pмакс растёт в XIXв.", "Угол α и длина λ, где Δt мало"),
    *("Let 𝑥 ∈ ℝ and 𝐀 be real", "𝐸 = 𝑚𝑔ℎ", "Take 𝑓(𝑥) 𝑑𝑥 over ℕ, the 𝑛th time", "sin𝑥 + log𝑦"),
    *("FactorⅤ in chapter ⅩⅠⅤ, 250mℓ at 300 \u212a", "Ⓜ\ufe0f metro 🅰\ufe0f🅱\ufe0f🅾\ufe0f"),
    *("It is said /ɡʊd/, or [bæɡz]", "as in /ɡlad/ here", "Yekker ɣef tmurt-nneɣ"),
    *("The Russian for mountain is гора.", "A СССР poster", "He wrote роса and ёжик", "ΝΑΤΟ says"),
    *("مرحبا \u202d+1 555 0100\u202c شكرا", "\u202eשלום 12\u202c עולם", "שלום \u2066Dana\u2069!"),
    "B2B mp3 H2O, a.s.a.p., r s v p, f*x, sooo good, l33t",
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
        ("frx\bee c\x1cash", "free cash"),
        ("ｆｒｅｅ 𝐜𝐚𝐬𝐡 8７121", "free cash 87121"),
        ("⼈们在⻋上看ＴV", "人们在车上看TV"),
        ("テｽト", "テスト"),
        ("Please рау now", "Please pay now"),
        ("ЅСАМ alert", "SCAM alert"),
        ("Gο away", "Go away"),
        ("This is frαud", "This is fraud"),
        ("Buy viаgrα", "Buy viagra"),
        ("Win a \u202eezirp \nnow", "Win a prize \nnow"),
        ("a \u2066\u202e(hsac)\u2069 b", "a (cash) b"),
        ("\u202eezirp \u202dfree\u202c\u202c א", "free prize א"),
        ("Win a fr\u200eee pr\u200f\u2066ize א", "Win a free prize א"),
        ("Win 𝑎 𝑐𝑎𝑠ℎ prize", "Win a cash prize"),
        ("𝔽ℝ𝔼𝔼 🅒🅐🅢🅗 ⓝⓞⓦ", "FREE CASH now"),
        ("c\u217cick here, \u212aill", "click here, Kill"),
        ("via\u0261ra", "viagra"),
    ],
)
def test_disguises_are_undone(disguised, plain):
    assert clean_text(disguised) == plain


@given(st.text("aoeBk аоеВк οαΒ ی人⼈ｆ1\u200b\u200c\u200d\u202e\u202c\b\ufe0f❤") | st.text())
def test_any_text_is_taken_and_never_grows(text):
    assert len(clean_text(text)) <= len(text)


@given(st.lists(st.text("abdehnrstvxyAEGPT", max_size=2), min_size=2, max_size=8), st.data())
def test_no_formula_is_changed(parts, data):
    greek = st.sampled_from("αβγδεηθικλμνπρστυφχψωΓΔΛΠΣΦΩ")
    terms = [left + data.draw(greek) + right for left, right in pairwise(parts)]
    formula = f"{terms[0]} = {' + '.join(terms[1:])}"
    assert clean_text(formula) == formula


def test_real_sentences_keep_every_visible_character(shared):
    for path in (shared / "data/sib200").glob("*_train.jsonl.gz"):
        for line in gzip.decompress(path.read_bytes()).splitlines():
            text = json.loads(line)["text"]
            assert [*filter(str.isprintable, clean_text(text))] == [*filter(str.isprintable, text)]


def test_it_needs_no_heavy_import():
    code = "import sys, lexaudit; lexaudit.clean_text('frее'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "torch", "wordfreq"} & set(loaded)


@pytest.mark.parametrize("text", ["I work for ВТВ bank", "It is insured by РЕСО."])
def test_an_acronym_in_another_script_is_left_alone(text):
    assert clean_text(text) == text
