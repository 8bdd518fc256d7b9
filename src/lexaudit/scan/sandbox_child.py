"""The process that `sandbox` starts. It imports nothing of lexaudit's."""

import json
import sys
from contextlib import suppress
from typing import Any

from tokenizers import Tokenizer

_EMPTY = {"version": "1.0", "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}}
_LONGEST = 1000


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


def main() -> None:
    request = json.load(sys.stdin)
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (request["seconds"], request["seconds"]))
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    json.dump([_run(job, request["texts"]) for job in request["jobs"]], sys.stdout)


if __name__ == "__main__":
    main()
