"""The files that an ONNX graph takes its weights from."""

from collections.abc import Iterator
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from lexaudit.core.errors import InputError, first_line
from lexaudit.core.source import Source


def external_files(source: Source, graph: str) -> set[str]:
    """The paths of the graph's weights within the model's folder. They may have any name."""
    import onnx
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load(source.path(graph), format="protobuf", load_external_data=False)
    except DecodeError as error:
        raise InputError(
            f"{source.name} cannot be loaded as ONNX ({first_line(error)}); export it again."
        ) from error
    locations = set(_locations(model))
    # Windows' rules know both kinds of slash, and drives.
    if any(path.anchor or ".." in path.parts for path in map(PureWindowsPath, locations)):
        raise InputError(
            f"{source.name} takes weights from outside its folder, which lexaudit does not follow; "
            "export it again with its weights beside it."
        )
    return {str(PurePosixPath(graph).parent / location) for location in locations}


def _locations(message: Any) -> Iterator[str]:
    """The file of each external tensor, be it in a subgraph, a function or an attribute."""
    if message.DESCRIPTOR.name == "TensorProto":
        if message.data_location == message.EXTERNAL:
            yield from (str(one.value) for one in message.external_data if one.key == "location")
        return
    for field, value in message.ListFields():
        if field.message_type:
            for child in [value] if hasattr(value, "ListFields") else value:
                yield from _locations(child)
