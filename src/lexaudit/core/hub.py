"""The Hugging Face hub and its local cache: which commit a name means, and where its files lie."""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lexaudit.core.errors import IncompleteError, InputError, first_line
from lexaudit.core.output import cache_folder, write_whole

_BUSY = (429, 500, 502, 503, 504)
_WAITS = (1, 2, 4)
"""Seconds before each further try, while the hub is busy."""
_COMMIT = re.compile(r"[0-9a-f]{40}")
_SHARED_BLOB = re.compile(r"([0-9a-f]{2})/\1[0-9a-f]{62}")


@dataclass(frozen=True)
class HubCommit:
    """One commit of a hub model."""

    repo: str
    commit: str
    files: tuple[str, ...] | None
    """None when the hub is out of reach and no list of them was kept."""
    unconfirmed: str | None = None
    """Why the hub gave no answer, if the name may mean a later commit by now."""

    @property
    def folder(self) -> Path:
        return _repo_cache(self.repo) / "snapshots" / self.commit


def find_commit(name: str) -> HubCommit:
    """The commit that `repo` or `repo@revision` means, by the cache if the hub is out of reach."""
    from huggingface_hub import constants, errors
    from huggingface_hub.utils import validate_repo_id

    repo, _, revision = name.partition("@")
    try:
        validate_repo_id(repo)
    except errors.HFValidationError:
        raise InputError(
            f"There is no model '{name}': it is not a file, a folder or a hub id; check the path."
        ) from None
    try:
        info = _ask(repo, revision)
    except errors.GatedRepoError:
        raise InputError(_how_to_get_access(repo)) from None
    except errors.RevisionNotFoundError:
        raise InputError(
            f"{repo} has no branch, tag or commit '{revision}'; check the part after the @."
        ) from None
    except Exception as error:
        if _status(error) in (401, 403, 404):
            raise InputError(
                f"There is no model '{name}': it is not a file or folder, and the Hugging Face "
                "hub does not offer it to you; check the spelling, or log in with "
                "`hf auth login` if it is private."
            ) from None
        cached = _cached_commit(repo, revision or "main", error)
        if constants.HF_HUB_OFFLINE or revision == cached.commit:
            return cached
        # Verifying a local model should not wait for the import of a terminal library.
        from lexaudit.core.progress import say

        say(
            f"The hub cannot be reached. The cache has {name} at {cached.commit}, which may be old."
        )
        return replace(cached, unconfirmed=first_line(error))
    commit = str(info.sha)
    files = tuple(sorted(sibling.rfilename for sibling in info.siblings or ()))
    # The hub cache's own ref is left alone: moved to a commit that is only partly downloaded, it
    # would break the user's other offline programs.
    with suppress(OSError, IncompleteError):
        write_whole(_note(repo, revision or "main", "ref"), commit)
    with suppress(OSError, IncompleteError):
        if not _note(repo, commit, "json").exists():
            write_whole(_note(repo, commit, "json"), json.dumps(files))
    return HubCommit(repo, commit, files)


def _ask(repo: str, revision: str) -> Any:
    from huggingface_hub import model_info

    ask = partial(model_info, repo, revision=revision or None, timeout=20)
    for wait in _WAITS:
        try:
            return ask()
        except Exception as error:
            if _status(error) not in _BUSY:
                raise
        time.sleep(wait)
    return ask()


def hub_digest(repo: str, commit: str, file: str) -> str | None:
    """The SHA-256 that the hub records for a large file. None for one that Git holds itself."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    note = _note(repo, sha256(f"{commit}/{file}".encode()).hexdigest(), "sha256")
    with suppress(OSError):
        return note.read_text()
    try:
        tag = get_hf_file_metadata(hf_hub_url(repo, file, revision=commit)).etag or ""
    except Exception as error:
        raise download_failure(repo, file, error) from error
    if not re.fullmatch("[0-9a-f]{64}", tag):
        return None
    with suppress(IncompleteError):
        write_whole(note, tag)
    return tag


def download_failure(repo: str, file: str, error: Exception) -> IncompleteError:
    """The error to raise when the hub does not hand over a file that it lists."""
    # The client reports a token that may not read gated models as a failure to connect.
    if {_status(error), _status(error.__cause__)} & {401, 403}:
        return IncompleteError(_how_to_get_access(repo))
    return IncompleteError(
        f"{file} of {repo} could not be downloaded ({first_line(error)}); "
        "check the connection and run the command again."
    )


def is_cached_blob(target: Path, folder: Path) -> bool:
    """Whether `target`, a real path, is where the hub cache keeps a file of the model in `folder`.

    A snapshot's file links to `blobs/<hash>` of its repository. A large one links on from there to
    `blobs/<ha>/<hash>` beside the repositories, a store that they all share.
    """
    # The cache, or one repository of it, may have been moved and a link left in its place.
    spellings = (Path(os.path.normpath(folder.absolute())), folder.resolve())
    for repo in {parent for path in spellings for parent in (path, *path.parents)}:
        if not repo.name.startswith("models--"):
            continue
        if target.parent == repo.resolve() / "blobs":
            return True
        if _SHARED_BLOB.fullmatch("/".join(target.parts[-2:])):
            store = repo.resolve().parent / "blobs"
            marked = (store / ".huggingface-shared-blobs").is_file()
            if target.parents[1] == (store.resolve() if marked else store):
                return True
    return False


def _cached_commit(repo: str, revision: str, error: Exception) -> HubCommit:
    """What the revision meant when the hub was last asked, by lexaudit or by another client."""
    cache = _repo_cache(repo)
    seen: list[tuple[float, str]] = []
    for ref in (cache / "refs" / revision, _note(repo, revision, "ref")):
        with suppress(OSError, ValueError):
            seen.append((ref.stat().st_mtime, ref.read_text().strip()))
    commit = max(seen)[1] if seen and not _COMMIT.fullmatch(revision) else revision
    held = sorted(snapshot.name for snapshot in cache.glob("snapshots/*/"))
    if commit in held:
        return HubCommit(repo, commit, _cached_listing(repo, commit))
    cause = f"the hub cannot be reached ({first_line(error)})"
    if not held:
        raise IncompleteError(
            f"'{repo}' is not a local file or folder, is not in the Hugging Face cache, and "
            f"{cause}; check the name and the connection."
        ) from error
    raise IncompleteError(
        f"No commit of {repo} in the Hugging Face cache is known to be '{revision}', and {cause}; "
        f"run the command once online, or name a cached commit, such as {repo}@{held[0]}."
    ) from error


def _cached_listing(repo: str, commit: str) -> tuple[str, ...] | None:
    import huggingface_hub

    with suppress(OSError, ValueError):
        return tuple(json.loads(_note(repo, commit, "json").read_bytes()))
    # `hf download` keeps a list too, though not in the client's first releases.
    with suppress(Exception):
        tree = huggingface_hub.get_cached_repo_tree(repo, revision=commit)
        return tuple(sorted(file.path for file in tree))
    return None


def _note(repo: str, revision: str, suffix: str) -> Path:
    """Where what the hub said is kept for use offline: a revision's commit, a file's digest."""
    name = f"{_repo_cache(repo).name}--{quote(revision, safe='')}.{suffix}"
    return cache_folder("listings") / name


def _repo_cache(repo: str) -> Path:
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    return Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=repo, repo_type="model"))


def _status(error: BaseException | None) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _how_to_get_access(repo: str) -> str:
    return (
        f"The hub gives the files of {repo} only to those who were granted access; ask for it at "
        f"https://huggingface.co/{repo}, then log in with `hf auth login` or set HF_TOKEN to a "
        "token that may read gated models."
    )
