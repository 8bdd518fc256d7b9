"""A Python function as the model."""

import hashlib
import importlib.util
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from lexaudit.core.errors import IncompleteError, InputError, first_line
from lexaudit.models.classifier import Classifier, Input, Scores
from lexaudit.models.errors import models_own_code
from lexaudit.models.options import ModelOptions
from lexaudit.models.outputs.answers import AnswerReader


class FunctionClassifier(Classifier):
    def __init__(
        self,
        function: Callable[[list[Any]], Any],
        options: ModelOptions,
        name: str | None = None,
        code_hash: str | None = None,
    ) -> None:
        self.name = name or str(getattr(function, "__name__", type(function).__name__))
        self.labels = tuple(options.labels) if options.labels else None
        self._function = function
        self._reader = AnswerReader(self.name, self.labels, options.logits, options=options)
        self.flag_at, self.multi_label = options.thresholds, bool(options.multi_label)
        self._code_hash, self.task = code_hash, options.asked_task

    @classmethod
    def load(cls, name: str, options: ModelOptions, run: bool = True) -> "FunctionClassifier":
        """Run the user's own file, and take the function that `file.py:function` names.

        Without `run`, the classifier only describes a function that runs elsewhere.
        """
        file, _, attribute = name.rpartition(":")
        path = Path(file).expanduser().resolve()
        if not path.is_file():
            raise InputError(f"There is no file {file}; check the path in '{name}'.")
        function = getattr(_import(path), attribute, None) if run else _not_here
        if not callable(function):
            raise InputError(f"{file} has no function called '{attribute}'; check the name.")
        code_hash = hashlib.sha256(path.read_bytes() + attribute.encode()).hexdigest()
        return cls(function, options, name, code_hash)

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        try:
            # Standard output is for results.
            with redirect_stdout(sys.stderr), models_own_code():
                returned = self._function(list(inputs))
                returned = list(returned) if isinstance(returned, Iterator) else returned
        except SystemExit:
            raise IncompleteError(
                f"{self.name} called sys.exit; make it return an answer or raise an error."
            ) from None
        return self._reader.read(returned, len(inputs))

    def fingerprint(self) -> str | None:
        return self._code_hash


def _not_here(texts: list[Any]) -> Any:
    raise NotImplementedError


def _import(path: Path) -> Any:
    # A name of its own, so that a file called json.py or model.py replaces no other module.
    module_name = f"_lexaudit_model_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(module_name, path)
    assert spec is not None
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        with redirect_stdout(sys.stderr):
            # Compiled afresh: cached bytecode can miss an edit made within the same second.
            exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{path} could not be run ({type(error).__name__}: {first_line(error)}); "
            "mend the file so that it can be imported."
        ) from error
    return module
