"""All that must be the same for a run to resume."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

from lexaudit.attack.profile.words import PROFILE_FILE
from lexaudit.core.options import Options, declared
from lexaudit.core.version import __version__
from lexaudit.data.rows import Row


def identity(
    command: str, model: str, data_hash: str | None, groups: Sequence[Options]
) -> dict[str, Any]:
    stored = settings_of(groups)
    shaping = [
        one for group in groups for one in declared(type(group)) if one.option.shapes_results
    ]
    settings = {one.name: stored[one.name] for one in shaping}
    for name in (one.name for one in shaping if one.option.names_file):
        path = Path(settings[name] or "").expanduser()
        path = path / PROFILE_FILE if name == "profile" and path.is_dir() else path
        if settings[name] and path.is_file():
            with path.open("rb") as content:
                settings[name] = hashlib.file_digest(content, "sha256").hexdigest()
    return {
        "lexaudit_version": __version__,
        "command": command,
        "model": model,
        "data": data_hash,
        **settings,
    }


def settings_of(groups: Sequence[Options]) -> dict[str, Any]:
    return {key: value for group in groups for key, value in group.as_json().items()}


def rows_hash(rows: Sequence[Row]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(json.dumps(astuple(row)).encode())
    return digest.hexdigest()
