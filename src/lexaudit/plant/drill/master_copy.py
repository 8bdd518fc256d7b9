"""The drill's own copy of a model, from which all the others are made."""

import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lexaudit.core.source import Source, open_source
from lexaudit.tokenizer.write.copy import copy_model

_SMALL = (".json", ".txt", ".md", ".jinja", ".model")


class MasterCopy:
    """Copies link to its weights and never to the user's, since a check may write to a copy."""

    def __init__(self, original: Source, folder: Path) -> None:
        folder.mkdir()
        self._original = original
        self._stamps = {file: _stamp(folder / file) for file in copy_model(original, folder)}
        self.source = replace(open_source(folder), name=original.name, revision=original.revision)

    def copy_to(self, folder: Path) -> None:
        for file, stamp in self._stamps.items():
            own, target = self.source.folder / file, folder / file
            if _stamp(own) != stamp:
                own.unlink()
                shutil.copyfile(self._original.path(file), own)
                self._stamps[file] = _stamp(own)
            target.parent.mkdir(parents=True, exist_ok=True)
            if not file.endswith(_SMALL):
                # Not every file system has hard links.
                with suppress(OSError):
                    os.link(own, target)
            if not target.exists():
                shutil.copyfile(own, target)


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_mode
