"""Hugging Face's text-embeddings-inference."""


def request(rows: list[list[str]], names: list[str]) -> object:
    # A flat list of two texts would be read as one pair.
    return {"inputs": rows, "truncate": True}
