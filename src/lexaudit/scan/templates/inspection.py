"""Have a model's chat templates examined in the sandbox."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from pydantic import TypeAdapter

from lexaudit.core.findings import Finding
from lexaudit.scan.findings.words import quote
from lexaudit.scan.sandbox.run import run_sandboxed
from lexaudit.scan.templates.records import Inspection
from lexaudit.tokenizer.limits import MalformedError
from lexaudit.tokenizer.view import TokenizerView

SECONDS = 20
MOST_TEMPLATES = 16


@dataclass(frozen=True)
class Template:
    file: str
    title: str
    """As a sentence names it."""
    text: str
    inspection: Inspection

    def at(self, line: int, finding: Finding) -> Finding:
        """A template that is a file of its own has lines that an editor can show."""
        return (
            finding.model_copy(update={"line": line}) if self.file.endswith(".jinja") else finding
        )


def templates_in(view: TokenizerView) -> Iterator[Template]:
    """Each distinct template, including those that only some loaders use."""
    keys = {text.replace("\r\n", "\n"): key for key, text in reversed(view.chat_templates.items())}
    keys.pop("", None)
    for number, (text, key) in enumerate(reversed(keys.items())):
        if number == MOST_TEMPLATES:
            raise MalformedError(f"it is over the limit of {MOST_TEMPLATES} chat templates")
        file, _, name = key.partition(":")
        title = f"the chat template {quote(name)}" if name else "the chat template"
        yield Template(file, title, text, inspect_template(text))


@lru_cache(maxsize=2 * MOST_TEMPLATES)
def inspect_template(text: str) -> Inspection:
    try:
        found = run_sandboxed("lexaudit.scan.templates.examine:examine", [text], "it", SECONDS)
    except MalformedError as error:
        return Inspection(gap=str(error))
    return TypeAdapter(Inspection).validate_python(found)
