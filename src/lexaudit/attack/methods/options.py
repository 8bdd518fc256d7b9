"""The options that methods read. Importing this is cheap."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, cast

from lexaudit.attack.methods.named_variations import (
    Named,
    OwnVariation,
    parse_variations,
    stored_variations,
)
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options, SeedOptions, StrPath
from lexaudit.judge.options import JudgeOptions

USUAL_BUDGET = 15
CHARACTER_KINDS = (
    *("look-alike", "invisible", "reordering", "width", "accent", "typo", "deletion"),
    *("digits", "separated", "asterisk", "stretched", "split", "joined", "prefix"),
)


@dataclass(frozen=True, kw_only=True)
class GuidedOptions(Options):
    panel = "--method guided"

    typos: Annotated[bool, Option(None, "Also try typos.")] = False
    reserved_edits: Annotated[
        bool, Option(None, "Try only the tenth of the edits that harden never trains on.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class WordScoreOptions(Options):
    panel = "--method word-score"

    neighbours: Annotated[int, Option("N", "Neighbours tried for a word (g_w).", least=1)] = 20
    threshold: Annotated[
        float, Option("FRACTION", "The share of words replaced (th).", above=0, most=1)
    ] = 0.2


@dataclass(frozen=True, kw_only=True)
class SentenceOptions(Options):
    panel = "--method sentence"

    sentence_pool: Annotated[
        StrPath | None, Option("FILE", "The sentences that may be appended.", names_file=True)
    ] = None


@dataclass(frozen=True, kw_only=True)
class CharacterOptions(Options):
    panel = "--method characters"

    character_kind: Annotated[
        Sequence[str],
        Option(
            "KIND",
            f"Any of {', '.join(CHARACTER_KINDS)}. By default, those that suit the threat.",
            repeats=True,
            choices=CHARACTER_KINDS,
        ),
    ] = ()

    @property
    def character_kinds(self) -> Sequence[str]:
        # Only a terminal acts on a backspace: a browser shows the letter before it.
        return self.character_kind or [kind for kind in CHARACTER_KINDS if kind != "deletion"]


@dataclass(frozen=True, kw_only=True)
class VariationOptions(Options):
    panel = "Variations and rewordings"

    variation: Annotated[
        Named | Sequence[OwnVariation] | OwnVariation,
        Option(
            "NAME[=TEMPLATE]",
            "Pick a built-in variation, or add your own: 'footer={{text}} Sent from my phone'.",
            repeats=True,
            parse=parse_variations,
            stored=stored_variations,
        ),
    ] = ()
    rewordings: Annotated[
        StrPath | None,
        Option("FILE", "A table of text and rewording, to try on those rows.", names_file=True),
    ] = None

    @property
    def built_in_variations(self) -> list[str]:
        return [name for name, own in self._named.items() if own is None]

    @property
    def own_variations(self) -> dict[str, OwnVariation]:
        return {name: own for name, own in self._named.items() if own is not None}

    @property
    def reads_more_than_it_stores(self) -> bool:
        """A function, or the rewordings kept beside a file, may differ under the same settings."""
        return bool(self.rewordings) or any(map(callable, self.own_variations.values()))

    @property
    def _named(self) -> Named:
        return cast(Named, self.variation)


def _patterns(given: Sequence[str]) -> Sequence[str]:
    for pattern in given:
        try:
            re.compile(pattern)
        except re.error as error:
            raise InputError(
                f"--protect '{pattern}' is not a regular expression ({error}); "
                "put a backslash before special characters."
            ) from None
    return given


@dataclass(frozen=True, kw_only=True)
class SearchOptions(
    GuidedOptions,
    WordScoreOptions,
    SentenceOptions,
    CharacterOptions,
    VariationOptions,
    JudgeOptions,
    SeedOptions,
):
    """All that a method may read."""

    panel = "Attack"

    threat: Annotated[
        Literal["everyday", "adversary"] | None,
        Option(
            None,
            "Who edits: honest users, or someone who wants past a filter. The second is the "
            "default with --flag-at, a limit on evasions or --method characters.",
            choices=("everyday", "adversary"),
        ),
    ] = None
    budget: Annotated[
        int | None,
        Option(
            "N",
            "The most queries for a row, its first prediction included. By default the search "
            f"has {USUAL_BUDGET}, and variations and rewordings come on top.",
            least=2,
        ),
    ] = None
    teacher: Annotated[
        StrPath | None,
        Option("VECTORS_OR_MODEL", "The public upstream: vectors or a hub id.", names_file=True),
    ] = None
    protect: Annotated[
        Sequence[str], Option("REGEX", "Leave matches unedited.", repeats=True, parse=_patterns)
    ] = ()

    def protected_in(self, text: str) -> tuple[tuple[int, int], ...]:
        found = (re.finditer(pattern, text, re.IGNORECASE) for pattern in self.protect)
        return tuple(match.span() for matches in found for match in matches)
