"""Mistral's Tekken file: tiktoken's ranks in JSON, numbered after a block of special tokens."""

from base64 import b64decode
from typing import Any

from lexaudit.tokenizer.limits import MAX_TOKENS, MalformedError
from lexaudit.tokenizer.spelling import spell_bytes
from lexaudit.tokenizer.view import Vocabulary

# What mistral_common assumes in a file that lists none. Its releases differ on the later ones.
_FIRST_SPECIAL = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"),
    *("[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]"),
)


def is_tekken(file: str) -> bool:
    """By its name, as the loaders tell."""
    return "tekken" in file and file.endswith(".json")


def read_tekken(file: str, document: dict[str, Any]) -> Vocabulary:
    """Only the ranks that the loader keeps. A file that mistral_common refuses is refused."""
    try:
        config = document["config"]
        reserved, size = config["default_num_special_tokens"], config["default_vocab_size"]
        if not 0 <= reserved < size <= min(MAX_TOKENS, len(document["vocab"]) + reserved):
            raise MalformedError("its sizes do not fit its vocabulary")
        special = _special_tokens(document.get("special_tokens"), reserved)
        pieces = _pieces(document["vocab"][: size - reserved])
        pattern = {"Regex": config["pattern"] + ""}
    except (KeyError, TypeError, AttributeError) as error:
        raise MalformedError(f"a Tekken field is missing or of another type ({error})") from None
    # tiktoken keeps what its pattern matches, and drops the rest.
    cut = {"type": "Split", "pattern": pattern, "behavior": "Removed", "invert": True}
    return Vocabulary(
        file,
        "tekken",
        "bpe",
        special + pieces,
        list(range(size)),
        kinds=dict.fromkeys(range(reserved), "control"),
        pipeline={"pre_tokenizer": cut, "model": {"pattern": config["pattern"]}},
    )


def _special_tokens(listed: Any, count: int) -> list[str]:
    named = dict(enumerate(_FIRST_SPECIAL))
    if listed is not None:
        named = {entry["rank"]: entry["token_str"] + "" for entry in listed}
        if named.keys() != set(range(len(listed))) or len(set(named.values())) < len(named):
            raise MalformedError("its special tokens repeat a name or a rank")
    if len(named) > count:
        raise MalformedError("it has more special tokens than room for them")
    return [named.get(id, f"<SPECIAL_{id}>") for id in range(count)]


def _pieces(entries: list[dict[str, Any]]) -> list[str]:
    # `token_str` is only for people: the loader reads the bytes.
    pieces = [b64decode(entry["token_bytes"]) for entry in entries]
    if [entry["rank"] for entry in entries] != list(range(len(entries))):
        raise MalformedError("its ranks are out of order")
    if len(set(pieces)) < len(pieces) or pieces[:256] != [bytes([byte]) for byte in range(256)]:
        raise MalformedError("it repeats a token, or does not start with the 256 bytes")
    return list(map(spell_bytes, pieces))
