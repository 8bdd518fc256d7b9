"""How to attack. Importing this is cheap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self, get_args

from lexaudit.attack.methods.options import SearchOptions
from lexaudit.attack.methods.registry import (
    ADVERSARY_METHOD,
    DEFAULT_METHOD,
    NAMED_METHODS,
    OWN_VARIATIONS,
)
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, StrPath

EditedField = Literal["text", "pair"]

BATCH_SIZE = Option("N", "The most texts in one call.", least=1, shapes_results=False)


@dataclass(frozen=True, kw_only=True)
class AttackOptions(SearchOptions):
    """What an attack tries, and what it may spend."""

    panel = "Attack"

    method: Annotated[
        Sequence[str],
        Option(
            None,
            f"How to edit: by default {DEFAULT_METHOD}, or for an adversary {ADVERSARY_METHOD}.",
            repeats=True,
            choices=NAMED_METHODS,
        ),
    ] = ()
    target: Annotated[str | None, Option("LABEL", "Count only flips to this class.")] = None
    profile_queries: Annotated[
        int | None, Option("N", "One-off single-word queries: 1,000 at most by default.", least=0)
    ] = None
    profile: Annotated[
        StrPath | None, Option("FILE", "Reuse an earlier run's profile.json.", names_file=True)
    ] = None
    edit: Annotated[
        EditedField, Option(None, "Which field of a pair to edit.", choices=get_args(EditedField))
    ] = "text"
    batch_size: Annotated[int, BATCH_SIZE] = 32

    @property
    def methods(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.method)) or (DEFAULT_METHOD,)

    @property
    def named_methods(self) -> tuple[str, ...]:
        """`methods`, and those that `--variation` and `--rewordings` imply."""
        implied = {
            "variations": self.built_in_variations,
            OWN_VARIATIONS: self.own_variations,
            "paraphrase": self.rewordings,
        }
        return tuple(dict.fromkeys([*self.methods, *(one for one in implied if implied[one])]))

    def with_threat(self, of_a_filter: bool = False) -> Self:
        """With the threat that follows from the rest, unless the user named one."""
        adversary = of_a_filter or not {"characters", ADVERSARY_METHOD}.isdisjoint(self.method)
        return replace(self, threat=self.threat or ("adversary" if adversary else "everyday"))

    def __post_init__(self) -> None:
        super().__post_init__()
        if ADVERSARY_METHOD in self.method and self.threat == "everyday":
            raise InputError(f"--method {ADVERSARY_METHOD} is an adversary's; drop --threat.")
        if self.budget and self.budget <= len(self.named_methods):
            raise InputError("--budget must be above the number of methods; raise it.")
        if "word-score" in self.methods and self.profile_queries == 0:
            raise InputError("--method word-score needs a profile; raise --profile-queries.")
        if "paraphrase" in self.methods and not (self.llm or self.rewordings):
            raise InputError(
                "--method paraphrase needs rewordings; give --rewordings FILE, or give --llm URL "
                "to have them written."
            )
        if self.typos and "guided" not in self.methods:
            raise InputError("--typos works only with --method guided; drop one of the two.")
        if self.reserved_edits and (self.methods != ("guided",) or self.typos):
            raise InputError("--reserved-edits works only with --method guided, without --typos.")
