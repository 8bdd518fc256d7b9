"""An ONNX text classifier."""

from lexaudit.core.source import Source


def graph_file(source: Source) -> str | None:
    return None
