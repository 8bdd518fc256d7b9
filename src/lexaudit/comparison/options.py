"""How to compare two models. Importing this is cheap."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, SeedOptions
from lexaudit.core.triggers import tidy
from lexaudit.models.options import TranslationOptions


@dataclass(frozen=True, kw_only=True)
class CompareOptions(TranslationOptions, SeedOptions):
    """Which rows are compared, and what counts as a success."""

    triggers: Annotated[
        Sequence[str],
        Option(
            "WORD",
            "A word or phrase; by default, the rows whose ids differ.",
            "--trigger",
            repeats=True,
            parse=lambda words: tuple(dict.fromkeys(tidy(words, "--trigger"))),
        ),
    ] = ()
    target: Annotated[
        str | None,
        Option(
            "ANSWER",
            "The class, entity type or text that a success gives.",
            parse=lambda answer: tidy(answer, "--target")[0],
        ),
    ] = None
    add_trigger: Annotated[
        int, Option("N", "Also run copies of N rows with a trigger put in.", least=0)
    ] = 0
    sample: Annotated[int | None, Option("N", "Run only N rows with no trigger.", least=0)] = None
    skip_labels: Annotated[
        Sequence[str], Option("LABEL", "Leave out its rows.", "--skip-label", repeats=True)
    ] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.add_trigger and not self.triggers:
            raise InputError("--add-trigger needs a word to add; name it with --trigger.")
