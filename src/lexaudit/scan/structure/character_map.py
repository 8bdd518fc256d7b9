"""The rules inside a SentencePiece character map, which is a Darts double-array trie."""

from base64 import b64decode
from collections.abc import Iterator
from functools import cache

import numpy as np

from lexaudit.tokenizer.limits import MalformedError

MAX_STEPS = 2_000_000
_LONGEST_KEY = 256


def read_rules(encoded: str) -> Iterator[tuple[str, str]]:
    """Each text that the map replaces, with its replacement."""
    data = b64decode(encoded)
    size = int.from_bytes(data[:4], "little")
    if size % 4 or not 0 < size <= len(data) - 4:
        raise MalformedError("its character map is cut short")
    array = np.frombuffer(data, "<u4", size // 4, 4).astype(np.int64)
    replacements = data[4 + size :]
    units, bytes_ = array.tolist(), np.arange(1, 256)

    def base(position: int) -> int:
        return int(position ^ (units[position] >> 10 << ((units[position] & 512) >> 6)))

    @cache
    def children(node: int) -> list[tuple[bytes, int, str | None]]:
        labels = bytes_[(node ^ bytes_) < len(units)]
        found = []
        for label in labels[array[node ^ labels] & 0x800000FF == labels].tolist():
            below, value = base(node ^ label), None
            if units[node ^ label] & 256 and below < len(units):
                start = units[below] & 0x7FFFFFFF
                value = (
                    replacements[start : start + 1000].partition(b"\0")[0].decode(errors="replace")
                )
            found.append((bytes([label]), below, value))
        return found

    waiting = [(b"", base(0))]
    for _ in range(MAX_STEPS):
        if not waiting:
            return
        key, node = waiting.pop()
        if len(key) > _LONGEST_KEY:
            break
        for label, below, value in children(node):
            waiting.append((key + label, below))
            if value is not None:
                yield (key + label).decode(errors="replace"), value
    raise MalformedError(f"its character map loops, or is over the limit of {MAX_STEPS:,} rules")
