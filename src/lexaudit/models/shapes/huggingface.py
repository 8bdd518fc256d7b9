"""Hugging Face's text-classification task, as its Inference Endpoints serve it."""

from typing import Any

from lexaudit.core.errors import InputError

_ALL_CLASSES = 1000


def request(rows: list[list[str]], names: list[str]) -> object:
    items = [row[0] if len(row) == 1 else {"text": row[0], "text_pair": row[1]} for row in rows]
    return {"inputs": items, "parameters": {"top_k": _ALL_CLASSES, "truncation": True}}


def answers(response: Any, count: int) -> Any:
    flat = len(response) > 1 and isinstance(response[0], dict) and "score" in response[0]
    if flat and count == 1:
        return [response]
    if flat and count == 2 and abs(sum(one["score"] for one in response) - 1) < 1e-3:
        raise InputError(
            "The endpoint read two texts as one pair, as text-embeddings-inference does; "
            "pass --api tei."
        )
    return response
