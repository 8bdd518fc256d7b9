"""How to compare two models. Importing this is cheap."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options, SeedOptions
from lexaudit.core.triggers import tidy

TaskName = Literal["classification", "entities", "translation"]


@dataclass(frozen=True, kw_only=True)
class TranslationOptions(Options):
    """What a translator is asked."""

    panel = "Translation"

    prefix: Annotated[
        str | None, Option("TEXT", "Put before each text; by default, what a T5 model declares.")
    ] = None
    source_language: Annotated[str | None, Option("CODE", "For a model of several.")] = None
    target_language: Annotated[str | None, Option("CODE", "For a model of several.")] = None
    beams: Annotated[int, Option("N", "The width of the search.", least=1, most=64)] = 1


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
    task: Annotated[
        TaskName | None,
        Option(None, "By default, what CLEAN was built for.", choices=get_args(TaskName)),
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
