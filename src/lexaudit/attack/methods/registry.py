"""Every method. Importing this is cheap: a method's own module loads only when it runs."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexaudit.attack.methods.contract import Method


@dataclass(frozen=True)
class MethodEntry:
    """A method's title in reports, and its class as `module:Class` within this package."""

    title: str
    home: str
    joins_audit: bool = False
    """With no `--method`, `audit` adds it where it suits the data."""

    def load(self) -> "type[Method]":
        kind: type[Method] = resolve_name(f"{__package__}.{self.home}")
        return kind


DEFAULT_METHOD = "guided"
FALLBACK_METHOD = "characters"
"""With no `--method`, `audit` gives it the rows that the default one cannot edit."""
METHODS = {
    "guided": MethodEntry("Guided word swaps", "guided.method:GuidedMethod"),
    "word-score": MethodEntry("Word-score swaps", "word_score:WordScoreMethod"),
    "length": MethodEntry("Changing the length", "length:LengthMethod", joins_audit=True),
    "sentence": MethodEntry("Adding a sentence", "sentence:SentenceMethod", joins_audit=True),
    "characters": MethodEntry("Character edits", "characters.method:CharactersMethod"),
    "paraphrase": MethodEntry("Paraphrases", "paraphrase.method:ParaphraseMethod"),
}
