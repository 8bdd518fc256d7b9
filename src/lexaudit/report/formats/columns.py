"""Rows of untrusted text, set in columns."""

from collections.abc import Sequence

from lexaudit.core.printable import printable


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
