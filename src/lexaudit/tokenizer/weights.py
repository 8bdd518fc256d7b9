"""Which files hold a model's weights, and which tensors each of them holds."""

import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec
from typing import Any, Literal

from packaging.version import Version

from lexaudit.core.errors import IncompleteError, first_line
from lexaudit.core.source import GGUF_PART, Source, gguf_parts
from lexaudit.tokenizer.formats.extent import Extent
from lexaudit.tokenizer.formats.gguf_header import read_header
from lexaudit.tokenizer.formats.safetensors_header import read_safetensors_header
from lexaudit.tokenizer.formats.strict_json import parse_object
from lexaudit.tokenizer.limits import MalformedError, blaming, read_bytes, reading, unreadable

WeightFormat = Literal["safetensors", "pickle", "gguf", "onnx", "other"]
# In the order in which transformers looks for them.
PREFERRED = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
_FORMATS: dict[WeightFormat, re.Pattern[str]] = {
    "safetensors": re.compile(r".+\.safetensors(\.index(\.\w+)?\.json)?"),
    "pickle": re.compile(r"(pytorch|adapter)_model.*\.bin(\.index(\.\w+)?\.json)?"),
    "gguf": re.compile(r".+\.gguf"),
    "onnx": re.compile(r".+\.onnx"),
    "other": re.compile(
        r"(?!(optimizer|scheduler|scaler|rng_state\w*)\.).+\.(h5|msgpack|ot|pth?|tflite)"
        r"|model\.bin|openvino_model\w*\.bin"
    ),
}


@dataclass(frozen=True)
class WeightSet:
    """The files that a loader reads together as one model's weights."""

    entry: str
    """The one that it is pointed to: the only file, the index, or the first part."""
    format: WeightFormat
    files: tuple[str, ...]


def weight_format(file: str) -> WeightFormat | None:
    name = posixpath.basename(file)
    return next((kind for kind, pattern in _FORMATS.items() if pattern.fullmatch(name)), None)


def weight_sets(source: Source) -> list[WeightSet]:
    """Every set in the model and its subfolders, the ones that transformers prefers first."""
    formats = {file: kind for file in source.files if (kind := weight_format(file))}
    if source.chosen_file and source.is_gguf(source.chosen_file):
        formats[source.chosen_file] = "gguf"
    sets = []
    taken: set[str] = set()
    for file in sorted(formats, key=lambda file: not file.endswith(".json")):
        if file.endswith(".json"):
            files = tuple(dict.fromkeys(shard_of(source, file).values()))
            # A download of one form of the weights often brings the indexes of the others.
            if formats.keys().isdisjoint(files) and file != _first_beside(file, formats):
                continue
        elif file in taken and posixpath.basename(file) not in PREFERRED:
            continue
        else:
            files = gguf_parts(file, formats) if formats[file] == "gguf" else (file,)
        taken.update(files)
        sets.append(WeightSet(file, formats[file], files))
    order = dict(zip(PREFERRED, range(len(PREFERRED)), strict=True))
    return sorted(sets, key=lambda one: order.get(posixpath.basename(one.entry), len(order)))


def _first_beside(file: str, files: Collection[str]) -> str | None:
    """The entry that transformers would open in this file's folder."""
    beside = (posixpath.join(posixpath.dirname(file), name) for name in PREFERRED)
    return next((entry for entry in beside if entry in files), None)


def shard_of(source: Source, index: str) -> dict[str, str]:
    """By tensor, the file that an index says it is in."""
    with blaming(source, index):
        shards = parse_object(read_bytes(source, index)).get("weight_map")
        if not (isinstance(shards, dict) and set(map(type, shards.values())) == {str}):
            raise MalformedError("it has no `weight_map` from tensors to files")
    return {name: posixpath.join(posixpath.dirname(index), file) for name, file in shards.items()}


def require_whole(source: Source, weights: WeightSet) -> None:
    """Raise IncompleteError if one of a set's files is missing."""
    files = weights.files
    if part := GGUF_PART.search(weights.entry):
        start, count = weights.entry[: part.start()], part[2]
        files = tuple(f"{start}-{n:05}-of-{count}.gguf" for n in range(1, int(count) + 1))
    if missing := sorted(set(files) - set(source.files)):
        raise IncompleteError(
            f"{source.name} lacks {missing[0]}, which belongs with {weights.entry}; download the "
            "model again."
        )


def list_tensors(
    source: Source, file: str, format: WeightFormat
) -> tuple[dict[str, Extent], dict[str, Any]]:
    """The tensors and the metadata of one safetensors or GGUF file."""
    with reading(source, file) as stream:
        if format == "gguf":
            header = read_header(stream)
            return header.tensors, header.metadata
        listed = read_safetensors_header(stream)
        if (source.folder / file).exists():
            _require_library_opens(source, file)
        return listed


def _require_library_opens(source: Source, file: str) -> None:
    from safetensors import SafetensorError, safe_open

    try:
        safe_open(source.path(file), "numpy")
    except SafetensorError as error:
        raise MalformedError(f"the safetensors library refuses it ({error})") from None


def can_unpickle() -> bool:
    """Whether a safe PyTorch is installed. Before 2.6, even its weights-only loader can be made to
    run a file's code (CVE-2025-32434)."""
    found = metadata.distributions(name="torch") if find_spec("torch") else ()
    version = next((distribution.version for distribution in found), "0")
    return Version(version) >= Version("2.6")


@contextmanager
def unpickled(source: Source, file: str) -> Iterator[dict[str, Any]]:
    """A file's tensors by PyTorch's weights-only loader. Any fault in the block is the file's."""
    if not can_unpickle():
        raise IncompleteError(
            f"{file} of {source.name} is a pickle, which is opened only with PyTorch 2.6 or later; "
            "install that, or convert the weights to safetensors."
        )
    import torch

    path = source.path(file)
    with reading(source, file) as stream:
        zipped = stream.read(2) == b"PK"
    try:
        yield torch.load(path, "cpu", weights_only=True, mmap=zipped)
    except Exception as error:
        raise unreadable(source, file, first_line(error)) from error
