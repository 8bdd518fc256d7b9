"""The bytes of each tokenizer file after an edit. All else in a file is kept."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lexaudit.core.errors import InputError
from lexaudit.tokenizer.view import Vocabulary
from lexaudit.tokenizer.write.edit import Pieces, VocabularyEdit, filler

_NORMAL_PIECE = 1


class UnwritableError(InputError):
    """A file's format has no way to say what the edit asks."""


def rewritten(folder: Path, vocabulary: Vocabulary, edit: VocabularyEdit) -> dict[str, bytes]:
    """The new content of the files that hold this vocabulary, leaving out those that stay."""
    before = Pieces.of(vocabulary)
    after = before.edited(edit)
    if vocabulary.merges is None:
        after.merges = []
    # A string listed twice has a place that `Pieces` cannot see, and that the edit may clear.
    repeats = len(before.ids) < len(vocabulary.tokens)
    if after == before and not repeats:
        return {}
    file = vocabulary.file
    if vocabulary.format in ("gguf", "tiktoken", "tekken"):
        raise UnwritableError(
            f"lexaudit cannot write {file}, a {vocabulary.format} file; edit a copy of the model "
            "that does not hold it, and convert that again."
        )
    old = (folder / file).read_bytes()
    if vocabulary.format == "vocab.txt":
        return {file: _lines(file, _in_order(vocabulary, after), old)}
    if vocabulary.format == "sentencepiece":
        return {file: _sentencepiece(old, vocabulary, after)}
    document, entries = json.loads(old), _entries(vocabulary, after)
    if vocabulary.format == "vocab.json":
        files = {file: json_like(entries, old)} if after.ids != before.ids or repeats else {}
        if vocabulary.merges_file and after.merges != before.merges:
            name = vocabulary.merges_file
            lines = ["#version: 0.2", *map(" ".join, after.merges)]
            files[name] = _lines(name, lines, (folder / name).read_bytes())
        return files
    model = document if vocabulary.format == "inline" else document["model"]
    model["vocab"] = entries
    if vocabulary.merges is not None:
        joined = any(isinstance(merge, str) for merge in model.get("merges", [])[:1])
        model["merges"] = [" ".join(merge) if joined else merge for merge in after.merges]
    return {file: json_like(document, old)}


def renumber_named_tokens(file: str, document: dict[str, Any], ids: Mapping[str, int]) -> None:
    """Bring the ids that a file repeats for added and special tokens in line with `ids`."""
    if file == "added_tokens.json":
        document.update({token: ids[token] for token in document if token in ids})
        return
    for entry in document.get("added_tokens") or ():
        entry["id"] = ids.get(entry["content"], entry["id"])
    if decoder := document.get("added_tokens_decoder"):
        document["added_tokens_decoder"] = {
            str(ids.get(entry["content"], id)): entry for id, entry in decoder.items()
        }
    if isinstance(padding := document.get("padding"), dict):
        padding["pad_id"] = ids.get(padding["pad_token"], padding["pad_id"])
    first = document.get("post_processor") or {}
    for step in first.get("processors") or [first]:
        for entry in step.get("special_tokens", {}).values():
            entry["ids"] = list(map(ids.get, entry["tokens"], entry["ids"]))
        for role in step.keys() & {"cls", "sep"}:
            step[role][1] = ids.get(*step[role])


def json_like(document: Any, old: bytes) -> bytes:
    """JSON that is indented if the old file was, so that a line diff shows just the edit."""
    indent = 2 if b"\n" in old[:4] else None
    separators = None if indent else (",", ":")
    text = json.dumps(document, ensure_ascii=False, indent=indent, separators=separators)
    return text.encode(errors="backslashreplace") + (b"\n" if old.endswith(b"\n") else b"")


def _entries(vocabulary: Vocabulary, after: Pieces) -> Any:
    if vocabulary.scores is None:
        return dict(sorted(after.ids.items(), key=lambda entry: entry[1]))
    lowest = min(vocabulary.scores)
    return [[piece, after.scores.get(piece, lowest)] for piece in _in_order(vocabulary, after)]


def _in_order(vocabulary: Vocabulary, after: Pieces) -> list[str]:
    """The pieces of a format in which the id is the position."""
    holder: dict[int, str] = {}
    for piece, id in after.ids.items():
        if holder.setdefault(id, piece) != piece:
            raise UnwritableError(
                f"{vocabulary.file} cannot give the id {id} to both '{holder[id]}' and '{piece}', "
                "as an id there is a position; give each piece an id of its own."
            )
    if min(holder) < 0 or max(holder) >= len(vocabulary.tokens) + len(holder):
        raise UnwritableError(
            f"An id of the edit lies outside what {vocabulary.file} can hold; number the pieces "
            "without a gap."
        )
    # An earlier copy of a string stays for as long as the later one overrides it.
    for id, piece in enumerate(vocabulary.tokens):
        if id < after.ids.get(piece, -1):
            holder.setdefault(id, piece)
    return [holder.get(id, filler(id)) for id in range(max(holder) + 1)]


def _lines(file: str, lines: list[str], old: bytes) -> bytes:
    if any("\n" in line for line in lines):
        raise UnwritableError(f"{file} cannot hold a piece with a line break; leave that one out.")
    newline = "\r\n" if b"\r\n" in old[:200] else "\n"
    return (newline.join(lines) + (newline if old.endswith(b"\n") else "")).encode()


def _sentencepiece(old: bytes, vocabulary: Vocabulary, after: Pieces) -> bytes:
    from sentencepiece import sentencepiece_model_pb2

    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined,unused-ignore]
    model.ParseFromString(old)
    kinds = {entry.piece: entry.type for entry in model.pieces}
    pieces = _in_order(vocabulary, after)
    del model.pieces[len(pieces) :]
    for id, piece in enumerate(pieces):
        entry = model.pieces[id] if id < len(model.pieces) else model.pieces.add()
        entry.piece, entry.score = piece, after.scores.get(piece, entry.score)
        if entry.type != kinds.get(piece, _NORMAL_PIECE):
            entry.type = kinds.get(piece, _NORMAL_PIECE)
    return bytes(model.SerializeToString())
