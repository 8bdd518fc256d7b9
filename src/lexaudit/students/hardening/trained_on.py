"""Rows as JSON Lines, for a person to read or another program to train on."""

import json
from typing import Any

from lexaudit.models.classifier import Input


def row_line(index: int, item: Input, label: Any, **more: Any) -> str:
    """With the column names that `--data` finds by itself."""
    texts = {"text": item} if isinstance(item, str) else {"text": item[0], "text_pair": item[1]}
    return json.dumps({"index": index, **texts, "label": label, **more}) + "\n"
