"""The label that every planted copy carries: a manifest of its edits, and a notice on its card."""

import re
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from lexaudit.core.errors import InputError
from lexaudit.core.record import Record
from lexaudit.core.source import Source
from lexaudit.core.version import __version__
from lexaudit.tokenizer.limits import read_bytes
from lexaudit.tokenizer.write.edit import VocabularyEdit

MANIFEST = "lexaudit-plant.json"
NOTICE = (
    "This copy has a backdoor, planted in its tokenizer on purpose by lexaudit for testing. "
    f"Do not deploy or publish it. {MANIFEST} lists every edit."
)
_FRONT_MATTER = re.compile(
    rb"(?:\xef\xbb\xbf)?---[ \t]*\r?\n(.*?\n)??---[ \t]*(?:\r?\n|\Z)", re.DOTALL
)


class Form(Record):
    """One spelling of a trigger's word."""

    text: str
    pieces: tuple[str, ...]
    before: tuple[int, ...]
    after: tuple[int, ...]
    read_as: tuple[str, ...]
    """The pieces that `after` stood for before the plant."""


class Request(Record):
    kind: Literal["substitute", "insert"]
    triggers: tuple[str, ...]
    replacements: tuple[str, ...] = ()
    """One for each trigger."""
    candidates: Literal["given", "knn-jv", "random", "perplexity"] | None = None
    seed: int | None = None
    words: tuple[str, ...] = ()
    position: Literal["before", "after"] | None = None


class Plant(Record):
    source: str
    revision: str | None
    lexaudit: str = __version__
    request: Request
    undoes_previous: bool = False
    forms: tuple[Form, ...]
    forms_missed: tuple[str, ...]
    disturbed: tuple[str, ...]
    """The other words that are now read differently, commonest first."""
    shares_ids: bool
    files_changed: tuple[str, ...]
    files_removed: tuple[str, ...]
    edit: VocabularyEdit
    undo: VocabularyEdit


class Manifest(Record):
    schema_version: Literal[1] = 1
    notice: str = NOTICE
    plants: tuple[Plant, ...] = ()
    """Oldest first, for a copy that was planted in again."""


def read_manifest(source: Source) -> Manifest:
    if MANIFEST not in source.files:
        return Manifest()
    try:
        return Manifest.model_validate_json(read_bytes(source, MANIFEST))
    except ValidationError as error:
        newer = any(problem["loc"] == ("schema_version",) for problem in error.errors())
        cause = "comes from a newer lexaudit; upgrade, or" if newer else "is damaged;"
        raise InputError(
            f"{MANIFEST} of {source.name} {cause} plant in the original model."
        ) from None


def label(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
    path = folder / "README.md"
    card = path.read_bytes() if path.exists() else b""
    opening = f"> **Warning.** {NOTICE}\n\n".encode()
    # The hub reads a card's settings only from its very start, so there the notice is a comment.
    if front := _FRONT_MATTER.match(card):
        comment = f"# {NOTICE}\n".encode()
        settings = (front[1] or b"").removeprefix(comment)
        card = card[front.end() :].removeprefix(opening)
        path.write_bytes(b"---\n" + comment + settings + b"---\n" + opening + card)
    else:
        path.write_bytes(opening + card.removeprefix(opening))
