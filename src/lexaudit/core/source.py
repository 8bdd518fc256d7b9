"""A model's files, whether the user named a hub id, a folder or one file."""

import io
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import file_digest
from pathlib import Path
from typing import IO

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.hub import download_failure, find_commit, hub_digest, is_cached_blob
from lexaudit.core.remote_file import RemoteFile

GGUF_PART = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$")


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
    unconfirmed: str | None = None
    """Why the hub did not say which commit the name means now, so that a cached one stands in."""
    unfollowed: tuple[str, ...] = ()
    """The linked folders whose files are missing from `files`."""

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
        """Stop a check that would take a file never listed for one that does not exist."""
        if self.unfollowed:
            raise IncompleteError(
                f"{self.unfollowed[0]} in {self.name} is a link to a folder outside the model, or "
                "one that may loop, and was not followed; replace it with the folder itself."
            )
        if self.unconfirmed:
            raise IncompleteError(
                f"The hub cannot be reached ({self.unconfirmed}), so {self.name} may have changed "
                "since it was cached; run the command again, or set HF_HUB_OFFLINE=1 or name "
                f"{self.repo}@{self.revision} to check the cached commit."
            )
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

    def is_gguf(self, file: str) -> bool:
        """A file that the user names may have any name, as one in Ollama's store does."""
        if file.endswith(".gguf") or file != self.chosen_file:
            return file.endswith(".gguf")
        with self.open(file) as stream:
            return stream.read(4) == b"GGUF"

    def digest_on_hub(self, file: str) -> str | None:
        """The hub's own record of a large file's SHA-256, if the file is not here yet."""
        if self.repo and self.revision and not (self.folder / file).exists():
            return hub_digest(self.repo, self.revision, self.prefix + file)
        return None

    def digest(self, file: str) -> str:
        """A file's SHA-256."""
        if known := self.digest_on_hub(file):
            return known
        with self.path(file).open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()

    def within(self, folder: str) -> "Source":
        """A folder inside the model, as a model of its own."""
        start = folder + "/"
        return replace(
            self,
            name=f"{self.name.rstrip('/')}/{folder}",
            folder=self.folder / folder,
            files=tuple(file.removeprefix(start) for file in self.files if file.startswith(start)),
            prefix=self.prefix + start,
            unfollowed=tuple(
                link.removeprefix(start) for link in self.unfollowed if link.startswith(start)
            ),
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
        files, unfollowed = _list_folder(path)
        return Source(name, path, files, unfollowed=unfollowed)
    if os.path.isfile(path):
        # The user chose this very file, so a link here is theirs to follow.
        if not _stays_inside(path, path.parent):
            path = path.resolve()
        return Source(name, path.parent, _with_its_parts(path), chosen_file=path.name)
    _refuse_url(name)
    found = find_commit(name)
    listed = found.files is not None
    files = _list_folder(found.folder)[0] if found.files is None else found.files
    return Source(
        name,
        found.folder,
        files,
        found.repo,
        found.commit,
        fully_listed=listed,
        unconfirmed=found.unconfirmed,
    )


def _refuse_url(name: str) -> None:
    """A URL, however mistyped, may hold a password or a key: the hub and the user see neither."""
    host_first = re.match(r"(localhost|[\w.-]+:\d+|[\d.]{7,})/", name)
    if host_first or re.search(r"://|[?#&;=]|:.*@|@.*:|@([^/]*\.[^/]*|localhost)/", name):
        start, *rest = re.split(r"[?#&;=]", name)
        shown = "" if "@" in "".join(rest) else start.rpartition("@")[2]
        shown = re.sub(r"(?<![:/])/.*", "", shown, flags=re.DOTALL)
        raise InputError(
            f"There is no model '{shown if shown == name else shown + '...'}': it is not a file, "
            "a folder or a hub id; check the path. An endpoint's URL begins with http:// or "
            "https://, and only audit, attack and compare take one."
        )


def _with_its_parts(path: Path) -> tuple[str, ...]:
    """A file with those that it means nothing without: BPE's merges, a split GGUF's other parts."""
    if path.name == "vocab.json" and path.with_name("merges.txt").exists():
        return "merges.txt", path.name
    if not GGUF_PART.search(path.name):
        return (path.name,)
    return gguf_parts(path.name, sorted(other.name for other in path.parent.iterdir()))


def gguf_parts(file: str, among: Iterable[str]) -> tuple[str, ...]:
    """The parts of the split GGUF that `file` belongs to, or that file alone."""
    whole = GGUF_PART.sub(r"-of-\2", file)
    return tuple(part for part in among if GGUF_PART.sub(r"-of-\2", part) == whole)


def _list_folder(folder: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A folder's files, and the linked folders in it that were not followed."""
    found: list[str] = []
    unfollowed: list[str] = []
    # A link met behind another link is not followed, so no chain of them can multiply the files.
    tops = [folder]
    for top in tops:
        for parent, children, files in os.walk(top):
            children[:] = [child for child in children if not child.startswith(".")]
            found += [Path(parent, file).relative_to(folder).as_posix() for file in files]
            for link in filter(Path.is_symlink, (Path(parent, child) for child in children)):
                loops = link.parent.resolve().is_relative_to(link.resolve())
                if top is folder and not loops and link.resolve().is_relative_to(folder.resolve()):
                    tops.append(link)
                else:
                    unfollowed.append(link.relative_to(folder).as_posix())
    return tuple(sorted(found)), tuple(sorted(unfollowed))


def _stays_inside(path: Path, folder: Path) -> bool:
    target = Path(os.path.realpath(path))
    return target.is_relative_to(folder.resolve()) or is_cached_blob(target, folder)
