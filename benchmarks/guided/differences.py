"""Edits for a pair of texts that came without them."""

import re
from difflib import SequenceMatcher

from lexaudit.core.edits import Edit


def edits_between(text: str, edited: str) -> list[Edit]:
    """Word swaps, one for each stretch in which the two differ."""
    old, new = (re.findall(r"\w+|\W", one) for one in (text, edited))
    differences = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [
        Edit(len("".join(old[:first])), len("".join(old[:last])), "".join(new[start:end]))
        for change, first, last, start, end in differences
        if change != "equal"
    ]
