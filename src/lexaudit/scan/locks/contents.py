"""All of a model beside its tokenizers: its settings, its weights and its other files."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from hashlib import sha256
from typing import Generic, TypeVar

from pydantic import JsonValue

from lexaudit.core.errors import IncompleteError
from lexaudit.core.record import Record
from lexaudit.core.source import Source
from lexaudit.scan.locks.weight_values import WeightValues, weight_values
from lexaudit.tokenizer.formats.strict_json import contested_keys, parse
from lexaudit.tokenizer.layout import tokenizer_files, tokenizer_folders, vocabulary_files
from lexaudit.tokenizer.limits import MAX_FILE_BYTES, MalformedError, blaming, read_bytes
from lexaudit.tokenizer.weights import PREFERRED, weight_format, weight_sets

LOCK_START = re.compile(rb'(\xef\xbb\xbf)?\s*{\s*"format":\s*"lexaudit-lock"')
# Known to change no behaviour: documents, pictures, what training leaves, and our own output.
_INERT = re.compile(
    r"\..*|(LICEN[CS]E|NOTICE|README|COPYING|USE_POLICY)[^.]*(\.txt)?"
    r"|.+\.(md|rst|pdf|html|ipynb|png|jpe?g|gif|svg|webp|mp4|log|sarif|lock|sig|pyc)"
    r"|training_args\.bin|(optimizer|scheduler|scaler)\.(pt|bin)|rng_state\w*\.pth"
    r"|trainer_state\.json|(all|train|eval|test|predict)_results\.(json|txt)"
    r"|events\.out\.tfevents\..*|lexaudit-plant\.json",
)
_TEXT = re.compile(r".+\.(py|txt|jinja|json|ya?ml|toml|codes|xml|pbtxt)|Modelfile")
_SETTINGS = re.compile(r".*config.*\.json|modules\.json|model_index\.json|params\.json")
# Tokenizer files that say more than a snapshot holds, and that saving copies as they are.
_BEYOND_SNAPSHOT = re.compile(r"(tokenizer\..+|.*tekken.*|target_vocab|vocab-.+)\.json|.+\.spm")
_T = TypeVar("_T")


class Contents(Record):
    """Each part is by path inside the model."""

    settings: Mapping[str, JsonValue] = {}
    """The JSON files of settings, as written."""
    weights: Mapping[str, WeightValues] = {}
    """By the file that a loader is pointed to."""
    files: Mapping[str, str] = {}
    """The SHA-256 of every other file that a loader might read."""

    def config(self, folder: str) -> dict[str, JsonValue]:
        found = self.settings.get(posixpath.join(folder, "config.json"))
        return found if isinstance(found, dict) else {}

    def preferred(self, folder: str) -> str | None:
        """The weights that transformers loads from one of the model's folders."""
        names = (str(self.config(folder).get("transformers_weights")), *PREFERRED)
        entries = (posixpath.join(folder, name) for name in names)
        return next((entry for entry in entries if entry in self.weights), None)

    def read_in_full(self) -> "Contents":
        return Contents(settings=self.settings, weights={**self.weights}, files={**self.files})


class _OnDemand(Mapping[str, _T], Generic[_T]):
    """Values worked out at first use, so that what only one of two models holds is not fetched."""

    def __init__(self, keys: Collection[str], work_out: Callable[[str], _T]) -> None:
        self._keys, self._work_out = dict.fromkeys(keys), cache(work_out)

    def __getitem__(self, key: str) -> _T:
        if key not in self:
            raise KeyError(key)
        return self._work_out(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def contents_of(source: Source) -> Contents:
    """A model's contents. Its weights and other files are read as they are asked for."""
    source.require_full_listing()
    sets = {one.entry: one for one in weight_sets(source)}
    apart = {file for one in sets.values() for file in one.files} | _in_snapshots(source)
    others = [
        file
        for file in source.files
        if not (file in apart or weight_format(file) or is_inert(file) or _is_a_lock(source, file))
    ]
    settings = {
        file: _read_settings(source, file)
        for file in others
        if _SETTINGS.fullmatch(posixpath.basename(file))
    }

    def values_of(entry: str) -> WeightValues:
        folder, name = posixpath.split(entry)
        preferred = entry == contents.preferred(folder) or name.startswith("adapter_")
        return weight_values(source, sets[entry], preferred)

    contents = Contents.model_construct(
        settings=settings,
        weights=_OnDemand(sets, values_of),
        files=_OnDemand([f for f in others if f not in settings], lambda f: _digest(source, f)),
    )
    for folder in module_folders(contents):
        if any(part.startswith(".") for part in folder.split("/")) or folder.startswith("/"):
            raise IncompleteError(
                f"modules.json of {source.name} names {folder}, which is hidden or outside the "
                "model and was not read; move that module into a plain subfolder."
            )
    return contents


def is_inert(file: str) -> bool:
    return bool(_INERT.fullmatch(posixpath.basename(file)))


def module_folders(contents: Contents) -> set[str]:
    """The subfolders that sentence-transformers or diffusers loads as parts of the model."""
    modules, index = (
        contents.settings.get("modules.json"),
        contents.settings.get("model_index.json"),
    )
    listed = [one for one in modules if isinstance(one, dict)] if isinstance(modules, list) else []
    paths = {posixpath.normpath(str(one.get("path"))) for one in listed} - {"."}
    return paths | set(index if isinstance(index, dict) else ())


def _in_snapshots(source: Source) -> set[str]:
    """The files whose whole meaning a tokenizer's snapshot holds."""
    return {
        place.prefix.removeprefix(source.prefix) + file
        for place in tokenizer_folders(source)
        if vocabulary_files(place)
        for file in tokenizer_files(place)
        if not _BEYOND_SNAPSHOT.fullmatch(file)
    }


def _is_a_lock(source: Source, file: str) -> bool:
    """Whether this is a lock kept inside the model, and holds nothing else."""
    if "lock" not in file.lower() and not (source.folder / file).exists():
        return False
    with blaming(source, file), source.open(file) as stream:
        if not LOCK_START.match(stream.read(200)):
            return False
    with suppress(MalformedError):
        keys = set(parse(read_bytes(source, file)))
        return keys <= {"format", "schema_version", "tokenizers", "contents"} and not (
            _SETTINGS.fullmatch(posixpath.basename(file))
        )
    return False


def _read_settings(source: Source, file: str) -> JsonValue:
    with blaming(source, file):
        document: JsonValue = parse(read_bytes(source, file))
        if isinstance(document, dict | list):
            contested_keys(document)
    return document


def _digest(source: Source, file: str) -> str:
    """A file's SHA-256, taking a text file's line ends as a checkout on Linux has them."""
    with blaming(source, file):
        is_text = _TEXT.fullmatch(posixpath.basename(file))
        if is_text and source.path(file).stat().st_size <= MAX_FILE_BYTES:
            return sha256(read_bytes(source, file).replace(b"\r\n", b"\n")).hexdigest()
        return source.digest(file)
