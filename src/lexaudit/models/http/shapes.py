"""What each kind of endpoint expects, and where its answers lie."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import jmespath

from lexaudit.core.errors import InputError, first_line
from lexaudit.data.text_files import read_text
from lexaudit.models.classifier import Input
from lexaudit.models.options import Api, ModelOptions

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_FOR_A_BATCH, _FOR_ONE_TEXT = {"texts", "pairs"}, {"text", "pair"}
_ALL_CLASSES = 1000


class Shape:
    def __init__(self, url_path: str, options: ModelOptions) -> None:
        self.template = _read_template(options.request_template)
        self.api = options.api or (None if self.template else _api_of(url_path))
        self._names = [name.strip() for name in (options.input_name or "").split(",") if name]
        self._placeholders = set(_PLACEHOLDER.findall(self.template or ""))
        self.takes_one_text = bool(self._placeholders & _FOR_ONE_TEXT)
        try:
            self._path = options.response_path and jmespath.compile(options.response_path)
        except jmespath.exceptions.JMESPathError as error:
            raise InputError(
                f"--response-path is not JMESPath ({first_line(error)}); "
                "write it like results[*].scores."
            ) from None

    def request(self, inputs: Sequence[Input]) -> Any:
        rows = [[item] if isinstance(item, str) else list(item) for item in inputs]
        if self.template:
            return self._fill(self.template, rows)
        names = self._names or ["text", "text_pair"][: len(rows[0])]
        if len(names) != len(rows[0]):
            raise InputError(f"--input-name needs {len(rows[0])} name(s) for this data; mend it.")
        if self.api == "tei":
            # A flat list of two texts would be read as one pair.
            return {"inputs": rows, "truncate": True}
        if self.api == "kserve":
            tensor = {"shape": [len(rows)], "datatype": "BYTES"}
            columns = zip(names, zip(*rows, strict=True), strict=True)
            return {"inputs": [{"name": name, **tensor, "data": data} for name, data in columns]}
        if self.api == "mlflow":
            if len(names) == 1 and not self._names:
                return {"inputs": list(inputs)}
            return {"dataframe_split": {"columns": names, "data": rows}}
        items = [row[0] if len(row) == 1 else {"text": row[0], "text_pair": row[1]} for row in rows]
        return {"inputs": items, "parameters": {"top_k": _ALL_CLASSES, "truncation": True}}

    def answers(self, response: Any, count: int) -> Any:
        """A list with an item a text, if the response is as expected."""
        found = response
        if self._path:
            try:
                found = self._path.search(response)
            except jmespath.exceptions.JMESPathError:
                found = None
        elif self.api in _READERS:
            try:
                found = _READERS[self.api](response, count)
            except (KeyError, IndexError, TypeError, ValueError):
                found = None
        if found is None or (not self.takes_one_text and not isinstance(found, list)):
            keys = ", ".join(list(response)[:8])[:200] if isinstance(response, dict) else ""
            raise InputError(
                f"The endpoint's response{f' (with the keys {keys})' if keys else ''} holds no "
                "list of answers where expected; set --api or --response-path."
            )
        if self.takes_one_text:
            return [found]
        return found

    def _fill(self, template: str, rows: list[list[str]]) -> Any:
        if (len(rows[0]) == 2) != bool(self._placeholders & {"pair", "pairs"}):
            raise InputError(
                "The request template must have {{pair}} or {{pairs}} if, and only if, the data "
                "has pairs; mend it, or set --pair-column."
            )
        texts, pairs = [row[0] for row in rows], [row[-1] for row in rows]
        values: dict[str, Any] = {"texts": texts, "pairs": pairs, "count": len(rows)}
        values |= {"text": texts[0], "pair": pairs[0]}

        # Filled after parsing and in one pass, so no text can break out of its string.
        def fill(node: Any) -> Any:
            if isinstance(node, dict):
                return {key: fill(value) for key, value in node.items()}
            if isinstance(node, list):
                return [fill(value) for value in node]
            if not isinstance(node, str):
                return node
            if whole := _PLACEHOLDER.fullmatch(node):
                return values[whole[1]]
            return _PLACEHOLDER.sub(lambda match: str(values[match[1]]), node)

        return fill(json.loads(template))


def _api_of(path: str) -> Api:
    if re.search(r"/v2/models/.+/infer/?$", path):
        return "kserve"
    last = path.rstrip("/").rpartition("/")[2]
    return "mlflow" if last == "invocations" else "tei" if last == "predict" else "huggingface"


def _read_template(file: str | Path | None) -> str | None:
    if file is None:
        return None
    template = read_text(Path(file), "utf-8")
    try:
        json.loads(template)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file} is not JSON ({first_line(error)}); put each placeholder in quotes, as in "
            '{"inputs": "{{texts}}"}.'
        ) from None
    used = set(_PLACEHOLDER.findall(template)) - {"count"}
    if not (used & {"text", "texts"} and (used <= _FOR_A_BATCH or used <= _FOR_ONE_TEXT)):
        raise InputError(
            f"{file} needs either {{{{texts}}}} or {{{{text}}}}, with {{{{pairs}}}} or "
            "{{pair}} to match and {{count}} if wanted, and no other placeholder."
        )
    return template


def _kserve_answers(response: Any, count: int) -> Any:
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


def _mlflow_answers(response: Any, count: int) -> Any:
    return response if isinstance(response, list) else response["predictions"]


def _hugging_face_answers(response: Any, count: int) -> Any:
    flat = len(response) > 1 and isinstance(response[0], dict) and "score" in response[0]
    if flat and count == 1:
        return [response]
    if flat and count == 2 and abs(sum(one["score"] for one in response) - 1) < 1e-3:
        raise InputError(
            "The endpoint read two texts as one pair, as text-embeddings-inference does; "
            "pass --api tei."
        )
    return response


_READERS: dict[str | None, Callable[[Any, int], Any]] = {
    "huggingface": _hugging_face_answers,
    "kserve": _kserve_answers,
    "mlflow": _mlflow_answers,
}
