"""How a vocabulary spells text: `##ing`, `Ġgood`, `▁good` or `good</w>`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_SHIFTED = [byte for byte in range(256) if byte not in _VISIBLE]
_CHAR_OF_BYTE = {byte: byte for byte in _VISIBLE} | {b: 256 + n for n, b in enumerate(_SHIFTED)}
_BYTE_OF_CHAR = {char: byte for byte, char in _CHAR_OF_BYTE.items()}
BYTE_ALPHABET = frozenset(map(chr, _BYTE_OF_CHAR))


def spell_bytes(raw: bytes) -> str:
    """Bytes in the printable alphabet of byte-level BPE."""
    return raw.decode("latin-1").translate(_CHAR_OF_BYTE)


@dataclass(frozen=True)
class Spelling:
    style: Literal["wordpiece", "bytelevel", "metaspace", "suffix", "plain"]
    mark: str = ""
    """What marks a continuation (wordpiece), a word's end (suffix) or a word's start."""

    def text(self, token: str) -> str:
        """A token's text, with a leading space if it starts a word. Stray bytes become \\xNN."""
        if self.style == "wordpiece":
            return token[len(self.mark) :] if self.continues(token) else " " + token
        if self.style == "metaspace":
            return token.replace(self.mark, " ")
        if self.style == "suffix":
            return " " + token.removesuffix(self.mark) if token.endswith(self.mark) else token
        if self.style == "plain":
            return " " + token
        if token.isascii() or not BYTE_ALPHABET.issuperset(token):
            return token
        return token.translate(_BYTE_OF_CHAR).encode("latin-1").decode(errors="backslashreplace")

    def token(self, text: str) -> str:
        """The inverse of `text`."""
        if self.style == "bytelevel":
            return spell_bytes(text.encode(errors="replace"))
        if self.style == "metaspace":
            return text.replace(" ", self.mark)
        if not text.startswith(" "):
            return self.mark + text if self.style == "wordpiece" else text
        return text[1:] + (self.mark if self.style == "suffix" else "")

    def continues(self, token: str) -> bool:
        return token.startswith(self.mark) and len(token) > len(self.mark)

    def word(self, token: str) -> str:
        """A token as a message names it."""
        return token if self.style == "wordpiece" else self.text(token).strip(" ") or token


def guess_spelling(tokens: Sequence[str], algorithm: str, options: Mapping[str, Any]) -> Spelling:
    """The spelling that the tokens themselves show, as a file's claims may be false."""
    if algorithm == "wordpiece":
        return Spelling("wordpiece", str(options.get("continuing_subword_prefix") or "##"))
    sample = tokens[:: len(tokens) // 2000 + 1]
    counts = {
        Spelling("plain"): 0,
        Spelling("metaspace", "▁"): sum(token[:1] == "▁" for token in sample),
        Spelling("bytelevel", "Ġ"): sum(token[:1] == "Ġ" for token in sample),
        Spelling("suffix", "</w>"): sum(token.endswith("</w>") for token in sample),
        Spelling("wordpiece", "##"): sum(
            token[:2] == "##" and "#" not in token[2:] for token in sample
        ),
    }
    return max(counts, key=counts.__getitem__)
