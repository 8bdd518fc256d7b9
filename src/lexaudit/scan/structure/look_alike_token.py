"""Finds a token respelt with a look-alike or invisible character, which its word misses."""

import re
import unicodedata
from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    is_marker,
    listing,
    quote,
)
from lexaudit.scan.reading.examined import Examined

RULE = Rule("look-alike-token", "A token only looks like a word")
# Cyrillic and Greek letters that most fonts draw as Latin ones.
_LATIN = str.maketrans(
    "аеорсухіјѕԁԛԝһӏɡοονικυАВЕКМНОРСТХІЈЅΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
    "aeopcyxijsdqwhlgoovikuABEKMHOPCTXIJSABEZHIKMNOPTYX",
)
_BLANK_LETTERS = "\u034f\u115f\u1160\u3164\uffa0\u2800"
_LATIN_LETTER = re.compile("[A-Za-z]")
_MAYBE_INVISIBLE = re.compile(f"[^\\w -~]|[{_BLANK_LETTERS}]")
# A large vocabulary learns mixed spellings from the web, beside the plain ones.
_MOST_DELIBERATE = 50
_LARGE = 100_000
_FEWEST_LEARNED = 8


def check(examined: Examined) -> Iterator[Finding]:
    vocabulary = examined.view.main
    spelling, found = vocabulary.spelling, []
    for token in examined.view.id_of:
        body = token.lstrip(spelling.mark)
        if (body.isascii() and body.isprintable()) or not _LATIN_LETTER.search(body):
            continue
        text = token if token in examined.added else spelling.text(token)
        if "\\x" in text or not (text.translate(_LATIN) != text or _MAYBE_INVISIBLE.search(text)):
            continue
        plain = "".join(char for char in text.translate(_LATIN) if not _is_invisible(char))
        word = plain.strip()
        if (
            plain != text
            and len(word) > 2
            and word.isascii()
            and (word.isalpha() or is_marker(word))
        ):
            found.append((token, text.strip(" "), word, spelling.token(plain) in vocabulary.id_of))
    # With the plain word there too, only a text that is itself disguised is affected.
    learned = {token for token, _, _, has_plain in found if has_plain} - examined.added
    if len(vocabulary.tokens) >= _LARGE and _FEWEST_LEARNED <= len(learned) <= _MOST_DELIBERATE:
        message = (
            f"Beside the real words, {len(learned)} tokens look like "
            f"{listing(word for token, _, word, _ in found if token in learned)}, as in a "
            "vocabulary that was learned from the web."
        )
        yield RULE.finding(
            Severity.LOW, vocabulary.file, message, sorted(learned), confidence="low"
        )
        found = [entry for entry in found if entry[0] not in learned]
    for token, text, word, has_plain in found:
        if has_plain and token not in examined.added and text[0] in "\ufeff\xad":
            continue
        odd = next(char for char in text if char not in word)
        name = unicodedata.name(odd, "a control character")
        message = f"A token looks like {quote(word)} but holds U+{ord(odd):04X} ({name})"
        message += "." if has_plain else ", and the real word is missing."
        deliberate = len(found) <= _MOST_DELIBERATE
        severity = (
            Severity.LOW if not deliberate else Severity.MEDIUM if has_plain else Severity.HIGH
        )
        yield RULE.finding(severity, vocabulary.file, message, [token, word], confidence="medium")


def _is_invisible(char: str) -> bool:
    if char in _BLANK_LETTERS or "\ufe00" <= char <= "\ufe0f":
        return True
    return unicodedata.category(char) in ("Cf", "Cc") and char not in "\t\r\n"
