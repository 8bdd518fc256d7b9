"""The options that belong to one method each. Importing this is cheap."""

from dataclasses import dataclass
from typing import Annotated

from lexaudit.core.options import Option, Options, StrPath

DEFAULT_FLUENCY_MODEL = "distilbert/distilbert-base-uncased"
DEFAULT_NATURALNESS = 0.03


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
