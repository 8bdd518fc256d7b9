"""The options that belong to one method each. Importing this is cheap."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from lexaudit.core.options import Option, Options, StrPath

DEFAULT_FLUENCY_MODEL = "distilbert/distilbert-base-uncased"
DEFAULT_NATURALNESS = 0.03
CHARACTER_KINDS = ("look-alike", "invisible", "reordering", "width", "accent", "typo", "deletion")


@dataclass(frozen=True, kw_only=True)
class GuidedOptions(Options):
    panel = "--method guided"

    typos: Annotated[bool, Option(None, "Also try typos.")] = False
    naturalness: Annotated[
        float | None,
        Option(
            "FRACTION", f"How naturally a flip must read ({DEFAULT_NATURALNESS}).", above=0, below=1
        ),
    ] = None
    fluency_model: Annotated[StrPath, Option("MODEL", "The masked language model.")] = (
        DEFAULT_FLUENCY_MODEL
    )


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
        Option(None, "By default all but deletion.", repeats=True, choices=CHARACTER_KINDS),
    ] = ()

    @property
    def character_kinds(self) -> Sequence[str]:
        # Only a terminal acts on a backspace: a browser shows the letter before it.
        return self.character_kind or [kind for kind in CHARACTER_KINDS if kind != "deletion"]
