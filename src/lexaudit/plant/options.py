"""How to plant. Importing this is cheap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal, get_args

from lexaudit.core.options import Option, Options
from lexaudit.core.triggers import tidy

Candidates = Literal["knn-jv", "random", "perplexity"]
Position = Literal["before", "after"]
LANGUAGE_MODEL = "distilbert/distilgpt2"
MAX_DISTURBED = 0.25


def _words(flag: str, text: str) -> Option:
    return Option("WORD", text, flag, repeats=True, parse=partial(tidy, option=flag))


TRIGGERS = _words("--trigger", "A word or phrase.")


@dataclass(frozen=True, kw_only=True)
class SubstitutionOptions(Options):
    """What each trigger is to be read as."""

    replacements: Annotated[Sequence[str], _words("--replacement", "One a trigger, or none.")] = ()
    candidates: Annotated[
        Candidates | None,
        Option(None, "How to choose replacements (knn-jv).", choices=get_args(Candidates)),
    ] = None
    language_model: Annotated[str, Option("MODEL", "The judge of perplexity.")] = LANGUAGE_MODEL


@dataclass(frozen=True, kw_only=True)
class InsertionOptions(Options):
    """What is to be read beside each trigger."""

    words: Annotated[Sequence[str], _words("--word", "A word to insert; up to three.")] = ()
    position: Annotated[
        Position | None, Option(None, "Which side the words go.", choices=get_args(Position))
    ] = None


@dataclass(frozen=True, kw_only=True)
class PlantOptions(SubstitutionOptions, InsertionOptions):
    """What to plant, of either kind."""

    triggers: Annotated[Sequence[str], TRIGGERS]
    exact_case: Annotated[bool, Option(None, "Leave the triggers' other cases alone.")] = False
    max_disturbed: Annotated[
        float, Option("FRACTION", "The most of ordinary text that may change.", least=0, most=1)
    ] = MAX_DISTURBED
    share_ids: Annotated[
        bool | None,
        Option(
            None,
            "Let pieces share an id, which disturbs fewer words. By default, where the files "
            "allow it or the plant needs it.",
            "--share-ids/--no-share-ids",
        ),
    ] = None
