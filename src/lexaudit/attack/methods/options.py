"""The options that belong to one method each. Importing this is cheap."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options, StrPath

DEFAULT_FLUENCY_MODEL = "distilbert/distilbert-base-uncased"
DEFAULT_NATURALNESS = 0.9
CHARACTER_KINDS = ("look-alike", "invisible", "reordering", "width", "accent", "typo", "deletion")


@dataclass(frozen=True, kw_only=True)
class GuidedOptions(Options):
    panel = "--method guided"

    typos: Annotated[bool, Option(None, "Also try typos.")] = False
    naturalness: Annotated[
        float | None,
        Option(
            "FRACTION",
            f"How naturally a flip must read to count ({DEFAULT_NATURALNESS}); 0 counts them all.",
            least=0,
            below=1,
        ),
    ] = None
    reserved_edits: Annotated[
        bool, Option(None, "Try only the tenth of the edits that harden never trains on.")
    ] = False
    fluency_model: Annotated[StrPath, Option("MODEL", "The masked language model.")] = (
        DEFAULT_FLUENCY_MODEL
    )

    @property
    def least_naturalness(self) -> float:
        return DEFAULT_NATURALNESS if self.naturalness is None else self.naturalness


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


def _chat_url(given: str) -> str:
    if not re.match(r"https?://", given, re.IGNORECASE):
        raise InputError("--llm takes a URL, such as http://127.0.0.1:8080/v1/chat/completions.")
    return given


def _without_secrets(url: str) -> str:
    from lexaudit.models.http.address import Address

    return Address(url, "The --llm URL").name


@dataclass(frozen=True, kw_only=True)
class ParaphraseOptions(Options):
    panel = "--method paraphrase"

    llm: Annotated[
        str | None,
        Option(
            "URL",
            "A /chat/completions URL. Your texts are sent there to be rewritten.",
            parse=_chat_url,
            stored=_without_secrets,
        ),
    ] = field(default=None, repr=False)
    llm_model: Annotated[str | None, Option("NAME", "The model to ask for there.")] = None
    llm_token_env: Annotated[
        str | None, Option("VARIABLE", "Holds its bearer token.", shapes_results=False)
    ] = None
    llm_header_env: Annotated[
        Sequence[str],
        Option("HEADER=VARIABLE", "A header for it.", repeats=True, shapes_results=False),
    ] = ()
