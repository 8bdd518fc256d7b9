"""Copy a model's files into a folder of their own."""

import re
import shutil
from pathlib import Path, PurePosixPath

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source

_WEIGHTS = re.compile(
    r"\.(safetensors|bin|h5|msgpack|ot|pth?|ckpt|onnx|onnx_data|tflite|mlmodel|gguf)(\.index\.json)?$"
)


def copy_model(source: Source, folder: Path) -> list[str]:
    """Copy into an existing folder, and give the files copied. None is a link to the original."""
    files = files_to_copy(source)
    for file in files:
        target = folder / file
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source.path(file), target)
        except OSError as error:
            raise IncompleteError(
                f"{file} of {source.name} could not be copied ({error.strerror}); "
                "fix that and run the command again."
            ) from error
    return files


def files_to_copy(source: Source) -> list[str]:
    """All of a local model. Of a hub model, one form of the weights and no exports."""
    if not source.repo:
        return list(source.files)
    weights = [PurePosixPath(file) for file in source.files if _WEIGHTS.search(file)]
    kept: set[PurePosixPath] = set()
    for parent in {path.parent for path in weights}:
        beside = [path for path in weights if path.parent == parent]
        safe = {path for path in beside if ".safetensors" in path.name}
        kept |= safe or {path for path in beside if path.name.startswith("pytorch_model")}
    if not kept:
        return list(source.files)
    exports = {path.parts[0] for path in weights if len(path.parts) > 1}
    exports -= {path.parts[0] for path in kept}
    dropped = set(weights) - kept
    return [
        path.as_posix()
        for path in map(PurePosixPath, source.files)
        if path not in dropped and path.parts[0] not in exports
    ]
