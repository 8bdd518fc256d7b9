import json
import lzma
from pathlib import Path

LABELS = Path(__file__).parents[2] / "scripts" / "fit_rating" / "labels"


def read_lines(file: Path) -> list[dict]:
    return list(map(json.loads, lzma.decompress(file.read_bytes()).splitlines()))
