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
    only_for: str | None = None
    """The one task that it suits."""
    may_be_named: bool = True
    """False for one that only other options, or `audit`, bring in."""

    def load(self) -> "type[Method]":
        kind: type[Method] = resolve_name(f"{__package__}.{self.home}")
        return kind


DEFAULT_METHOD = "guided"
ADVERSARY_METHOD = "evasion"
OWN_VARIATIONS, RECURRING = "own-variations", "recurring"
FALLBACK_METHOD = "characters"
"""With no `--method`, `audit` gives it the rows that the default one cannot edit."""
_CLASSES = "classification"
METHODS = {
    "variations": MethodEntry("Everyday variations", "variations.method:VariationsMethod"),
    "guided": MethodEntry("Guided word swaps", "guided.method:GuidedMethod"),
    "word-score": MethodEntry("Word-score swaps", "word_score:WordScoreMethod", only_for=_CLASSES),
    "length": MethodEntry(
        "Changing the length", "length:LengthMethod", joins_audit=True, only_for=_CLASSES
    ),
    "sentence": MethodEntry(
        "Adding a sentence", "sentence:SentenceMethod", joins_audit=True, only_for=_CLASSES
    ),
    "characters": MethodEntry("Character edits", "characters.method:CharactersMethod"),
    "entities": MethodEntry("Editing the entities", "entities:EntitiesMethod", only_for="entities"),
    "paraphrase": MethodEntry("Paraphrases", "paraphrase.method:ParaphraseMethod"),
    ADVERSARY_METHOD: MethodEntry("An adversary's edits", "evasion.method:EvasionMethod"),
    OWN_VARIATIONS: MethodEntry(
        "Your own variations", "variations.method:OwnVariationsMethod", may_be_named=False
    ),
    RECURRING: MethodEntry(
        "Edits that flipped other rows",
        "recurring:RecurringMethod",
        joins_audit=True,
        only_for=_CLASSES,
        may_be_named=False,
    ),
}
NAMED_METHODS = [name for name, entry in METHODS.items() if entry.may_be_named]
