"""The Open Inference Protocol, version 2, as KServe, Triton and MLServer speak it."""

import json
from contextlib import suppress
from typing import Any


def request(rows: list[list[str]], names: list[str]) -> object:
    tensor = {"shape": [len(rows)], "datatype": "BYTES"}
    columns = zip(names or ["text", "text_pair"], zip(*rows, strict=True), strict=False)
    return {"inputs": [{"name": name, **tensor, "data": data} for name, data in columns]}


def answers(response: Any, count: int) -> Any:
    """Scores if there is a tensor of them, or else the first tensor."""
    outputs = response["outputs"]
    output = next((one for one in outputs if one["datatype"].startswith("FP")), outputs[0])
    data = output["data"]
    if output["datatype"].startswith("FP") and not any(isinstance(one, list) for one in data):
        # JSON writers may drop the point from 1.0, which would then read as a label.
        data = [one if one is None else float(one) for one in data]
    width, rest = divmod(len(data), count)
    if width > 1 and not rest and output["shape"][0] == count:
        data = [data[start : start + width] for start in range(0, len(data), width)]
    return [_decoded(one) for one in data]


def _decoded(item: Any) -> Any:
    """MLServer's Hugging Face runtime sends each answer as JSON inside a string."""
    if isinstance(item, str) and item.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(item)
    return item
