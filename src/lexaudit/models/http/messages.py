"""The JSON that goes to an endpoint and comes back."""

import json
import re
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import jmespath

from lexaudit.core.errors import InputError, first_line
from lexaudit.core.options import StrPath
from lexaudit.data.text_files import read_text
from lexaudit.models import shapes
from lexaudit.models.classifier import Input
from lexaudit.models.options import ModelOptions

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_FOR_A_BATCH, _FOR_ONE_TEXT = {"texts", "pairs"}, {"text", "pair"}


class Messages:
    """Requests and answers in a known shape, or by the user's template and response path."""

    def __init__(self, url_path: str, options: ModelOptions) -> None:
        self.template = _read_template(options.request_template, options.encoding)
        by_url = (api for api, end in shapes.SHAPES.items() if re.search(f"{end}/*$", url_path))
        self.api: str | None = options.api or (None if self.template else next(by_url))
        self._shape: Any = self.api and import_module(f"{shapes.__name__}.{self.api}")
        self._names = [name.strip() for name in (options.input_name or "").split(",") if name]
        self._model = {"model": options.model_name} if options.model_name else {}
        if self._model and self.api != "moderation":
            raise InputError("--model-name is for a chat or moderation endpoint; drop it.")
        if options.structured_output:
            raise InputError("--structured-output is for a chat model with --prompt; drop it.")
        if self.api == "moderation" and not options.thresholds:
            raise InputError(
                "A moderation endpoint scores each category on its own; give the score at which "
                "you flag a text, as in --flag-at 0.5 or --flag-at harassment=0.8."
            )
        self._placeholders = set(PLACEHOLDER.findall(self.template or ""))
        self.takes_one_text = bool(self._placeholders & _FOR_ONE_TEXT)
        self._classifies = options.asked_task in (None, "classification")
        self._path = compile_path(options.response_path)

    def request(self, inputs: Sequence[Input]) -> Any:
        rows = [[item] if isinstance(item, str) else list(item) for item in inputs]
        if self.template:
            return self._fill(self.template, rows)
        if self._names and len(self._names) != len(rows[0]):
            raise InputError(f"--input-name needs {len(rows[0])} name(s) for this data; mend it.")
        body = self._shape.request(rows, self._names) | self._model
        # A tagger's pipeline refuses a classifier's parameters.
        return body if self._classifies else {k: v for k, v in body.items() if k != "parameters"}

    def answers(self, response: Any, count: int, quote: Callable[[str], str]) -> Any:
        """A list with an item a text, if the response is as expected."""
        try:
            if self._path:
                found = self._path.search(response)
            else:
                found = getattr(self._shape, "answers", lambda *_: response)(response, count)
        except (LookupError, TypeError, ValueError):
            found = None
        if found is None or (not self.takes_one_text and not isinstance(found, list)):
            keys = quote(", ".join(list(response)[:8]))[:200] if isinstance(response, dict) else ""
            raise InputError(
                f"The endpoint's response{f' (with the keys {keys})' if keys else ''} holds no "
                "list of answers where expected; set --api or --response-path."
            )
        return [found] if self.takes_one_text else found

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
            if whole := PLACEHOLDER.fullmatch(node):
                return values[whole[1]]
            return PLACEHOLDER.sub(lambda match: str(values[match[1]]), node)

        return fill(json.loads(template))


def compile_path(path: str | None) -> Any:
    try:
        return path and jmespath.compile(path)
    except jmespath.exceptions.JMESPathError as error:
        raise InputError(
            f"--response-path is not JMESPath ({first_line(error)}); write it like "
            "results[*].scores, with double quotes around a key that holds a space."
        ) from None


def _read_template(file: StrPath | None, encoding: str) -> str | None:
    if file is None:
        return None
    template = read_text(Path(file).expanduser(), encoding, or_utf8=True)
    try:
        json.loads(template)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file} is not JSON ({first_line(error)}); put each placeholder in quotes, as in "
            '{"inputs": "{{texts}}"}.'
        ) from None
    used = set(PLACEHOLDER.findall(template)) - {"count"}
    if not (used & {"text", "texts"} and (used <= _FOR_A_BATCH or used <= _FOR_ONE_TEXT)):
        raise InputError(
            f"{file} needs either {{{{texts}}}} or {{{{text}}}}, with {{{{pairs}}}} or "
            "{{pair}} to match and {{count}} if wanted, and no other placeholder."
        )
    return template
