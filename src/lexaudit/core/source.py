"""A model's files, whether the user named a hub id, a folder or one file."""

import io
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.hub import download_failure, find_commit, is_cached_blob
from lexaudit.core.remote_file import RemoteFile


@dataclass(frozen=True)
class Source:
    """A model's files, each fetched and checked when it is first opened."""

    name: str
    """What the user typed."""
    folder: Path
    """Where the files lie. A hub model's files appear here as they are fetched."""
    files: tuple[str, ...]
    """Every file's path relative to `folder`, with forward slashes."""
    repo: str | None = None
    revision: str | None = None
    """The commit of a hub model."""
    chosen_file: str | None = None
    """Set when the user named one file rather than a model."""
    prefix: str = ""
    """For a folder inside a model, its path there with a closing slash."""
    fully_listed: bool = True
    """False when the hub is out of reach and `files` holds only those that were fetched before."""

    def path(self, file: str) -> Path:
        """The local path of one of `files`, fetched if need be. Never leads out of the model."""
        if file not in self.files:
            raise IncompleteError(f"{self.name} has no file {file}; download the model again.")
        path = self.folder / file
        if self.repo and not path.exists():
            self._download(self.repo, file)
        if not _stays_inside(path, path.parents[(self.prefix + file).count("/")]):
            raise IncompleteError(
                f"{file} in {self.name} is a link that leads out of the model's folder, and was "
                "not followed; replace it with the file itself."
            )
        if path.is_symlink() and not path.exists():
            raise IncompleteError(
                f"{file} in {self.name} is a link to a file that is gone; download the model "
                "again, or copy it with `cp -L`, which copies the files behind links."
            )
        if not path.is_file():
            raise IncompleteError(
                f"{file} in {self.name} is not a regular file; download the model again."
            )
        return path

    def fetch(self, files: Iterable[str]) -> Path:
        """Make these files local and safe to open, and give the folder that holds them."""
        for file in files:
            self.path(file)
        return self.folder

    def require_full_listing(self) -> None:
        """Stop a check that would take a file never fetched for one that does not exist."""
        if not self.fully_listed:
            raise IncompleteError(
                f"The hub is out of reach and the cache may hold only some files of {self.name}; "
                f"run the command once online, or name the folder {self.folder} to check just "
                "those."
            )

    def open(self, file: str) -> IO[bytes]:
        """Open a large file. Of a hub model's, only the parts that are read are fetched."""
        if self.repo and file in self.files and not (self.folder / file).exists():
            remote = RemoteFile(
                self.repo, self.revision, self.prefix + file, lambda: self.path(file)
            )
            return io.BufferedReader(remote)
        return self.path(file).open("rb")

    def within(self, folder: str) -> "Source":
        """A folder inside the model, as a model of its own."""
        start = folder + "/"
        return replace(
            self,
            name=f"{self.name.rstrip('/')}/{folder}",
            folder=self.folder / folder,
            files=tuple(file.removeprefix(start) for file in self.files if file.startswith(start)),
            prefix=self.prefix + start,
        )

    def _download(self, repo: str, file: str) -> None:
        from huggingface_hub import hf_hub_download

        try:
            hf_hub_download(repo, self.prefix + file, revision=self.revision)
        except Exception as error:
            raise download_failure(repo, file, error) from error


def open_source(model: str | os.PathLike[str]) -> Source:
    """Resolve a folder, a file, or a hub id with an optional `@revision`. Downloads nothing."""
    name = os.fspath(model)
    path = Path(name).expanduser()
    if name and os.path.isdir(path):
        return Source(name, path, _list_folder(path))
    if os.path.isfile(path):
        # The user chose this very file, so a link here is theirs to follow.
        if not _stays_inside(path, path.parent):
            path = path.resolve()
        # A BPE vocabulary means nothing without its merges.
        paired = path.name == "vocab.json" and path.with_name("merges.txt").exists()
        chosen = ("merges.txt", path.name) if paired else (path.name,)
        return Source(name, path.parent, chosen, chosen_file=path.name)
    _refuse_url(name)
    found = find_commit(name)
    listed = found.files is not None
    files = _list_folder(found.folder) if found.files is None else found.files
    return Source(name, found.folder, files, found.repo, found.commit, fully_listed=listed)


def _refuse_url(name: str) -> None:
    """A URL, however mistyped, may hold a password or a key: the hub and the user see neither."""
    if re.search(r"://|[?#&;=]|:.*@|@.*:|@([^/]*\.[^/]*|localhost)/", name):
        start, *rest = re.split(r"[?#&;=]", name)
        shown = "" if "@" in "".join(rest) else start.rpartition("@")[2]
        raise InputError(
            f"There is no model '{shown if shown == name else shown + '...'}': it is not a file, "
            "a folder or a hub id; check the path. An endpoint's URL begins with http:// or "
            "https://, and only audit, attack and compare take one."
        )


def _list_folder(folder: Path) -> tuple[str, ...]:
    found: list[str] = []
    for parent, children, files in os.walk(folder):
        children[:] = [child for child in children if not child.startswith(".")]
        found += [Path(parent, file).relative_to(folder).as_posix() for file in files]
    return tuple(sorted(found))


def _stays_inside(path: Path, folder: Path) -> bool:
    target = Path(os.path.realpath(path))
    return target.is_relative_to(folder.resolve()) or is_cached_blob(target, folder)
