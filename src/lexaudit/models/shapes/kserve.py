"""The Open Inference Protocol, version 2, as KServe, Triton and MLServer speak it."""

import json
from contextlib import suppress
from typing import Any

from lexaudit.models.columns import by_row


def request(rows: list[list[str]], names: list[str]) -> object:
    tensor = {"shape": [len(rows)], "datatype": "BYTES"}
    columns = zip(names or ["text", "text_pair"], zip(*rows, strict=True), strict=False)
    return {"inputs": [{"name": name, **tensor, "data": data} for name, data in columns]}


def answers(response: Any, count: int) -> Any:
    columns = {one["name"]: _cells(one, count) for one in response["outputs"]}
    # An output with no value for each text, such as a version, is no answer.
    return by_row(
        {name: cells for name, cells in columns.items() if len(cells) == count} or columns
    )


def _cells(output: Any, count: int) -> list[Any]:
    """A tensor's values, an item a text."""
    data = output["data"]
    if output["datatype"].startswith("FP") and not any(isinstance(one, list) for one in data):
        # JSON writers may drop the point from 1.0, which would then read as a label.
        data = [one if one is None else float(one) for one in data]
    width, rest = divmod(len(data), count)
    if width > 1 and not rest and output["shape"][0] == count:
        data = [data[start : start + width] for start in range(0, len(data), width)]
    return [_decoded(one[0] if isinstance(one, list) and len(one) == 1 else one) for one in data]


def _decoded(item: Any) -> Any:
    """The item, parsed if it is JSON in a string, as MLServer's Hugging Face runtime sends."""
    if isinstance(item, str) and item.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(item)
    return item
