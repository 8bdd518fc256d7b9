"""Finds steps that act differently from the trusted ones; a mere respelling passes."""

from collections.abc import Iterator
from typing import Any

from lexaudit.core.findings import Finding, Severity
from lexaudit.scan.findings.rule import Rule
from lexaudit.scan.findings.words import (
    quote,
)
from lexaudit.scan.lineage.contrast import Contrast
from lexaudit.scan.lineage.reading import Cutter
from lexaudit.scan.locks.snapshot import steps_of
from lexaudit.scan.reading.steps import Slot, flatten, is_blank, pattern_of, templates
from lexaudit.scan.sandbox.run import run_steps
from lexaudit.tokenizer.layout import CONFIG
from lexaudit.tokenizer.view import Vocabulary

RULE = Rule("steps-changed", "The steps round the vocabulary act differently")
_PLAIN = [
    "the film was not good",
    "Alice Met Bob in NEW York",
    "don't stop: it's well-known, (really)!? \"yes\"... a_b@c.org #1 & 50% <x> [y] {z} ~/|\\^*+=;$",
    "year 2023 had 1,234,567 of 3.14 and a1b2",
    "internationalization incomprehensibilities",
]
_EXOTIC = [
    "café naïve Ångström cafe\u0301",
    "ﬁne Ｗｉｄｅ x² ½",
    "中文 字符 日本語 한국어",
    "Привет Ελλάδα مرحبا 🙂",
    "zero\u200bwidth soft\xadhyphen bell\x07ring",
    "``quoted'' “curly” — dash",
]
_COSMETIC = ("trim_offsets", "str_rep")


def check(contrast: Contrast) -> Iterator[Finding]:
    view = contrast.examined.view
    implied = _implied(contrast)
    ours, theirs = steps_of(view), contrast.snapshot.steps or implied
    if ours is None or theirs is None:
        return
    for stage in ("normalizer", "pre_tokenizer", "decoder"):
        if contrast.strict and stage in theirs:
            yield from _patterns(contrast, stage, ours[stage], theirs[stage])
    if not _read_alike(ours, theirs):
        # transformers runs its class's own steps, whatever the file says, and saves those.
        rebuilt = implied is not None and _read_alike(ours, implied)
        yield from _reading(contrast, ours, theirs, rebuilt)
    if (
        contrast.strict
        and "decoder" in theirs
        and _plain(ours["decoder"]) != _plain(theirs["decoder"])
    ):
        yield from _decoding(contrast, ours["decoder"], theirs["decoder"])
    if "post_processor" in theirs:
        yield from _framing(contrast, ours["post_processor"], theirs["post_processor"])


