"""The trusted copy that the user names: a model, a tokenizer file or a lock."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from lexaudit.core.errors import IncompleteError, InputError
from lexaudit.core.severity import Severity
from lexaudit.core.source import Source, open_source
from lexaudit.scan.catalogue import FOR_VERIFY
from lexaudit.scan.embeddings.alignment import MOST_AXES
from lexaudit.scan.embeddings.check import Embeddings, embeddings_of, words_of
from lexaudit.scan.embeddings.trusted import Trusted
from lexaudit.scan.findings.rule import MOST_FINDINGS
from lexaudit.scan.locks.contents import Contents, contents_of
from lexaudit.scan.locks.digests import hashing
from lexaudit.scan.locks.file import LockFile, lock_file
from lexaudit.scan.locks.lock import Lock, read_lock
from lexaudit.scan.locks.snapshot import Snapshot, snapshot_of
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.garbage_collection import collector_paused
from lexaudit.scan.reading.loadable import require_loadable
from lexaudit.scan.reading.places import is_model, places_of, read_subject, weight_homes
from lexaudit.tokenizer.embeddings import NoEmbeddingsError
from lexaudit.tokenizer.layout import CONFIG
from lexaudit.tokenizer.read import NoTokenizerError
from lexaudit.tokenizer.weights import weight_sets


@dataclass(frozen=True)
class Reference:
    name: str
    snapshots: dict[str, Snapshot]
    sources: dict[str, Source] = field(default_factory=dict)
    """Empty for a lock."""
    model: Source | None = None
    """None for a lock."""
    locked: Contents | None = None
    """Set for a lock of the whole model."""
    lock_digest: str | None = None
    _tables: dict[str, Trusted | None] = field(default_factory=dict)

    @cached_property
    def contents(self) -> Contents | None:
        """None for a tokenizer file, and for a lock of the tokenizer only."""
        return contents_of(self.model, {}) if self.model and is_model(self.model) else self.locked

    def place_for(self, place: str) -> str:
        """The same folder of the reference, or else its first."""
        if not self.snapshots:
            raise IncompleteError(
                f"{self.name} holds no tokenizer to compare this one with; lock the model together "
                "with its tokenizer."
            )
        return place if place in self.snapshots else next(iter(self.snapshots))

    def snapshot(self, place: str) -> Snapshot:
        return self.snapshots[self.place_for(place)]

    def rows(self, place: str) -> Embeddings:
        """The reference's embedding table. Raises IncompleteError if it has none to be read."""
        found = self.sources.get(self.place_for(place))
        if found is None or self.model is None:
            raise NoEmbeddingsError("A lock holds no rows.")
        return embeddings_of(weight_homes(self.model, found)[0])[0]

    def table(self, place: str) -> Trusted | None:
        """The reference's embeddings, if it has any that can be read."""
        place = self.place_for(place) if self.snapshots else place
        if place in self.snapshots and place in self.sources and place not in self._tables:
            self._tables[place] = None
            # The pinned tables stand in, and the report says which were used.
            with suppress(IncompleteError):
                words = words_of(self.snapshots[place].main, self.rows(place))
                self._tables[place] = Trusted(
                    words.texts, words.rows.whitened(MOST_AXES).astype(np.float16)
                )
        return self._tables.get(place)


def open_reference(model: str | Source) -> Reference:
    source = open_source(model) if isinstance(model, str) else model
    file = lock_file(source)
    return locked_reference(file) if file else reference_of(source)


def locked_reference(file: LockFile) -> Reference:
    lock = read_lock(file)
    return Reference(file.name, lock.tokenizers, locked=lock.contents, lock_digest=file.digest)


def lock_of(source: Source, tokenizer_only: bool) -> Lock:
    if lock_file(source):
        raise InputError(f"{source.name} is a lock already; name the model.")
    contents = None
    if tokenizer_only or not is_model(source):
        snapshots = reference_of(source, to_lock=True).snapshots
        if not snapshots:
            raise InputError(f"{source.name} has no tokenizer; drop --tokenizer-only.")
    else:
        with hashing(source) as digests:
            snapshots = reference_of(source, to_lock=True).snapshots
            contents = contents_of(source, digests.by_file).read_in_full()
            contents = contents.model_copy(update={"piecewise": digests.piecewise()})
        digests.require_unchanged()
    return Lock(
        source=source.repo or source.name,
        revision=source.revision,
        tokenizer_only=contents is None,
        tokenizers=snapshots,
        contents=contents,
    )


@collector_paused()
def reference_of(source: Source, to_lock: bool = False) -> Reference:
    """A model as a reference. One that is `to_lock` must also load in its libraries."""
    source.require_full_listing()
    sources, snapshots, missing = places_of(source), {}, None
    for place, found in sources.items():
        try:
            examined = read_subject(found, weights=False)
            snapshots[place] = snapshot_of(examined)
            if to_lock:
                require_loadable(found, examined.view)
                snapshots[place] = snapshots[place].model_copy(
                    update={"approved_findings": _finding_ids(examined)}
                )
        except NoTokenizerError as error:
            missing = error
        except ValueError as error:
            raise IncompleteError(f"{found.name} cannot be read: {error}.") from error
    # Weights need no tokenizer beside them, as an adapter's show, unless its settings are there.
    if missing and not snapshots and (CONFIG in source.files or not weight_sets(source)):
        raise missing
    return Reference(source.name, snapshots, sources, source)


def _finding_ids(examined: Examined) -> list[str]:
    found = (one for rule in FOR_VERIFY for one in islice(rule.check(examined), MOST_FINDINGS))
    return sorted({one.id for one in found if one.fails_at(Severity.MEDIUM)})
