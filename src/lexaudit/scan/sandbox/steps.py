"""A tokenizer's steps applied to sample texts. This runs only inside the sandbox."""

import json
from typing import Any

from tokenizers import Tokenizer

_EMPTY = {"version": "1.0", "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}}
_LONGEST = 1000


def run_jobs(jobs: list[dict[str, Any]], texts: list[Any]) -> list[list[list[str]]]:
    return [_run(job, texts) for job in jobs]


def _run(job: dict[str, Any], texts: list[Any]) -> list[list[str]]:
    tokenizer = Tokenizer.from_str(json.dumps(_EMPTY | job))
    if "decoder" in job:
        decode = tokenizer.decoder.decode if tokenizer.decoder else " ".join
        return [[decode(tokens)[:_LONGEST]] for tokens in texts]
    if normalizer := tokenizer.normalizer:
        texts = [normalizer.normalize_str(text)[:_LONGEST] for text in texts]
    if cutter := tokenizer.pre_tokenizer:
        return [[piece for piece, _ in cutter.pre_tokenize_str(text)] for text in texts]
    return [[text] for text in texts]
