"""Keeping a report that someone has written in, when a new one takes its place."""

import hashlib
import json
import shutil
from itertools import count
from pathlib import Path

from lexaudit.core.output import staged_folder, write_whole
from lexaudit.core.progress import say
from lexaudit.core.report import Report
from lexaudit.report.store.folder import REPORT_FILES, write_report

CHECKSUMS_FILE = "checksums.json"
_VERSION = 1


def replace_report(report: Report, folder: Path) -> None:
    if (folder / REPORT_FILES[-1]).exists():
        keep_if_edited(folder, folder)
    write_report(report, folder)
    stored = {"schema_version": _VERSION, "sha256": _checksums(folder)}
    write_whole(folder / CHECKSUMS_FILE, json.dumps(stored, indent=2) + "\n")


def keep_if_edited(folder: Path, parent: Path) -> None:
    """Copy a report to `edited-N` in `parent`, unless it is known to be as lexaudit wrote it."""
    present = _checksums(folder)
    try:
        written = dict(json.loads((folder / CHECKSUMS_FILE).read_bytes())["sha256"])
    except (OSError, ValueError, LookupError, TypeError):
        written = {}
    if all(written.get(name) == checksum for name, checksum in present.items()):
        return
    kept = next(path for number in count(1) if not (path := parent / f"edited-{number}").exists())
    with staged_folder(kept) as stage:
        for name in present:
            shutil.copy2(folder / name, stage)
    say(
        f"The earlier report {'had' if written else 'may have'} been edited, and is kept in {kept}."
    )


def _checksums(folder: Path) -> dict[str, str]:
    paths = (folder / name for name in REPORT_FILES)
    return {
        one.name: hashlib.sha256(one.read_bytes()).hexdigest() for one in paths if one.is_file()
    }
