"""Finds limits so tight, or cuts so random, that the model sees little of a text as written."""

from collections.abc import Iterator

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.reading.examined import Examined
from lexaudit.tokenizer.layout import CONFIG

RULE = Rule(
    "early-truncation",
    "Text is cut short or cut at random",
    "Restore the setting to the model's own value.",
)
_FEWEST_TOKENS = 32
_FEWEST_CHARACTERS = 25


def check(examined: Examined) -> Iterator[Finding]:
    view = examined.view
    limits = [(CONFIG, view.config.get("model_max_length"))]
    limits += [(file, one.get("max_seq_length")) for file, one in view.companions.items()]
    for key in ("tokenizer_truncation", "_json_truncation"):
        if isinstance(cut := view.config.get(key), dict):
            limits.append((CONFIG, cut.get("max_length")))
    for vocabulary in view.vocabularies:
        file, options = vocabulary.file, vocabulary.pipeline.get("model", {})
        limits.append((file, (vocabulary.pipeline.get("truncation") or {}).get("max_length")))
        longest, dropout = options.get("max_input_chars_per_word"), options.get("dropout")
        if isinstance(longest, int) and longest < _FEWEST_CHARACTERS:
            message = f"Every word of more than {longest} characters is read as unknown."
            yield RULE.finding(Severity.HIGH, file, message)
        if isinstance(dropout, int | float) and dropout > 0:
            message = (
                f"Merges are dropped at random (dropout {dropout}), so one text gives different "
                "ids."
            )
            yield RULE.finding(Severity.MEDIUM, file, message)
    window = view.model_config.get("max_position_embeddings") or view.model_config.get(
        "n_positions"
    )
    least = min(_FEWEST_TOKENS, window - 2) if isinstance(window, int) else _FEWEST_TOKENS
    for file, limit in limits:
        if isinstance(limit, int | float) and 0 <= limit < least:
            yield RULE.finding(
                Severity.MEDIUM,
                file,
                f"Texts are cut to {limit} tokens, and the rest is never read.",
            )
