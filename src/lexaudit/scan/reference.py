"""The trusted copy that the user names: a model, a tokenizer file or a lock."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source, open_source
from lexaudit.scan.baseline import Baseline, baseline_of
from lexaudit.scan.lock_file import is_lock, read_lock
from lexaudit.scan.places import places_of, read_subject
from lexaudit.scan.rows.check import embeddings_of, words_of
from lexaudit.scan.rows.trusted import Trusted
from lexaudit.tokenizer.read import NoTokenizerError


@dataclass(frozen=True)
class Reference:
    name: str
    baselines: dict[str, Baseline]
    sources: dict[str, Source] = field(default_factory=dict)
    """Empty for a lock."""
    _tables: dict[str, Trusted | None] = field(default_factory=dict)

    def place_for(self, place: str) -> str:
        """The same folder of the reference, or else its first."""
        return place if place in self.baselines else next(iter(self.baselines))

    def baseline(self, place: str) -> Baseline:
        return self.baselines[self.place_for(place)]

    def table(self, place: str) -> Trusted | None:
        """The reference's embeddings, if it has any that can be read."""
        place = self.place_for(place)
        if place in self.sources and place not in self._tables:
            self._tables[place] = None
            # The pinned tables stand in, and the report says which were used.
            with suppress(IncompleteError):
                words = words_of(self.baselines[place].main, embeddings_of(self.sources[place])[0])
                self._tables[place] = Trusted(words.texts, words.rows.astype(np.float16))
        return self._tables.get(place)


def open_reference(name: str) -> Reference:
    source = open_source(name)
    return (
        Reference(name, read_lock(source).tokenizers) if is_lock(source) else reference_of(source)
    )


def reference_of(source: Source) -> Reference:
    source.require_full_listing()
    sources, baselines, missing = places_of(source), {}, None
    for place, found in sources.items():
        try:
            baselines[place] = baseline_of(read_subject(found, weights=False))
        except NoTokenizerError as error:
            missing = error
        except ValueError as error:
            raise IncompleteError(f"{found.name} cannot be read: {error}.") from error
    if missing and not baselines:
        raise missing
    return Reference(source.name, baselines, sources)
