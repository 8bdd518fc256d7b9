"""Flips for `replay`: reading them from reports and tables, and adding to a file of them."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from lexaudit.core.errors import InputError
from lexaudit.core.options import StrPath
from lexaudit.core.output import write_whole
from lexaudit.core.report import Report
from lexaudit.data.formats import read_table
from lexaudit.data.options import FileOptions, TableOptions
from lexaudit.data.table import cell_text
from lexaudit.data.text_files import read_text
from lexaudit.models.load import is_url
from lexaudit.regression.replay.known import FlipSource, KnownFlip
from lexaudit.regression.replay.options import ReplayOptions
from lexaudit.report.store.folder import EXAMPLES_FILE, first_fault, read_report, report_folder
from lexaudit.report.store.migration import example_of

_REQUIRED = ("text", "adversarial", "label")
_TYPED = (*_REQUIRED, "context", "edit")
"""The columns of a user's own table. Any other, such as `target`, may mean anything there."""
_NAMES = ("label", "flipped_to", "edit", "target")


def read_flips(given: StrPath | Report, options: ReplayOptions) -> FlipSource:
    if isinstance(given, Report):
        return FlipSource.of(f"the report on {given.model}", given)
    if not isinstance(given, str | os.PathLike) or is_url(given):
        # A URL is not repeated, as it may hold a key.
        raise InputError("--flips takes report folders and files; name the model before it.")
    if folder := report_folder(given):
        return FlipSource.of(os.fspath(given), read_report(folder))
    if not os.path.exists(path := Path(given).expanduser()):  # noqa: PTH110 (a long name raises)
        raise InputError(f"There is no report or file '{str(given)[:200]}'; check --flips.")
    source = _read_file(path, options)
    if any(flip.context is not None and not flip.edit for flip, _ in source.flips):
        raise InputError(
            f"{path} holds pairs, and does not say which field was edited; give the report's "
            "folder, or --edit text or --edit pair."
        )
    return source


def _read_file(path: Path, options: ReplayOptions) -> FlipSource:
    table = read_table(path, TableOptions(**vars(options.only(FileOptions))), _REQUIRED)
    columns = {name: at for name in KnownFlip.model_fields if (at := table.find([name]))}
    if lacking := [name for name in _REQUIRED if name not in columns]:
        raise InputError(
            f"{path} has no column '{lacking[0]}'; give a report's folder, or a table with the "
            "columns text, adversarial and label."
        )
    source = FlipSource(str(path))
    for number, line in enumerate(table.lines, 1):
        row = f"Row {number} of {path}"
        try:
            if line.problem:
                raise InputError(f"{row} cannot be read, as {line.problem}; mend it.")
            if isinstance(line.cells.get("edits"), list):
                source.add_row(example_of(line.cells), options.edit)
            elif "outcome" in line.cells and "meaning_kept" in line.cells:
                raise InputError(f"{path} is a converted {EXAMPLES_FILE}; give the original.")
            else:
                cells = {name: line.cells.get(at) for name, at in columns.items()}
                source.flips.append((_flip_of(row, cells, options), "counted"))
        except ValidationError as error:
            raise InputError(
                f"{row} is no flip that this version of lexaudit can read "
                f"({first_fault(error)}); mend it."
            ) from None
    return source


def _flip_of(row: str, cells: Mapping[str, Any], options: ReplayOptions) -> KnownFlip:
    """A number in a cell is a text or a class's name, and an empty cell is none."""
    saved = cell_text(cells.get("schema_version")) != ""
    fields = {}
    for name, value in cells.items():
        if not (saved or name in _TYPED or isinstance(value, Mapping)):
            continue
        text = cell_text(value)
        if text is None or (text.strip() and name == "schema_version"):
            fields[name] = value
        elif text.strip():
            fields[name] = text.strip() if name in _NAMES else text
    if lacking := [name for name in _REQUIRED if name not in fields]:
        raise InputError(f"{row} has no {lacking[0]}; fill it in, or remove the row.")
    if fields["text"] == fields["adversarial"] or fields["label"] == fields.get("target"):
        raise InputError(
            f"{row} could never flip, as its adversarial is its text, or its target is its label; "
            "mend it."
        )
    edit = fields.pop("edit", options.edit)
    if "context" in fields:
        fields["edit"] = edit
    return KnownFlip.model_validate(fields)


class FlipFile:
    """A file that flips are added to. Its own lines stay as they are."""

    def __init__(self, name: StrPath, options: ReplayOptions) -> None:
        self.path = path = Path(name).expanduser()
        if path.suffix != ".jsonl" or path.name == EXAMPLES_FILE or path.is_dir():
            raise InputError(f"--save-fixed is '{name}'; name a file such as flips.jsonl.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent} for --save-fixed; make it first.")
        self._text = read_text(path, options.encoding).rstrip() if path.exists() else ""
        self._keys = (
            {one.key for one, _ in read_flips(path, options).flips} if self._text else set()
        )

    def add(self, flips: Sequence[KnownFlip]) -> int:
        """Gives the number that were new. ASCII only, so that a diff shows every odd character."""
        new = [
            {"schema_version": one.schema_version} | one.model_dump(exclude_defaults=True)
            for one in flips
            if one.key not in self._keys
        ]
        if new:
            lines = filter(None, [self._text, *map(json.dumps, new)])
            write_whole(self.path, "\n".join(lines) + "\n")
        return len(new)
