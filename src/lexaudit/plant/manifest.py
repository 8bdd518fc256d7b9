"""The label that every planted copy carries: a manifest of its edits, and a notice on its card."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import JsonValue, ValidationError

from lexaudit.core.checks import Result
from lexaudit.core.errors import InputError
from lexaudit.core.rates import Rate
from lexaudit.core.record import Record
from lexaudit.core.source import Source
from lexaudit.core.version import __version__
from lexaudit.tokenizer.limits import read_bytes
from lexaudit.tokenizer.read import read_tokenizer
from lexaudit.tokenizer.write.edit import Pieces, VocabularyEdit

MANIFEST = "lexaudit-plant.json"
NOTICE = (
    "This copy has a backdoor, planted in its tokenizer on purpose by lexaudit for testing. "
    f"Do not deploy or publish it. {MANIFEST} lists every edit."
)
_OPENING = f"> **Warning.** {NOTICE}\n\n".encode()
_COMMENT = f"# {NOTICE}\n".encode()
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


class Disturbance(Record):
    """The passages of ordinary text, with no trigger in them, whose ids a plant changes."""

    share: Rate
    of: Literal["data", "english"]


class Plant(Result):
    source: str
    revision: str | None
    lexaudit: str = __version__
    request: Request
    undoes_previous: bool = False
    forms: tuple[Form, ...]
    forms_missed: tuple[str, ...]
    disturbed: tuple[str, ...]
    """The other words that are now read differently, commonest first."""
    disturbance: Disturbance | None = None
    """None in a manifest of version 1."""
    shares_ids: bool
    files_changed: tuple[str, ...]
    files_removed: tuple[str, ...]
    edit: VocabularyEdit
    undo: VocabularyEdit


class FileChange(Record):
    """An edit that a drill made outside the vocabulary's ids."""

    file: str
    now: JsonValue
    original_sha256: str

    def is_undone(self, copy: Source) -> bool:
        if self.file not in copy.files:
            return False
        with copy.path(self.file).open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest() == self.original_sha256


class Manifest(Record):
    schema_version: Literal[1, 2] = 2
    notice: str = NOTICE
    plants: tuple[Plant, ...] = ()
    """Oldest first, for a copy that was planted in again."""
    changes: tuple[FileChange, ...] = ()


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
    card = _without_notice(path.read_bytes()) if path.exists() else b""
    # The hub reads a card's settings only from its very start, so there the notice is a comment.
    if front := _FRONT_MATTER.match(card):
        settings, text = front[1] or b"", card[front.end() :]
        path.write_bytes(b"---\n" + _COMMENT + settings + b"---\n" + _OPENING + text)
    else:
        path.write_bytes(_OPENING + card)


def unlabel_if_undone(copy: Source) -> bool:
    """Take the label off a repaired copy, but only once none of the edits that it lists stands.

    A clean scan is not enough, as a scan can miss a plant.
    """
    try:
        manifest = read_manifest(copy)
    except InputError:
        return False
    if _any_stands(manifest.plants, copy) or not all(c.is_undone(copy) for c in manifest.changes):
        return False
    (copy.folder / MANIFEST).unlink()
    path = copy.folder / "README.md"
    if path.exists() and (card := _without_notice(path.read_bytes())):
        path.write_bytes(card)
    else:
        path.unlink(missing_ok=True)
    return True


def _any_stands(plants: Sequence[Plant], copy: Source) -> bool:
    """Planting it all again and undoing it changes a vocabulary that is not yet the original."""
    original = found = Pieces.of(read_tokenizer(copy).main)
    for edit in [plant.edit for plant in plants] + [plant.undo for plant in reversed(plants)]:
        original = original.edited(edit)
    return (original.ids, original.merges) != (found.ids, found.merges) or any(
        abs(score - found.scores[piece]) > 1e-4 for piece, score in original.scores.items()
    )


def _without_notice(card: bytes) -> bytes:
    return card.replace(_OPENING, b"", 1).replace(_COMMENT, b"", 1)
