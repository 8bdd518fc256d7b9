"""What the sandbox runs to learn whether a file loads in the library that it was made for."""

from collections.abc import Callable


def _tokenizer_json(path: str) -> None:
    from tokenizers import Tokenizer

    # An empty pair exercises the post-processor, and needs nothing of the vocabulary.
    tokenizer = Tokenizer.from_file(path)
    tokenizer.no_padding()
    tokenizer.encode("")
    tokenizer.encode("", "")


def _byte_level_bpe(vocabulary: str, merges: str) -> None:
    from tokenizers.models import BPE

    BPE.from_file(vocabulary, merges)


def _sentencepiece(path: str) -> None:
    from sentencepiece import SentencePieceProcessor

    SentencePieceProcessor(model_file=path)


_LOADERS: dict[str, Callable[..., None]] = {
    "tokenizer.json": _tokenizer_json,
    "vocab.json": _byte_level_bpe,
    "sentencepiece": _sentencepiece,
}


def refusals(jobs: list[tuple[str, list[str]]]) -> list[str | None]:
    """For each format and its files, why the library refuses them, or None if it does not."""
    found: list[str | None] = []
    for format, paths in jobs:
        try:
            _LOADERS[format](*paths)
            found.append(None)
        # A panic in Rust arrives as a BaseException.
        except BaseException as error:
            found.append(str(error).strip().partition("\n")[0][:200] or type(error).__name__)
    return found
