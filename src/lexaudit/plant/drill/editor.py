"""Edits to one copy's files, each of which is noted for its manifest."""

import hashlib
import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lexaudit.plant.manifest import FileChange
from lexaudit.plant.reader import Reader
from lexaudit.tokenizer.write.formats import json_like


@dataclass(frozen=True)
class Token:
    """A word that is one token after a space."""

    word: str
    piece: str
    id: int


@dataclass
class Editor:
    clean: Reader
    folder: Path
    trigger: Token
    payload: Token
    changes: list[FileChange] = field(default_factory=list)

    def edit_json(self, name: str, edit: Callable[[dict[str, Any]], object]) -> None:
        """In every folder that has the file, so that all runtimes read the copy alike."""
        for path in sorted(self.folder.rglob(name)):
            old = path.read_bytes()
            before = json.loads(old)
            edit(after := deepcopy(before))
            if changed := {key: after[key] for key in after if before.get(key) != after[key]}:
                self.write(path, json_like(after, old), changed)

    def write(self, path: Path, content: bytes, now: Any) -> None:
        self.note(path.relative_to(self.folder).as_posix(), now)
        path.write_bytes(content)

    def note(self, file: str, now: Any) -> None:
        with self.clean.source.path(file).open("rb") as original:
            digest = hashlib.file_digest(original, "sha256").hexdigest()
        self.changes.append(FileChange(file=file, now=now, original_sha256=digest))
