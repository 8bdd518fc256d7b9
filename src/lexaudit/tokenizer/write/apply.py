"""Apply one edit to every tokenizer file in a folder, so that all loaders agree on the result."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lexaudit.core.source import Source, open_source
from lexaudit.tokenizer.layout import CONFIG, tokenizer_folders
from lexaudit.tokenizer.read import NoTokenizerError, read_tokenizer
from lexaudit.tokenizer.view import TokenizerView, Vocabulary
from lexaudit.tokenizer.write.edit import VocabularyEdit
from lexaudit.tokenizer.write.formats import (
    UnwritableError,
    json_like,
    renumber_named_tokens,
    rewritten,
)


class Copy(NamedTuple):
    """One file's copy of a model's vocabulary."""

    place: Source
    vocabulary: Vocabulary
    offset: int | None
    """What the loader adds to this file's ids (1 for XLM-R's SentencePiece model), or None for a
    file that only cuts text into pieces and leaves their ids to another (Marian's)."""


def apply_edit(folder: Path, edit: VocabularyEdit) -> list[str]:
    """Edit a folder that `copy_model` made, and give the files that changed.

    Folders inside it that hold the same vocabulary, such as `onnx`, are edited too. If one file
    cannot take the edit, UnwritableError is raised and none is changed.
    """
    source = open_source(folder)
    contents: dict[Path, bytes] = {}
    naming: set[Path] = set()
    for place, vocabulary, offset in copies_of(source, read_tokenizer(source)):
        if offset is None:
            _require_same_strings(vocabulary, edit)
            continue
        own = edit.model_copy(update={"ids": {p: id - offset for p, id in edit.ids.items()}})
        for file, content in rewritten(place.folder, vocabulary, own).items():
            contents[place.folder / file] = content
        files = {CONFIG, "added_tokens.json"} & set(place.files)
        if vocabulary.format == "tokenizer.json":
            files.add(vocabulary.file)
        naming |= {place.folder / file for file in files}
    for path in naming:
        old = contents.get(path) or path.read_bytes()
        document = json.loads(old)
        renumber_named_tokens(path.name, document, edit.ids)
        if document != json.loads(old):
            contents[path] = json_like(document, old)
    changed = {path: content for path, content in contents.items() if content != path.read_bytes()}
    for path, content in changed.items():
        # Unlinking first leaves alone whatever else a link or a hard link leads to.
        path.unlink()
        path.write_bytes(content)
    return sorted(path.relative_to(source.folder).as_posix() for path in changed)


def copies_of(source: Source, view: TokenizerView) -> Iterator[Copy]:
    """Each file of a model that holds its main vocabulary, and not some other one."""
    places = [(source, view)]
    for place in tokenizer_folders(source):
        if place is not source:
            with suppress(NoTokenizerError):
                places.append((place, read_tokenizer(place)))
    main = view.main.id_of
    for place, found in places:
        for vocabulary in found.vocabularies:
            own = vocabulary.id_of
            offsets = Counter(main[piece] - id for piece, id in own.items() if piece in main)
            offset, agreeing = (offsets.most_common(1) or [(0, 0)])[0]
            if 2 * agreeing > len(own):
                yield Copy(place, vocabulary, offset)
            elif vocabulary.format == "sentencepiece" and 2 * offsets.total() > len(own):
                yield Copy(place, vocabulary, None)


def _require_same_strings(vocabulary: Vocabulary, edit: VocabularyEdit) -> None:
    if vocabulary.id_of.keys() & {*edit.removed, *edit.scores}:
        raise UnwritableError(
            f"{vocabulary.file} cuts the text while another file gives the ids, so its pieces can "
            "exchange ids but cannot be added, removed or rescored; choose whole tokens."
        )
