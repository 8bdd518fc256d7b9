"""Render a translated template with MiniJinja, which is handed text and no Python object."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minijinja import Environment, TemplateError

from lexaudit.scan.templates.operations import UNDEFINED, operate
from lexaudit.scan.templates.syntax import UntranslatableError, literal
from lexaudit.scan.templates.translation import Translation

Forced = Mapping[int, Any]
"""By a probe's number, the value that it gives in place of its own."""

_PRELUDE = Path(__file__).with_name("prelude.jinja").read_text(encoding="utf-8")
# So that a template can ask whether these are defined. Calls of them are translated.
_FUNCTIONS = "{% set raise_exception, strftime_now = true, true %}"
_FUEL = 20_000_000


class _RefusalError(Exception):
    """The template called `raise_exception`."""


@dataclass(frozen=True)
class Rendering:
    text: str
    values: Mapping[int, list[Any]]
    """What passed through each probe that was reached."""
    error: str | None = None
    """Why it stopped."""
    fault: str | None = None
    """The first error that Jinja would have stopped at, and that this rendering went past."""


class Engine:
    def __init__(self, translation: Translation) -> None:
        self.gaps: list[str] = []
        """Why a rendering may differ from the one that transformers gives."""
        self.shown: set[str] = set()
        """The text of every rendering and refusal so far."""
        self._values: dict[int, list[Any]] = {}
        self._fault: str | None = None
        self._has_hidden = False
        """Whether a list or a dictionary of this rendering holds an undefined value."""
        self._environment = Environment(
            filters={"python_": self._operate, "member_": self._apply, "refuse_": _refuse},
            tests={
                "seen_": self._see,
                "member_": self._apply,
                "list_": _is_list,
                "hidden_": self._hide,
            },
            undefined_behavior="chainable",
            fuel=_FUEL,
            debug=False,
        )
        self._environment.add_template("chat", _PRELUDE.strip() + _FUNCTIONS + translation.source)

    def render(self, variables: Mapping[str, Any], forced: Forced) -> Rendering:
        self._values, self._fault, self._has_hidden = defaultdict(list), None, False
        given = {**variables, "forced_": dict(forced)}
        start = "".join(f"{{% set {name} = {literal(value)} %}}" for name, value in given.items())
        text, error = "", None
        try:
            text = self._environment.render_str(f"{start}{{% include 'chat' %}}")
        except _RefusalError as refusal:
            error = str(refusal)
        except TemplateError as failure:
            cause = str(failure).strip().rpartition("caused by: ")[2]
            error = cause.rpartition(" (in ")[0] or cause
            self.gaps.append(error)
        self.shown.add(error or text)
        return Rendering(text, dict(self._values), error, self._fault)

    def _see(self, value: Any, number: int) -> bool:
        self._values[number].append(value)
        return True

    def _hide(self, value: Any) -> bool:
        self._has_hidden = True
        return True

    def _apply(self, member: Any, kind: str, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self._operate(kind, name, member, *arguments, **keywords)

    def _operate(self, kind: str, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return operate(kind, name, arguments, keywords, self._has_hidden)
        except UntranslatableError as gap:
            self.gaps.append(str(gap))
        except (MemoryError, RecursionError):
            raise
        # Whatever Python raises here, it raises under Jinja too.
        except Exception as error:
            self._fault = self._fault or str(error) or type(error).__name__
        if kind in ("test", "comparison"):
            return False
        # The texts that went in may be what the template is about to print.
        texts = arguments if name == "+" else arguments[:1]
        return "".join(one for one in texts if isinstance(one, str) and one != UNDEFINED)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def _refuse(reason: Any) -> str:
    raise _RefusalError(reason)
