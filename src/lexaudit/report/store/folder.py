"""The report folder."""

import json
import os
from pathlib import Path

from pydantic import ValidationError

from lexaudit.core.attack_records import Example
from lexaudit.core.errors import InputError, first_line
from lexaudit.core.marks import Marks
from lexaudit.core.output import write_whole
from lexaudit.core.report import Report
from lexaudit.report.formats.registry import render
from lexaudit.report.store.migration import migrated

EXAMPLES_FILE = "examples.jsonl"
REPORT_FILES = (EXAMPLES_FILE, "report.html", "report.md", "report.json")
MARKS_FILE = "review.json"
SCHEMA_VERSION = 3


def example_line(example: Example) -> str:
    """A line of examples.jsonl. ASCII only, so that no reader breaks it at U+0085 or U+2028."""
    fields = example.model_dump(mode="json")
    first = ("index", "text", "context", "label", "prediction", "confidence")
    return json.dumps({name: fields[name] for name in first} | fields) + "\n"


def write_report(report: Report, folder: str | os.PathLike[str]) -> None:
    """Write into a folder that exists. report.json comes last, so it marks a finished report."""
    report.remember_location(folder)
    texts = (
        "".join(map(example_line, report.examples)),
        render(report, "html"),
        render(report, "markdown"),
        render(report, "json") + "\n",
    )
    for name, text in zip(REPORT_FILES, texts, strict=True):
        write_whole(Path(folder, name), text)


def write_marks(marks: Marks, folder: Path) -> None:
    write_whole(folder / MARKS_FILE, marks.model_dump_json(indent=2) + "\n")


def holds_marks(given: object) -> bool:
    """Whether this names a review.json, under any name, or a folder with one."""
    if not isinstance(given, str | os.PathLike):
        return False
    try:
        fields = json.loads(_marks_file(Path(given).expanduser()).read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(fields, dict) and fields.keys() >= {"schema_version", "verdicts"}


def _marks_file(path: Path) -> Path:
    return path / MARKS_FILE if path.is_dir() else path


def read_marks(path: Path) -> Marks:
    """From a report's folder, which need have none, or from a file."""
    path = _marks_file(path)
    try:
        return Marks.model_validate_json(path.read_bytes()) if path.exists() else Marks()
    except (OSError, ValidationError):
        raise InputError(
            f"{path} holds no marks that this version of lexaudit can read; upgrade lexaudit, or "
            "move the file away."
        ) from None


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"


def report_folder(given: str | os.PathLike[str]) -> Path | None:
    """The folder that is named, itself or by one of its report's files."""
    path = Path(given).expanduser()
    if path.name in REPORT_FILES and os.path.isfile(path.with_name("report.json")):
        return path.parent
    return path if os.path.isdir(path) else None


def read_report(folder: str | os.PathLike[str]) -> Report:
    """From its folder, which may be named by one of its files."""
    folder = report_folder(folder) or folder
    try:
        fields = json.loads(Path(folder, "report.json").read_bytes())
        version = fields.get("schema_version") if isinstance(fields, dict) else None
        if not isinstance(version, int):
            raise ValueError("report.json has no schema_version")
        if version > SCHEMA_VERSION:
            raise InputError(
                f"{folder} holds a report of format {version}, and this lexaudit reads format "
                f"{SCHEMA_VERSION}; upgrade lexaudit."
            )
        with Path(folder, "examples.jsonl").open("rb") as lines:
            examples = [json.loads(line) for line in lines if line.strip()]
        if fields.get("attack") and (rows := fields["attack"]["rows"]) != len(examples):
            raise ValueError(f"examples.jsonl has {len(examples)} of {rows} rows")
        fields["examples"] = examples
        report = Report.model_validate(fields) if version == SCHEMA_VERSION else migrated(fields)
        return report.remember_location(folder)
    except ValidationError as error:
        cause = first_fault(error)
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        cause = first_line(error)
    raise InputError(
        f"{folder} holds no finished report ({cause}); give the --out folder of an audit or attack."
    )
