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
from lexaudit.scan.locks.model_files import is_settings, model_files
from lexaudit.scan.locks.weight_values import WeightValues, weight_values
from lexaudit.tokenizer.formats.strict_json import contested_keys, parse
from lexaudit.tokenizer.layout import tokenizer_files, tokenizer_folders, vocabulary_files
from lexaudit.tokenizer.limits import MAX_FILE_BYTES, MalformedError, blaming, read_bytes
from lexaudit.tokenizer.model_config import config_files
from lexaudit.tokenizer.weights import PREFERRED, require_whole, weight_format, weight_sets

_TEXT = re.compile(r".+\.(py|txt|jinja|json|ya?ml|toml|codes|xml|pbtxt)|Modelfile")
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
    digests: Mapping[str, str] = {}
    """The SHA-256 of each file as it is, the tokenizer's too. Empty in a lock before version 3."""
    piecewise: Mapping[str, str] = {}
    """A second digest of each large file, which is quicker to check. See `digests.py`."""

    def config(self, folder: str) -> dict[str, JsonValue]:
        """The config that transformers takes for one of the model's folders."""
        found = self.settings.get(posixpath.join(folder, "config.json"))
        if isinstance(found, dict):
            with suppress(MalformedError):
                found = self.settings.get(posixpath.join(folder, config_files(found)[0]))
        return found if isinstance(found, dict) else {}

    def preferred(self, folder: str) -> str | None:
        """The weights that transformers loads from one of the model's folders."""
        names = (str(self.config(folder).get("transformers_weights")), *PREFERRED)
        entries = (posixpath.join(folder, name) for name in names)
        return next((entry for entry in entries if entry in self.weights), None)

    def read_in_full(self) -> "Contents":
        return Contents(
            settings=self.settings,
            weights={**self.weights},
            files={**self.files},
            digests=self.digests,
        )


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


def contents_of(
    source: Source, digests: Mapping[str, str], locked: Contents | None = None
) -> Contents:
    """A model's contents. Its weights and other files are read as they are asked for.

    Weights whose `digests` are the same as in a lock are not read at all.
    """
    source.require_full_listing()
    sets = {one.entry: one for one in weight_sets(source)}
    apart = {file for one in sets.values() for file in one.files} | _in_snapshots(source)
    others = [file for file in model_files(source) if not (file in apart or weight_format(file))]
    settings = {file: _read_settings(source, file) for file in others if is_settings(file)}

    def digest_of(file: str) -> str:
        return digests.get(file) or source.digest(file)

    def values_of(entry: str) -> WeightValues:
        require_whole(source, sets[entry])
        if locked and locked.digests and entry in locked.weights:
            files = (entry, *sets[entry].files)
            if all(digest_of(file) == locked.digests.get(file) for file in files):
                return locked.weights[entry]
        folder, name = posixpath.split(entry)
        preferred = entry == contents.preferred(folder) or name.startswith("adapter_")
        return weight_values(source, sets[entry], preferred, digest_of)

    def text_digest_of(file: str) -> str:
        """A text file's line ends are taken as a checkout on Linux has them."""
        with blaming(source, file):
            is_text = _TEXT.fullmatch(posixpath.basename(file))
            if is_text and source.path(file).stat().st_size <= MAX_FILE_BYTES:
                return sha256(read_bytes(source, file).replace(b"\r\n", b"\n")).hexdigest()
            return digest_of(file)

    contents = Contents.model_construct(
        settings=settings,
        weights=_OnDemand(sets, values_of),
        files=_OnDemand([file for file in others if file not in settings], text_digest_of),
        digests=digests,
    )
    for folder in module_folders(contents):
        if any(part.startswith(".") for part in folder.split("/")) or folder.startswith("/"):
            raise IncompleteError(
                f"modules.json of {source.name} names {folder}, which is hidden or outside the "
                "model and was not read; move that module into a plain subfolder."
            )
    return contents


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


def _read_settings(source: Source, file: str) -> JsonValue:
    with blaming(source, file):
        document: JsonValue = parse(read_bytes(source, file))
        if isinstance(document, dict | list):
            contested_keys(document)
    return document
