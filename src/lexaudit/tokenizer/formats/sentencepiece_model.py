"""SentencePiece's `.model` and `.spm` files."""

from base64 import b64encode
from typing import Any

from lexaudit.tokenizer.limits import MalformedError
from lexaudit.tokenizer.view import Algorithm, PieceKind, Vocabulary

# GGUF numbers its token types the same way.
PIECE_KINDS: dict[int, PieceKind] = {2: "unknown", 3: "control", 4: "user", 5: "unused", 6: "byte"}
_ALGORITHMS: dict[int, Algorithm] = {1: "unigram", 2: "bpe"}


def read_sentencepiece(file: str, data: bytes) -> Vocabulary:
    from google.protobuf.message import DecodeError
    from sentencepiece import sentencepiece_model_pb2

    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined,unused-ignore]
    try:
        model.ParseFromString(data)
    except DecodeError:
        raise MalformedError("it is cut short or is not a SentencePiece model") from None
    # The settings follow the pieces, so a file cut between two pieces lacks them.
    if not (model.HasField("trainer_spec") or model.HasField("normalizer_spec")):
        raise MalformedError("it is cut short or is not a SentencePiece model")
    pieces = list(model.pieces)
    tokens = [piece.piece for piece in pieces]
    if set(map(type, tokens)) - {str}:
        raise MalformedError("one of its pieces is not UTF-8")
    spec, trainer = model.normalizer_spec, model.trainer_spec
    return Vocabulary(
        file,
        "sentencepiece",
        _ALGORITHMS.get(trainer.model_type, "wordlevel"),
        tokens,
        list(range(len(tokens))),
        [piece.score for piece in pieces],
        kinds={id: PIECE_KINDS[piece.type] for id, piece in enumerate(pieces) if piece.type != 1},
        pipeline={
            "normalizer": character_map_step(spec.precompiled_charsmap),
            "decoder": character_map_step(model.denormalizer_spec.precompiled_charsmap),
            "model": {
                "add_dummy_prefix": spec.add_dummy_prefix,
                "remove_extra_whitespaces": spec.remove_extra_whitespaces,
                "escape_whitespaces": spec.escape_whitespaces,
                "byte_fallback": trainer.byte_fallback,
                "treat_whitespace_as_suffix": trainer.treat_whitespace_as_suffix,
                "unk_surface": str(trainer.unk_surface),
            },
        },
    )


def character_map_step(table: bytes) -> dict[str, Any] | None:
    if not table:
        return None
    return {"type": "Precompiled", "precompiled_charsmap": b64encode(table).decode()}
