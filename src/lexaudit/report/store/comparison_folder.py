"""A comparison on disk: comparison.json, rows.jsonl and one self-contained page."""

import json
from pathlib import Path

from lexaudit.comparison.record import ComparedRow, Comparison
from lexaudit.core.errors import InputError, first_line
from lexaudit.core.output import staged_folder, write_whole
from lexaudit.report.formats.registry import render

_EXAMPLES_ON_PAGE = 200


def write_comparison(comparison: Comparison, folder: Path) -> None:
    with staged_folder(folder) as stage:
        write_whole(stage / "comparison.json", comparison.model_dump_json(indent=2) + "\n")
        lines = (json.dumps(row.model_dump()) + "\n" for row in comparison.rows)
        write_whole(stage / "rows.jsonl", "".join(lines))
        write_whole(
            stage / "comparison.html", render(comparison, "html", examples=_EXAMPLES_ON_PAGE)
        )


def read_comparison(folder: Path) -> Comparison:
    try:
        fields = dict(json.loads((folder / "comparison.json").read_bytes()))
        if fields.get("schema_version", 1) > 2:
            raise InputError(f"{folder} was written by a newer lexaudit; upgrade to read it.")
        lines = (folder / "rows.jsonl").read_bytes().splitlines()
        return Comparison(**fields, rows=tuple(map(ComparedRow.model_validate_json, lines)))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{folder} holds no comparison ({first_line(error)}); run `lexaudit compare` again."
        ) from error
