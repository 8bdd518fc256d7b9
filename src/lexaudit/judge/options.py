"""Who judges the flips. Importing this is cheap."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options, StrPath
from lexaudit.models.options import header_variables, variable_name

DEFAULT_MEANING_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
DEFAULT_FLUENCY_MODEL = "distilbert/distilbert-base-uncased"


def _chat_url(given: str) -> str:
    if not re.match(r"https?://", given, re.IGNORECASE):
        raise InputError("--llm takes a URL, such as http://127.0.0.1:8080/v1/chat/completions.")
    return given


def _without_secrets(url: str) -> str:
    from lexaudit.models.http.address import Address

    return Address(url, "The --llm URL").name


@dataclass(frozen=True, kw_only=True)
class JudgeOptions(Options):
    """How each flip gets its chance of being real."""

    panel = "Judge"

    naturalness: Annotated[
        float | None,
        Option(
            "FRACTION",
            "Do not estimate: count just the flips that the rating gives at least this chance.",
            least=0,
            below=1,
        ),
    ] = None
    meaning_model: Annotated[
        StrPath | None,
        Option(
            "MODEL",
            "The entailment model, or none to judge nothing and count every flip.",
            parse=lambda name: None if name == "none" else name,
        ),
    ] = DEFAULT_MEANING_MODEL
    fluency_model: Annotated[StrPath, Option("MODEL", "The masked language model.")] = (
        DEFAULT_FLUENCY_MODEL
    )
    llm: Annotated[
        str | None,
        Option(
            "URL",
            "A /chat/completions URL. Your texts are sent there to be judged and reworded.",
            parse=_chat_url,
            stored=_without_secrets,
        ),
    ] = field(default=None, repr=False)
    llm_model: Annotated[str | None, Option("NAME", "The model to ask for there.")] = None
    llm_token_env: Annotated[
        str | None,
        Option("VARIABLE", "Holds its bearer token.", shapes_results=False, stored=variable_name),
    ] = None
    llm_header_env: Annotated[
        Sequence[str],
        Option(
            "HEADER=VARIABLE",
            "A header for it.",
            repeats=True,
            shapes_results=False,
            stored=header_variables,
        ),
    ] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.llm_model and not self.llm:
            raise InputError("--llm-model names a model at an endpoint; give --llm URL too.")
