"""Undo exchanges that were recovered with no trusted copy."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from lexaudit.core.errors import IncompleteError
from lexaudit.core.findings import Finding
from lexaudit.core.source import Source
from lexaudit.scan.embeddings.check import check_rows, tables_of
from lexaudit.scan.embeddings.rules import EXCHANGED
from lexaudit.scan.embeddings.trusted import Trusted
from lexaudit.scan.findings.words import name_tokens
from lexaudit.scan.reading.examined import Examined
from lexaudit.scan.reading.places import read_subject
from lexaudit.scan.runner.embeddings_layer import check_places
from lexaudit.scan.runner.one_model import compare
from lexaudit.scan.runner.reference import Reference
from lexaudit.scan.structure import ids_out_of_order
from lexaudit.tokenizer.embeddings import find_embeddings
from lexaudit.tokenizer.view import Vocabulary
from lexaudit.tokenizer.write.apply import apply_edit
from lexaudit.tokenizer.write.edit import VocabularyEdit
from lexaudit.tokenizer.write.formats import UnwritableError


def undo_misnumbering(source: Source, examined: Examined, skip: Collection[str]) -> Iterator[str]:
    """Undo the exchanges that merge ranks or scores give away, where a second witness agrees.

    The order alone cannot tell exchanged ids from exchanged ranks, and moving ids that were right
    would plant an exchange.
    """
    main = examined.view.main
    cycles = [
        found
        for found in ids_out_of_order.check(examined)
        if found.as_read and found.file == main.file
    ]
    sure = [found for found in cycles if _ids_are_at_fault(examined, found)]
    if sure != cycles and "embeddings" not in skip:
        seen = [set(found.tokens) for found in _row_cycles(source, examined, None)]
        sure = [found for found in cycles if found in sure or set(found.tokens) in seen]
    if ids := _right_ids(main, sure):
        files = apply_edit(source.folder, VocabularyEdit(ids=ids))
        yield (
            f"{name_tokens(ids, main.spelling)} in {', '.join(files)}, from the order of the "
            "other tokens."
        )


def _ids_are_at_fault(examined: Examined, cycle: Finding) -> bool:
    """Whether another file has the right ids, or a token is now numbered before its own parts."""
    main = examined.view.main
    right = _right_ids(main, [cycle])
    for other, kin in examined.others:
        if kin.offset is not None and all(
            other.id_of.get(token) == id - kin.offset for token, id in right.items()
        ):
            return True
    merges = [merge for merge in main.merges or () if right.keys() & {*merge, "".join(merge)}]

    def is_trainable(ids: Mapping[str, int]) -> bool:
        return all(
            len(part) == 1 or ids.get(part, 0) < ids.get("".join(merge), 0)
            for merge in merges
            for part in merge
        )

    return not is_trainable(main.id_of) and is_trainable(main.id_of | right)


def _row_cycles(source: Source, examined: Examined, trusted: Trusted | None) -> list[Finding]:
    try:
        results = list(check_rows(tables_of(source, examined.view), trusted))
    except IncompleteError:
        # The scan of the copy reports it.
        return []
    return [found for found in results if isinstance(found, Finding) and found.rule == EXCHANGED.id]


def _parent_cycles(
    source: Source, examined: Examined, reference: Reference, place: str, known: list[Finding]
) -> list[Finding]:
    """The further exchanges that a reference model's own rows show, such as of markers."""
    told = {token for found in known for token in found.tokens}
    movable = examined.view.main.id_of.keys() - told
    try:
        cycles = check_places(examined.view, tables_of(source, examined.view), reference, place)
        return [found for found in cycles if movable.issuperset(found.tokens)]
    except IncompleteError:
        return []


def undo_row_exchanges(
    source: Source, reference: Reference | None, place: str, skip: Collection[str]
) -> Iterator[str]:
    examined = read_subject(source)
    main = examined.view.main
    found_all = _row_cycles(source, examined, reference.table(place) if reference else None)
    cycles = [found for found in found_all if found.confidence == "high"]
    if reference:
        cycles += _parent_cycles(source, examined, reference, place, cycles)
    # Once a snapshot or the merge ranks vouch for the tokenizer, the fault is in the weights.
    vouched = (
        reference
        or main.algorithm == "bpe"
        or main.format == "gguf"
        or ("lineage" not in skip and compare(examined, None, place))
    )
    if cycles and not vouched:
        ids = _right_ids(main, cycles)
        places = dict(zip(main.ids, main.scores or (), strict=False))
        scores = {token: places[id] for token, id in ids.items() if id in places}
        files = apply_edit(source.folder, VocabularyEdit(ids=ids, scores=scores))
        yield f"{name_tokens(ids, main.spelling)} in {', '.join(files)}, from what their rows mean."
        return
    for file in dict.fromkeys(found.file for found in cycles):
        tables = tables_of(source, examined.view)
        vocabulary = next(vocabulary for vocabulary, table in tables if table.file == file)
        ids = _right_ids(vocabulary, (found for found in cycles if found.file == file))
        _move_rows(source, file, {vocabulary.id_of[token]: id for token, id in ids.items()})
        yield f"the rows of {name_tokens(ids, main.spelling)} in {file}, from what they mean."


def _right_ids(vocabulary: Vocabulary, cycles: Iterable[Finding]) -> dict[str, int]:
    """The ids that undo a cycle, in whose finding each token holds the next one's id."""
    return {
        following: vocabulary.id_of[token]
        for found in cycles
        for token, following in zip(found.tokens, (*found.tokens[1:], found.tokens[0]), strict=True)
    }


def _move_rows(source: Source, file: str, origin: dict[int, int]) -> None:
    """Move embedding rows as bytes, so that nothing is rounded again."""
    tensors = [tensor for tensor in find_embeddings(source) if tensor.file == file]
    if not tensors:
        raise UnwritableError(
            f"The rows in {file} cannot be moved; convert the weights to safetensors first."
        )
    with source.path(file).open("r+b") as stream:
        tables = []
        for tensor in tensors:
            rows = {}
            for id, holder in origin.items():
                stream.seek(tensor.offset + holder * tensor.row_bytes)
                rows[id] = stream.read(tensor.row_bytes)
            tables.append(rows)
        for tensor, rows in zip(tensors, tables, strict=True):
            # A tied copy that differs from the first is left for the scan of the copy to judge.
            for id, row in rows.items() if rows == tables[0] else ():
                stream.seek(tensor.offset + id * tensor.row_bytes)
                stream.write(row)
