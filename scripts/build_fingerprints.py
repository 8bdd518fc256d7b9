"""Rebuild the fingerprints of the known tokenizer families from their published files.

    python scripts/build_fingerprints.py [FAMILY...]

Each source is pinned by version and by the SHA-256 of its vocabulary file. To add a family, add
its entry with an empty hash, run this, check the hash that the error shows, and fill it in. Set
`digests` unless the licence is known to let the tokens be passed on. `layouts` names chat models of
the family, of which only the markers' ids are kept.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from hashlib import sha256
from pathlib import Path
from typing import Any

from lexaudit.core.source import open_source
from lexaudit.scan.families.checksums import pack_digests
from lexaudit.scan.families.recognize import index_entry, pack
from lexaudit.scan.findings.words import is_marker
from lexaudit.scan.locks.snapshot import snapshot_of
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.places import read_subject

FOLDER = Path(__file__).parents[1] / "src/lexaudit/scan/families/fingerprints"
SOURCES = json.loads(Path(__file__).with_name("fingerprint_sources.json").read_bytes())


def packaged_file(entry: dict[str, Any], scratch: Path) -> Path:
    package = entry.get("wheel") or entry["sdist"]
    folder = scratch / package
    if not folder.exists():
        kind = "--only-binary" if "wheel" in entry else "--no-binary"
        download = ["pip", "download", "-q", "--no-deps", kind, package.partition("=")[0], package]
        subprocess.run([sys.executable, "-m", *download, "-d", folder], check=True)
        shutil.unpack_archive(next(folder.iterdir()), folder, "zip" if "wheel" in entry else None)
    return folder / entry["file"]


def read(entry: dict[str, Any], scratch: Path) -> Examined:
    source = open_source(entry.get("hub") or packaged_file(entry, scratch))
    examined = read_subject(source, weights=False)
    file = examined.view.main.file
    if (found := sha256(source.path(file).read_bytes()).hexdigest()) != entry["sha256"]:
        sys.exit(f"{file} of {source.name} has the SHA-256 {found}, not as pinned.")
    return examined


def layout(examined: Examined) -> dict[str, int]:
    """The markers that have a name, as against numbered fillers and bytes."""
    ids = examined.view.id_of
    return {t: id for t, id in ids.items() if re.fullmatch(r"<\|\D+\|>", t) and is_marker(t)}


def main() -> None:
    index = json.loads((FOLDER / "index.json").read_bytes()) if sys.argv[1:] else {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or SOURCES:
            entry = SOURCES[name]
            snapshot = snapshot_of(read(entry, Path(scratch))).model_copy(
                update={"labels": {}, "stated": {}}
            )
            digests = entry.get("digests", False)
            packed = pack_digests(snapshot.main) if digests else pack(snapshot)
            (FOLDER / f"{name}.xz").write_bytes(packed)
            layouts = [layout(read(model, Path(scratch))) for model in entry.get("layouts", ())]
            index[name] = {"licence": entry["licence"], "digests": digests, "layouts": layouts}
            index[name] |= index_entry(snapshot)
    lines = (
        f"{json.dumps(name)}:{json.dumps(index[name], separators=(',', ':'))}" for name in SOURCES
    )
    (FOLDER / "index.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
