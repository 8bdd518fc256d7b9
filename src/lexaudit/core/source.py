"""A model's files, whether the user named a hub id, a folder or one file."""

import io
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from lexaudit.core.errors import IncompleteError, InputError, first_line
from lexaudit.core.output import cache_folder, write_whole
from lexaudit.core.remote_file import RemoteFile


@dataclass(frozen=True)
class Source:
    name: str
    """What the user typed."""
    folder: Path
    """Where the files lie. A hub model's files appear here as they are fetched."""
    files: tuple[str, ...]
    """Every file's path relative to `folder`, with forward slashes."""
    repo: str | None = None
    revision: str | None = None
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
            raise IncompleteError(
                f"{file} of {repo} could not be downloaded ({first_line(error)}); "
                "check the connection and run the command again."
            ) from error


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
        files = ("merges.txt", path.name) if paired else (path.name,)
        return Source(name, path.parent, files, chosen_file=path.name)
    return _open_hub(name)


def _list_folder(folder: Path) -> tuple[str, ...]:
    found: list[str] = []
    for parent, children, files in os.walk(folder):
        children[:] = [child for child in children if not child.startswith(".")]
        found += [Path(parent, file).relative_to(folder).as_posix() for file in files]
    return tuple(sorted(found))


def _stays_inside(path: Path, folder: Path) -> bool:
    target, folder = Path(os.path.realpath(path)), folder.resolve()
    if target.is_relative_to(folder):
        return True
    # The hub cache links snapshots/<commit>/<file> to blobs/<hash> of the same repository.
    return any(
        parent.name == "snapshots"
        and parent.parent.name.startswith("models--")
        and target.parent == parent.parent / "blobs"
        for parent in folder.parents
    )


def _open_hub(name: str) -> Source:
    from huggingface_hub import constants, errors, model_info
    from huggingface_hub.file_download import repo_folder_name
    from huggingface_hub.utils import validate_repo_id

    repo, _, revision = name.partition("@")
    missing = InputError(
        f"There is no model '{name}': it is not a file or folder, and the Hugging Face hub does "
        "not offer it to you; check the spelling, or log in with `hf auth login` if it is private."
    )
    try:
        validate_repo_id(repo)
    except errors.HFValidationError:
        raise InputError(
            f"There is no model '{name}': it is not a file, a folder or a hub id; check the path."
        ) from None
    cache = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=repo, repo_type="model"))
    try:
        info = model_info(repo, revision=revision or None, timeout=20)
    except Exception as error:
        if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (
            401,
            403,
            404,
        ):
            raise missing from None
        return _open_cached(name, repo, revision or "main", cache, error)
    files = tuple(sorted(sibling.rfilename for sibling in info.siblings or ()))
    with suppress(OSError, IncompleteError):
        listing = _listing_path(cache, str(info.sha))
        if not listing.exists():
            write_whole(listing, json.dumps(files))
    return Source(name, cache / "snapshots" / str(info.sha), files, repo, info.sha)


def _listing_path(cache: Path, commit: str) -> Path:
    """Where a commit's list of files is kept, so that offline a missing file is still missed."""
    return cache_folder("listings") / f"{cache.name}--{commit}.json"


def _open_cached(name: str, repo: str, revision: str, cache: Path, error: Exception) -> Source:
    """With the hub out of reach, use the snapshot that an earlier download left."""
    ref = cache / "refs" / revision
    snapshots = [cache / "snapshots" / (ref.read_text().strip() if ref.is_file() else revision)]
    if revision == "main":
        # Files fetched by commit leave no `main` ref behind.
        snapshots += sorted(cache.glob("snapshots/*"), key=lambda path: -path.stat().st_mtime)
    for snapshot in snapshots:
        if not snapshot.is_dir():
            continue
        with suppress(OSError, ValueError):
            files = tuple(json.loads(_listing_path(cache, snapshot.name).read_bytes()))
            return Source(name, snapshot, files, repo, snapshot.name)
        return Source(
            name, snapshot, _list_folder(snapshot), repo, snapshot.name, fully_listed=False
        )
    raise IncompleteError(
        f"'{name}' is not a local file or folder, is not in the Hugging Face cache, and the hub "
        f"cannot be reached ({first_line(error)}); check the name and the connection."
    ) from error
