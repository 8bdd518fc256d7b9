"""The lower-case words that a stock tokenizer reads as one token."""

from typing import Any


def ids_in_a_sentence(tokenizer: Any, words: list[str]) -> list[list[int]]:
    """The leading space selects the form that a word has inside a sentence."""
    spaced = [f" {word}" for word in words]
    if not tokenizer.is_fast:
        return [tokenizer.encode(word, add_special_tokens=False) for word in spaced]
    # On a whole vocabulary, the wrapper's own bookkeeping takes most of the time.
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    return [one.ids for one in backend.encode_batch_fast(spaced, add_special_tokens=False)]


def whole_words(tokenizer: Any) -> dict[str, int]:
    """Their ids, in alphabetical order."""
    spelled = sorted({token.lstrip("Ġ▁") for token in tokenizer.get_vocab()})
    words, unknown = [w for w in spelled if w.isalpha() and w.islower()], [tokenizer.unk_token_id]
    found = zip(words, ids_in_a_sentence(tokenizer, words), strict=True)
    return {word: ids[0] for word, ids in found if len(ids) == 1 and ids != unknown}
