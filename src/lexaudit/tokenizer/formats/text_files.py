"""The formats that hold an entry a line: vocab.txt, merges.txt and tiktoken."""

import re
from base64 import b64decode

from lexaudit.tokenizer.limits import MalformedError
from lexaudit.tokenizer.spelling import spell_bytes
from lexaudit.tokenizer.view import Vocabulary

TIKTOKEN_START = re.compile(rb"[A-Za-z0-9+/]+=* \d+\r?\n")


def _lines(data: bytes) -> list[str]:
    # Not splitlines(): U+2028 and its like are real tokens.
    text = data.decode("utf-8-sig").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def read_vocab_txt(file: str, data: bytes) -> Vocabulary:
    """A token a line, keeping any trailing space or lone CR, on which loaders disagree."""
    tokens = _lines(data)
    return Vocabulary(file, "vocab.txt", "wordpiece", tokens, list(range(len(tokens))))


def read_merges_txt(data: bytes) -> list[tuple[str, str]]:
    merges = []
    for number, line in enumerate(_lines(data), 1):
        parts = line.split(" ")
        if not line or line.startswith("#version"):
            continue
        # fastBPE writes a count after each pair.
        if len(parts) != 2 and not (len(parts) == 3 and parts[2].isdigit()):
            raise MalformedError(f"line {number} is not a pair of tokens")
        merges.append((parts[0], parts[1]))
    return merges


def read_tiktoken(file: str, data: bytes) -> Vocabulary:
    """A tiktoken file's tokens, spelt as byte-level BPE. A rank is both id and merge order."""
    tokens, ids = [], []
    for number, line in enumerate(data.splitlines(), 1):
        if not line.strip():
            continue
        try:
            token, rank = line.split()
            tokens.append(spell_bytes(b64decode(token)))
            ids.append(int(rank))
        except ValueError:
            raise MalformedError(f"line {number} is not a base64 token and a rank") from None
        if not 0 <= ids[-1] < 2**32:
            raise MalformedError(f"the rank on line {number} is out of range")
    return Vocabulary(file, "tiktoken", "bpe", tokens, ids)
