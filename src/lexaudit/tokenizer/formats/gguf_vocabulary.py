"""The tokenizer inside a GGUF file's metadata."""

from typing import Any

from lexaudit.tokenizer.formats.sentencepiece_model import PIECE_KINDS, character_map_step
from lexaudit.tokenizer.limits import MalformedError
from lexaudit.tokenizer.view import AddedToken, Algorithm, Vocabulary

PREFIX = "tokenizer.ggml."
_ALGORITHMS: dict[str, Algorithm] = {"bert": "wordpiece", "t5": "unigram", "rwkv": "wordlevel"}
_MERGING = ("gpt2", "gemma4", "hybriddna", "whitespace")
_SCORING = ("llama", "replit", "t5", "plamo2", "plamo3")
_ROLES = {"unknown": "unk", "padding": "pad", "seperator": "sep", "separator": "sep"}


def read_gguf_vocabulary(file: str, metadata: dict[str, Any]) -> Vocabulary:
    fields = {key[len(PREFIX) :]: metadata[key] for key in metadata if key.startswith(PREFIX)}
    tokens = _pop_list(fields, "tokens", {str})
    scores = list(map(float, _pop_list(fields, "scores", {float, int}, len(tokens))))
    types = _pop_list(fields, "token_type", {int}, len(tokens))
    # A token may itself be a space, so the cut is sought from the second character on.
    merges = [
        (m[: m.index(" ", 1)], m[m.index(" ", 1) + 1 :]) for m in _pop_list(fields, "merges", {str})
    ]
    table = bytes(value & 255 for value in _pop_list(fields, "precompiled_charsmap", {int}))
    _require_parts(fields, bool(merges), bool(scores))
    algorithm = _ALGORITHMS.get(str(fields.get("model")), "bpe")
    kinds = {id: PIECE_KINDS[kind] for id, kind in enumerate(types) if kind in PIECE_KINDS}
    if algorithm == "wordpiece":
        tokens = [_as_wordpiece(token, id in kinds) for id, token in enumerate(tokens)]
    # llama.cpp cuts these kinds by their scores even where the file has merges too.
    is_scored = fields["model"] in _SCORING or not merges
    named = []
    for key in [key for key in fields if key.endswith("_token_id")]:
        id, role = fields.pop(key), key.removesuffix("_token_id")
        if type(id) is int and 0 <= id < len(tokens):
            named.append(AddedToken(tokens[id], id, True, file, f"{_ROLES.get(role, role)}_token"))
    return Vocabulary(
        file,
        "gguf",
        algorithm,
        tokens,
        list(range(len(tokens))),
        scores if is_scored and len(set(scores)) > 1 else None,
        merges or None,
        file if merges else None,
        kinds,
        tuple(named),
        {"normalizer": character_map_step(table), "model": fields},
    )


def _require_parts(fields: dict[str, Any], has_merges: bool, has_scores: bool) -> None:
    model = fields.get("model")
    if model not in (*_MERGING, *_SCORING, *_ALGORITHMS):
        raise MalformedError(f"{PREFIX}model is missing or names no known kind of tokenizer")
    # llama.cpp cuts Kimi K2's text by rank.
    if model in _MERGING and not has_merges and fields.get("pre") != "kimi-k2":
        raise MalformedError(f"it lacks {PREFIX}merges, which its tokenizer needs")
    if model in _SCORING and not (has_scores or has_merges):
        raise MalformedError(f"it lacks {PREFIX}scores, which its tokenizer needs")


def _pop_list(
    fields: dict[str, Any], key: str, kinds: set[type], length: int | None = None
) -> list[Any]:
    values = fields.pop(key, [])
    if not isinstance(values, list) or set(map(type, values)) - kinds:
        raise MalformedError(f"{PREFIX}{key} is not a list of the right type")
    if values and length is not None and len(values) != length:
        raise MalformedError(f"{PREFIX}{key} does not have an entry for each token")
    return values


def _as_wordpiece(token: str, marked: bool) -> str:
    """A token as WordPiece spells it, marking a continuation where GGUF marks a word's start."""
    if token.startswith("▁"):
        return token[1:]
    return token if marked or (token[:1] == "[" and token[-1:] == "]") else "##" + token
