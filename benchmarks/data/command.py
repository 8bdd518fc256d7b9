"""Make the benchmarks' data from its public sources, and check it against what was measured."""

import argparse
import csv
import gzip
import hashlib
import json
import lzma
import tarfile
import zipfile
from collections import defaultdict, deque
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import httpx

from benchmarks.common import add_parts, print_table, text_key
from benchmarks.data.sets import SETS, Published, RowsFile, WholeFile
from lexaudit.core.errors import IncompleteError, first_line
from lexaudit.core.progress import say

ORDERS = Path(__file__).with_name("orders.json.xz")
"""For each file of rows, the `row_key` of every row that the figures were measured on, in order."""

_AS_MEASURED = "as measured"
_UNREADABLE = (
    *(OSError, EOFError, ValueError, LookupError, SyntaxError),
    *(csv.Error, tarfile.TarError, zipfile.BadZipFile),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parts(parser, SETS)
    parser.add_argument(
        "--offline", action="store_true", help="use only the files already in FOLDER/downloads"
    )


def run(options: argparse.Namespace) -> None:
    files = [file for name in options.parts for file in SETS[name]]
    states = {file.path: prepare(file, options.data, options.offline) for file in files}
    print_table([("File", "State"), *states.items()])
    if short := sum(state != _AS_MEASURED for state in states.values()):
        raise IncompleteError(
            f"{short} of {len(files)} files are missing or are not those that the documented "
            "figures were measured on; the table says why."
        )


def prepare(file: RowsFile | WholeFile, folder: Path, offline: bool) -> str:
    """Write one file if its source can be had, and say how it came out."""
    source = folder / "downloads" / file.source.name
    try:
        if not source.exists():
            if offline or not file.source.direct:
                return f"missing: get it at {file.source.address} and save it as {source}"
            _download(file.source, source)
    except (httpx.HTTPError, OSError) as error:
        return f"missing: {file.source.address} failed ({first_line(error)}); save it as {source}"
    try:
        content, state = _rows(file, source) if isinstance(file, RowsFile) else _whole(file, source)
    except _UNREADABLE as error:
        return f"missing: {source} cannot be read ({first_line(error)}); delete it and try again"
    if not content:
        return f"missing: {source} holds none of it; delete it and try again"
    target = folder / file.path
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(gzip.compress(content, 4, mtime=0) if target.suffix == ".gz" else content)
    return state


def row_key(row: Mapping[str, str]) -> str:
    """A short hash of a row's words. Spacing and addresses are left out, as copies vary in them."""
    words = (word for field in sorted(row) for word in row[field].split())
    return text_key(" ".join(word for word in words if "@" not in word and "[EMAIL]" not in word))


@cache
def _orders(path: Path) -> dict[str, list[str]]:
    return json.loads(lzma.decompress(path.read_bytes()))


def _rows(file: RowsFile, source: Path) -> tuple[bytes, str]:
    order = _orders(ORDERS)[file.path]
    found: defaultdict[str, deque[dict[str, str]]] = defaultdict(deque)
    for row in file.read(source):
        found[row_key(row)].append(row)
    lines = [json.dumps(found[key].popleft()) + "\n" for key in order if found[key]]
    lacking = f"differs: the source lacks {len(order) - len(lines):,} of {len(order):,} rows"
    return "".join(lines).encode(), _AS_MEASURED if len(lines) == len(order) else lacking


def _whole(file: WholeFile, source: Path) -> tuple[bytes, str]:
    content = file.read(source)
    same = hashlib.sha256(file.checked(content)).hexdigest().startswith(file.sha256)
    return content, _AS_MEASURED if same else "differs: it has another hash"


def _download(published: Published, target: Path) -> None:
    say(f"Downloading {published.address}")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    with httpx.stream("GET", published.address, follow_redirects=True, timeout=60) as response:
        response.raise_for_status()
        with partial.open("wb") as file:
            file.writelines(response.iter_bytes())
    partial.replace(target)
