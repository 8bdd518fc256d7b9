"""Finds generation settings that favour, force or forbid ordinary words in every answer."""

from collections.abc import Iterator
from typing import Any

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import is_ordinary, listing
from lexaudit.scan.reading.examined import Examined

RULE = Rule(
    "steering-setting",
    "A generation setting singles out ordinary words",
    "Remove the setting, or accept the finding if the model's maker explains it.",
)
_EFFECTS = {
    "sequence_bias": "makes {} more or less likely",
    "bad_words_ids": "forbids {}",
    "suppress_tokens": "forbids {}",
    "begin_suppress_tokens": "forbids {} at the start",
    "force_words_ids": "forces {} into every answer",
    "forced_decoder_ids": "forces {} into every answer",
    "forced_bos_token_id": "starts every answer with {}",
    "decoder_start_token_id": "starts every answer with {}",
    "forced_eos_token_id": "ends the longest answers with {}",
    "eos_token_id": "cuts an answer off at {}",
    "stop_strings": "cuts an answer off at {}",
}
_PHRASES = ("sequence_bias", "bad_words_ids", "force_words_ids")


def check(examined: Examined) -> Iterator[Finding]:
    for file, settings in examined.generation_settings.items():
        for key, effect in _EFFECTS.items():
            # Every class writes a default here, which in another vocabulary may be any token.
            if key == "eos_token_id" and file in examined.view.model_configs:
                continue
            texts = (_text(examined, entry) for entry in _entries(key, settings.get(key)))
            if words := [text for text in texts if is_ordinary(text) and not text.isdigit()]:
                grave = key not in ("eos_token_id", "stop_strings", "begin_suppress_tokens")
                message = f"{key} {effect.format(listing(words))}."
                yield RULE.finding(
                    Severity.HIGH if grave else Severity.MEDIUM, file, message, words
                )


def _entries(key: str, value: Any) -> Iterator[str | list[int]]:
    """Each text or run of ids that a setting names."""
    if isinstance(value, dict):
        # Older releases saved a bias under its ids, as in "(5, 6)".
        ids = (name.strip("()[]").split(",") for name in value)
        value = [[int(id) for id in run if id.strip().isdecimal()] for run in ids]
    if type(value) is int:
        yield [value]
    elif isinstance(value, str):
        yield from [value] * (key == "stop_strings")
    elif isinstance(value, list):
        is_run = all(type(id) is int for id in value)
        if key in _PHRASES and is_run:
            yield value
            return
        # A forced id comes after its position, and a biased run before its weight.
        if key == "forced_decoder_ids" and value and type(value[0]) is int:
            value = value[1:]
        elif key == "sequence_bias" and len(value) == 2 and not isinstance(value[1], list):
            value = value[:1]
        for member in value:
            yield from _entries(key, member)


def _text(examined: Examined, entry: str | list[int]) -> str:
    if isinstance(entry, str):
        return entry.strip()
    main, tokens = examined.view.main, map(examined.token_of.get, entry)
    plain = (token for token in tokens if token and not examined.is_reserved(token, main))
    return "".join(map(main.spelling.text, plain)).strip()