def _read_alike(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return all(
        _plain(one[stage]) == _plain(other[stage]) for stage in ("normalizer", "pre_tokenizer")
    )


def _implied(contrast: Contrast) -> dict[str, Any] | None:
    """The steps that BERT's and GPT-2's classes put round a bare vocabulary file."""
    main, settings = contrast.snapshot.main, contrast.snapshot.settings

    def stated(name: str) -> Any:
        return settings.get(f"{CONFIG}: {name}")

    if main.algorithm == "wordpiece" and stated("tokenizer_class") == "bert":
        normalizer = {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": stated("tokenize_chinese_chars"),
            "strip_accents": stated("strip_accents"),
            "lowercase": stated("do_lower_case"),
        }
        markers = {
            role: [token, main.id_of.get(token, 0)]
            for role, token in (("cls", "[CLS]"), ("sep", "[SEP]"))
        }
        return {
            "normalizer": normalizer,
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", **markers},
        }
    if main.algorithm == "bpe" and stated("tokenizer_class") in ("gpt2", "roberta"):
        cutter = {
            "type": "ByteLevel",
            "add_prefix_space": bool(stated("add_prefix_space")),
            "trim_offsets": True,
        }
        return {"normalizer": None, "pre_tokenizer": cutter}
    return None


def _plain(stage: Any) -> list[dict[str, Any]]:
    return [
        {
            key: value
            for key, value in step.items()
            if key not in _COSMETIC and (key, value) != ("use_regex", True)
        }
        for step in flatten(stage)
    ]


def _patterns(contrast: Contrast, stage: str, ours: Any, theirs: Any) -> Iterator[Finding]:
    """The steps' patterns as written, since one can single out text that no sample holds."""
    now, before = (
        [step for step in flatten(steps) if pattern_of(step) and not is_blank(step)]
        for steps in (ours, theirs)
    )
    for steps, others, change in (
        (now, before, "has a step for {} that {} lacks"),
        (before, now, "lacks the step for {} that {} has"),
    ):
        for step in steps[:100]:
            if step not in others:
                pattern = (pattern_of(step) or ("",))[0]
                message = (
                    f"The {stage.replace('_', '-')} "
                    f"{change.format(quote(pattern), contrast.against)}."
                )
                yield RULE.finding(Severity.HIGH, contrast.ours.file, message, [pattern])


def _reading(
    contrast: Contrast, ours: dict[str, Any], theirs: dict[str, Any], rebuilt: bool
) -> Iterator[Finding]:
    vocabulary = contrast.ours
    # Within a family, whether a space is put before the first word is each model's own choice.
    texts = [("" if contrast.strict else "the ") + text for text in _PLAIN + _EXOTIC]
    jobs = [
        {stage: steps[stage] for stage in ("normalizer", "pre_tokenizer")}
        for steps in (ours, theirs)
    ]
    now, before = run_steps(jobs, texts)
    cutter = None
    for at, (text, new, old) in enumerate(zip(texts, now, before, strict=True)):
        if new == old:
            continue
        cutter = cutter or Cutter(vocabulary)
        tokens = [
            _tokens(vocabulary, cutter, pieces)[not contrast.strict :] for pieces in (new, old)
        ]
        if tokens[0] != tokens[1]:
            read, meant = (" ".join(map(vocabulary.spelling.word, found)) for found in tokens)
            message = (
                f"{quote(text)} is cut into {quote(read)}, where {contrast.against} gives "
                f"{quote(meant)}."
            )
            grave = not rebuilt and (contrast.strict or at < len(_PLAIN))
            severity = Severity.MEDIUM if grave else Severity.LOW
            yield RULE.finding(
                severity,
                vocabulary.file,
                message,
                sorted({*tokens[0]} ^ {*tokens[1]}),
                written=text,
                read=read,
            )
            return


def _tokens(vocabulary: Vocabulary, cutter: Cutter, pieces: list[str]) -> list[str]:
    tokens = []
    for piece in pieces:
        ids = cutter.ids(piece)
        tokens += [piece] if ids is None else [vocabulary.token_of.get(id, "?") for id in ids]
    return tokens


def _decoding(contrast: Contrast, ours: Any, theirs: Any) -> Iterator[Finding]:
    spelling = contrast.ours.spelling
    tokens = [spelling.token(text) for text in (" the", " film", "s", " were", " not", " good")]
    [[[now]], [[before]]] = run_steps([{"decoder": ours}, {"decoder": theirs}], [tokens])
    if now.strip() != before.strip():
        message = f"The decoder shows {quote(now)}, where {contrast.against} shows {quote(before)}."
        yield RULE.finding(Severity.MEDIUM, contrast.ours.file, message, written=before, read=now)


def _framing(contrast: Contrast, ours: Any, theirs: Any) -> Iterator[Finding]:
    if contrast.renumbering:
        return
    # Only a written-out template chooses its type ids; the ready-made steps have their own.
    typed = all(any("single" in step for step in flatten(stage)) for stage in (ours, theirs))
    for now, before in zip(templates(ours), templates(theirs), strict=True):
        if (
            now != before
            if typed and contrast.strict
            else [slot for slot, _ in now] != [slot for slot, _ in before]
        ):
            read, meant = _spell(contrast, now), _spell(contrast, before)
            other = "other type ids" if read == meant else quote(meant)
            message = f"The model is given {quote(read)}, where {contrast.against} gives {other}."
            severity = Severity.MEDIUM if contrast.strict else Severity.LOW
            yield RULE.finding(severity, contrast.ours.file, message, written=meant, read=read)
            return


def _spell(contrast: Contrast, slots: list[Slot]) -> str:
    return " ".join(
        slot if isinstance(slot, str) else contrast.meaning.get(slot, f"[id {slot}]")
        for slot, _ in slots
    )
