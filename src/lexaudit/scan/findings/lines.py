"""The line of a text file that a finding is about."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache

from lexaudit.core.errors import IncompleteError
from lexaudit.core.findings import Finding
from lexaudit.core.source import Source
from lexaudit.tokenizer.limits import read_bytes

_MOST_LOCATED = 500
_NAME = re.compile(r"`([^`]+)`|\b([a-z]+(?:_[a-z]+)+|normalizer|decoder|id2label)\b")
# What a rule is about, where its sentence quotes nothing that the file spells in that way.
_KEYS = {
    "chat-template": "chat_template",
    "forgeable": "chat_template",
    "loader-code": "auto_map",
    "early-truncation": "model_max_length max_length max_input_chars_per_word dropout",
    "wrong-casing": "do_lower_case lowercase",
    "labels": "id2label",
    "rewriting-normalizer": "normalizer",
    "rewriting-character-map": "precompiled_charsmap",
    "rewriting-decoder": "decoder",
    "cutting-pre-tokenizer": "pre_tokenizer",
    "injecting-post-processor": "post_processor",
}


def with_lines(source: Source, findings: Iterable[Finding]) -> Iterator[Finding]:
    @cache
    def text_of(file: str) -> str:
        try:
            text = read_bytes(source, file).decode("utf-8-sig", "replace")
        except IncompleteError:
            return ""
        # Without its space, a line of merges.txt is the token that it makes.
        return f"\n{text}\n".replace("\r", "").replace(" " * file.endswith(".txt"), "")

    for number, finding in enumerate(findings):
        folder = finding.model.removeprefix(source.name.rstrip("/")).strip("/")
        file = posixpath.join(folder, finding.file)
        if finding.line is None and file.endswith((".json", ".txt")) and number < _MOST_LOCATED:
            text = text_of(file)
            at = next((at for at in map(text.find, _spellings(finding)) if at >= 0), None)
            line = None if at is None else text.count("\n", 0, at + 1)
            finding = finding.model_copy(update={"line": line})
        yield finding


def _spellings(finding: Finding) -> Iterator[str]:
    if finding.file.endswith(".txt"):
        yield from (f"\n{token}\n" for token in finding.tokens[:3])
        return
    keys = next((keys for rule, keys in _KEYS.items() if finding.rule.startswith(rule)), "")
    named = [quoted or bare for quoted, bare in _NAME.findall(finding.message)]
    setting = named[:1] if finding.message.startswith(tuple(named[:1])) else []
    for name in (*setting, *keys.split(), *finding.tokens[:3], *named[:3]):
        yield from dict.fromkeys([json.dumps(name, ensure_ascii=False), json.dumps(name)])
