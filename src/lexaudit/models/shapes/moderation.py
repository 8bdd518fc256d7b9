"""OpenAI's moderation endpoint, which scores each category on its own."""

from typing import Any

from lexaudit.core.errors import InputError


def request(rows: list[list[str]], names: list[str]) -> object:
    if len(rows[0]) > 1:
        raise InputError("A moderation endpoint reads one text a row; name one column.")
    return {"input": [text for (text,) in rows]}


def answers(response: Any, count: int) -> Any:
    return response["results"]
