"""The trusted copy that the user names: a model, a tokenizer file or a lock."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source, open_source
from lexaudit.scan.embeddings.check import embeddings_of, words_of
from lexaudit.scan.embeddings.trusted import Trusted
from lexaudit.scan.locks.file import is_lock, read_lock
from lexaudit.scan.locks.snapshot import Snapshot, snapshot_of
from lexaudit.scan.places import places_of, read_subject
from lexaudit.tokenizer.read import NoTokenizerError


@dataclass(frozen=True)
class Reference:
    name: str
    snapshots: dict[str, Snapshot]
    sources: dict[str, Source] = field(default_factory=dict)
    """Empty for a lock."""
    _tables: dict[str, Trusted | None] = field(default_factory=dict)

    def place_for(self, place: str) -> str:
        """The same folder of the reference, or else its first."""
        return place if place in self.snapshots else next(iter(self.snapshots))

    def snapshot(self, place: str) -> Snapshot:
        return self.snapshots[self.place_for(place)]

    def table(self, place: str) -> Trusted | None:
        """The reference's embeddings, if it has any that can be read."""
        place = self.place_for(place)
        if place in self.sources and place not in self._tables:
            self._tables[place] = None
            # The pinned tables stand in, and the report says which were used.
            with suppress(IncompleteError):
                words = words_of(self.snapshots[place].main, embeddings_of(self.sources[place])[0])
                self._tables[place] = Trusted(words.texts, words.rows.astype(np.float16))
        return self._tables.get(place)


def open_reference(name: str) -> Reference:
    source = open_source(name)
    return (
        Reference(name, read_lock(source).tokenizers) if is_lock(source) else reference_of(source)
    )


def reference_of(source: Source) -> Reference:
    source.require_full_listing()
    sources, snapshots, missing = places_of(source), {}, None
    for place, found in sources.items():
        try:
            snapshots[place] = snapshot_of(read_subject(found, weights=False))
        except NoTokenizerError as error:
            missing = error
        except ValueError as error:
            raise IncompleteError(f"{found.name} cannot be read: {error}.") from error
    if missing and not snapshots:
        raise missing
    return Reference(source.name, snapshots, sources)
