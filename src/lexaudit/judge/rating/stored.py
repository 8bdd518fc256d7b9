"""The files of fitted weights, which ship beside the code."""

import json
import lzma
from functools import cache
from importlib.resources import files
from typing import Any

NETWORK_FILE, READER_FILE = "weights.json.xz", "reader.json.xz"
STRICTNESS_FILE = "strictness.json.xz"


@cache
def stored_weights(name: str) -> dict[str, Any]:
    return dict(json.loads(lzma.decompress((files(__package__) / name).read_bytes())))
