"""How to attack. Importing this is cheap."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from lexaudit.attack.methods.options import (
    CharacterOptions,
    GuidedOptions,
    ParaphraseOptions,
    SentenceOptions,
    WordScoreOptions,
)
from lexaudit.attack.methods.registry import DEFAULT_METHOD, METHODS
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, SeedOptions, StrPath

EditedField = Literal["text", "pair"]

DEFAULT_MEANING_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
BATCH_SIZE = Option("N", "The most texts in one call.", least=1, shapes_results=False)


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
class AttackOptions(
    GuidedOptions,
    WordScoreOptions,
    SentenceOptions,
    CharacterOptions,
    ParaphraseOptions,
    SeedOptions,
):
    """What an attack tries, and what it may spend."""

    panel = "Attack"

    method: Annotated[
        Sequence[str],
        Option(None, f"The search; by default {DEFAULT_METHOD}.", repeats=True, choices=METHODS),
    ] = ()
    target: Annotated[str | None, Option("LABEL", "Count only flips to this class.")] = None
    budget: Annotated[
        int, Option("N", "The most queries for a row, its first prediction included.", least=2)
    ] = 15
    profile_queries: Annotated[
        int | None, Option("N", "One-off single-word queries: 1,000 at most by default.", least=0)
    ] = None
    profile: Annotated[
        StrPath | None, Option("FILE", "Reuse an earlier run's profile.json.", names_file=True)
    ] = None
    teacher: Annotated[
        StrPath | None,
        Option("VECTORS_OR_MODEL", "The public upstream: vectors or a hub id.", names_file=True),
    ] = None
    protect: Annotated[
        Sequence[str], Option("REGEX", "Leave matches unedited.", repeats=True, parse=_patterns)
    ] = ()
    edit: Annotated[
        EditedField, Option(None, "Which field of a pair to edit.", choices=get_args(EditedField))
    ] = "text"
    meaning_model: Annotated[
        StrPath | None,
        Option(
            "MODEL",
            "The entailment model, or none to turn the meaning check off.",
            parse=lambda name: None if name == "none" else name,
        ),
    ] = DEFAULT_MEANING_MODEL
    batch_size: Annotated[int, BATCH_SIZE] = 32

    @property
    def methods(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.method)) or (DEFAULT_METHOD,)

    def protected_in(self, text: str) -> tuple[tuple[int, int], ...]:
        found = (re.finditer(pattern, text, re.IGNORECASE) for pattern in self.protect)
        return tuple(match.span() for matches in found for match in matches)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.budget <= len(self.methods):
            raise InputError("--budget must be above the number of methods; raise it.")
        if "word-score" in self.methods and self.profile_queries == 0:
            raise InputError("--method word-score needs a profile; raise --profile-queries.")
        if "paraphrase" in self.methods and not self.llm:
            raise InputError("--method paraphrase needs a chat endpoint; give --llm URL.")
        if (self.llm or self.llm_model) and "paraphrase" not in self.methods:
            raise InputError("--llm and --llm-model need --method paraphrase; add that.")
        if self.typos and "guided" not in self.methods:
            raise InputError("--typos works only with --method guided; drop one of the two.")
        if self.reserved_edits and (self.methods != ("guided",) or self.typos):
            raise InputError("--reserved-edits works only with --method guided, without --typos.")
        if self.naturalness and {"guided", "word-score"}.isdisjoint(self.methods):
            raise InputError("--naturalness needs --method guided or word-score; drop it.")
