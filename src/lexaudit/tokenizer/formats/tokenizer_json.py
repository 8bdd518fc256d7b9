"""tokenizer.json, and the vocabularies that other JSON files hold."""

from typing import Any

from lexaudit.tokenizer.formats.strict_json import pairs_of
from lexaudit.tokenizer.limits import MalformedError
from lexaudit.tokenizer.view import AddedToken, Algorithm, Format, Vocabulary

STEPS = ("normalizer", "pre_tokenizer", "post_processor", "decoder", "truncation", "padding")
_FLAGS = ("single_word", "lstrip", "rstrip", "normalized")
_ALGORITHMS: dict[str, Algorithm] = {
    "WordPiece": "wordpiece",
    "BPE": "bpe",
    "Unigram": "unigram",
    "WordLevel": "wordlevel",
}


def read_tokenizer_json(file: str, document: dict[str, Any]) -> Vocabulary:
    model = document.get("model")
    if not isinstance(model, dict):
        raise MalformedError("it has no `model`")
    steps = {step: document.get(step) for step in STEPS}
    if not all(step is None or isinstance(step, dict) for step in steps.values()):
        raise MalformedError("one of its steps is not an object")
    options = {key: model[key] for key in model if key not in ("type", "vocab", "merges")}
    algorithm = _algorithm(model)
    tokens, ids, scores = read_entries(model.get("vocab"))
    if (scores is None) == (algorithm == "unigram"):
        raise MalformedError("its vocabulary does not suit its model type")
    added = document.get("added_tokens") or []
    if not isinstance(added, list):
        raise MalformedError("`added_tokens` is not a list")
    return Vocabulary(
        file,
        "tokenizer.json",
        algorithm,
        tokens,
        ids,
        scores,
        merges=read_merges(model.get("merges", [])) if algorithm == "bpe" else None,
        merges_file=file if algorithm == "bpe" else None,
        added=tuple(read_added_token(entry, file) for entry in added),
        pipeline=steps | {"model": options},
    )


def read_bare_vocabulary(
    file: str,
    format: Format,
    vocab: Any,
    merges: list[tuple[str, str]] | None = None,
    merges_file: str | None = None,
) -> Vocabulary:
    """vocab.json, or a vocabulary written into the config."""
    tokens, ids, scores = read_entries(vocab)
    algorithm: Algorithm = "unigram" if scores else "wordlevel" if merges is None else "bpe"
    return Vocabulary(file, format, algorithm, tokens, ids, scores, merges, merges_file)


def read_entries(vocab: Any) -> tuple[list[str], list[int], list[float] | None]:
    if isinstance(vocab, dict):
        pairs = pairs_of(vocab)
        ids = [pair[1] for pair in pairs]
        if set(map(type, ids)) - {int} or not all(0 <= id < 2**32 for id in ids):
            raise MalformedError("an id in its vocabulary is not a whole number from 0 to 2^32")
        return [pair[0] for pair in pairs], ids, None
    if isinstance(vocab, list) and all(type(entry) is list and len(entry) == 2 for entry in vocab):
        tokens, scores = [entry[0] for entry in vocab], [entry[1] for entry in vocab]
        if set(map(type, tokens)) <= {str} and set(map(type, scores)) <= {int, float}:
            return tokens, list(range(len(tokens))), list(map(float, scores))
    raise MalformedError("its vocabulary is neither a map to ids nor a list of scored pieces")


def read_merges(merges: Any) -> list[tuple[str, str]]:
    if isinstance(merges, list) and set(map(type, merges)) <= {str, list}:
        pairs: list[Any] = [tuple(m.split(" ") if type(m) is str else m) for m in merges]
        if all(len(pair) == 2 and type(pair[0]) is type(pair[1]) is str for pair in pairs):
            return pairs
    raise MalformedError("one of its merges is not a pair of tokens")


def read_added_token(
    entry: Any, file: str, id: Any = None, role: str | None = None, special: bool = False
) -> AddedToken:
    fields = entry if isinstance(entry, dict) else {"content": entry}
    id = fields.get("id") if id is None else id
    valid_id = id is None or (type(id) is int and 0 <= id < 2**32)
    if not (isinstance(fields.get("content"), str) and valid_id):
        raise MalformedError("an added or special token lacks its text or a valid id")
    flags = tuple(flag for flag in _FLAGS if fields.get(flag))
    special = special or bool(fields.get("special"))
    return AddedToken(fields["content"], id, special, file, role, flags)


def _algorithm(model: dict[str, Any]) -> Algorithm:
    if "type" in model:
        if str(model["type"]) not in _ALGORITHMS:
            raise MalformedError("its model type is none of WordPiece, BPE, Unigram and WordLevel")
        return _ALGORITHMS[model["type"]]
    # Early files name no type.
    if "merges" in model:
        return "bpe"
    if isinstance(model.get("vocab"), list):
        return "unigram"
    return "wordpiece" if "continuing_subword_prefix" in model else "wordlevel"
