"""Mend a copy in place: from the surest source of truth to the least."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from lexaudit.core.errors import IncompleteError
from lexaudit.core.source import Source, open_source
from lexaudit.scan.reading.places import places_of, read_subject
from lexaudit.scan.repair.exchanges import undo_misnumbering, undo_row_exchanges
from lexaudit.scan.repair.settings import restore_labels, restore_settings
from lexaudit.scan.repair.vocabulary import restore_vocabulary, take_files
from lexaudit.scan.runner.one_model import compare
from lexaudit.scan.runner.reference import Reference
from lexaudit.tokenizer.read import NoTokenizerError
from lexaudit.tokenizer.write.formats import UnwritableError


def mend(
    folder: Path, original: Source, reference: Reference | None, skip: Collection[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What was restored, and what could not be written."""
    restored: list[str] = []
    refused: list[str] = []

    def open_place(place: str) -> Source:
        # Each step sees the files as the last one left them.
        whole = replace(open_source(folder), name=original.name)
        if original.chosen_file in whole.files:
            whole = replace(whole, chosen_file=original.chosen_file)
        return places_of(whole)[place]

    for place in places_of(original):
        prefix = f"{place}: " if place else ""
        for step in _steps(place, reference, skip):
            try:
                restored += (prefix + done for done in step(open_place(place)))
            except UnwritableError as error:
                refused.append(prefix + str(error))
            except NoTokenizerError:
                if not place:
                    raise
            except ValueError as error:
                raise IncompleteError(f"{original.name} cannot be repaired: {error}.") from error
    return tuple(restored), tuple(dict.fromkeys(refused))


def _steps(
    place: str, reference: Reference | None, skip: Collection[str]
) -> Iterator[Callable[[Source], Iterator[str]]]:
    def compared(source: Source) -> Iterator[str]:
        examined = read_subject(source)
        known = reference or "lineage" not in skip
        contrast = compare(examined, reference, place) if known else None
        yield from restore_settings(source, examined, contrast)
        if contrast is None:
            yield from undo_misnumbering(source, read_subject(source), skip)
            return
        yield from restore_labels(source, contrast)
        yield from restore_vocabulary(source, replace(contrast, examined=read_subject(source)))

    if reference and (trusted := reference.sources.get(reference.place_for(place))):
        yield partial(take_files, trusted)
    yield compared
    if "embeddings" not in skip:
        yield partial(undo_row_exchanges, reference=reference, place=place, skip=skip)
