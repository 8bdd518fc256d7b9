"""The trusted copy that the user names: a model, a tokenizer file or a lock."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source, open_source
from lexaudit.scan.embeddings.check import Embeddings, embeddings_of, words_of
from lexaudit.scan.embeddings.trusted import Trusted
from lexaudit.scan.locks.contents import Contents, contents_of
from lexaudit.scan.locks.file import is_lock, read_lock
from lexaudit.scan.locks.snapshot import Snapshot, snapshot_of
from lexaudit.scan.reading.garbage_collection import collector_paused
from lexaudit.scan.reading.loadable import require_loadable
from lexaudit.scan.reading.places import is_model, places_of, read_subject, weight_homes
from lexaudit.tokenizer.embeddings import NoEmbeddingsError
from lexaudit.tokenizer.read import NoTokenizerError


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
    _tables: dict[str, Trusted | None] = field(default_factory=dict)

    @cached_property
    def contents(self) -> Contents | None:
        """None for a tokenizer file, and for a lock of the tokenizer only."""
        return contents_of(self.model) if self.model and is_model(self.model) else self.locked

    def place_for(self, place: str) -> str:
        """The same folder of the reference, or else its first."""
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
        place = self.place_for(place)
        if place in self.sources and place not in self._tables:
            self._tables[place] = None
            # The pinned tables stand in, and the report says which were used.
            with suppress(IncompleteError):
                words = words_of(self.snapshots[place].main, self.rows(place))
                self._tables[place] = Trusted(words.texts, words.rows.astype(np.float16))
        return self._tables.get(place)


def open_reference(model: str | Source) -> Reference:
    source = open_source(model) if isinstance(model, str) else model
    if not is_lock(source):
        return reference_of(source)
    lock = read_lock(source)
    return Reference(source.name, lock.tokenizers, locked=lock.contents)


@collector_paused()
def reference_of(source: Source, loadable: bool = False) -> Reference:
    """A model as a reference. With `loadable`, only one that its libraries would load."""
    source.require_full_listing()
    sources, snapshots, missing = places_of(source), {}, None
    for place, found in sources.items():
        try:
            examined = read_subject(found, weights=False)
            if loadable:
                require_loadable(found, examined.view)
            snapshots[place] = snapshot_of(examined)
        except NoTokenizerError as error:
            missing = error
        except ValueError as error:
            raise IncompleteError(f"{found.name} cannot be read: {error}.") from error
    if missing and not snapshots:
        raise missing
    return Reference(source.name, snapshots, sources, source)
