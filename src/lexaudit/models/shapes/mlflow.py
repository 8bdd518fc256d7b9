"""MLflow's scoring server."""

from typing import Any


def request(rows: list[list[str]], names: list[str]) -> object:
    if len(rows[0]) == 1 and not names:
        return {"inputs": [text for (text,) in rows]}
    return {"dataframe_split": {"columns": names or ["text", "text_pair"], "data": rows}}


def answers(response: Any, count: int) -> Any:
    return response if isinstance(response, list) else response["predictions"]
