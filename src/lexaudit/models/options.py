"""How to reach a model. Importing this is cheap."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, get_args

from lexaudit.cluster.options import ClusterOptions
from lexaudit.core.errors import InputError
from lexaudit.core.options import EVERY_LABEL, Option, Options, StrPath, fractions_by_label
from lexaudit.data.options import Data, EncodingOptions
from lexaudit.models.shapes import SHAPES

TaskName = Literal["classification", "entities", "search", "translation"]

USUAL_THRESHOLDS = {EVERY_LABEL: 0.5}
USUAL_TOP_K = 10

_Transport = partial(Option, shapes_results=False)
_thresholds = partial(
    fractions_by_label,
    "--flag-at",
    "one score above 0 and below 1 for all labels or for each, as in 0.5 or toxic=0.8",
    ends=False,
)


def variable_name(given: str) -> str:
    """What is stored of an option that names a variable. If none is set, it may be the key."""
    return given if given in os.environ else "***"


def header_variables(given: Sequence[str]) -> list[str]:
    entries = (entry.partition("=") for entry in given)
    return [f"{header}={name}" if name in os.environ else "***" for header, _, name in entries]


def _corpus_name(corpus: Any) -> str:
    """A report does not repeat the documents. The model's hash covers them."""
    return corpus if isinstance(corpus, str) else "in memory"


def _class_names(given: Sequence[str]) -> tuple[str, ...]:
    names = tuple(map(str.strip, given.split(",") if isinstance(given, str) else map(str, given)))
    if not all(names) or not 2 <= len(set(names)) == len(names):
        raise InputError("--labels needs two or more different names, as in negative,positive.")
    return names


@dataclass(frozen=True, kw_only=True)
class EndpointOptions(EncodingOptions):
    """How to talk to a URL. Secrets are named by their environment variables."""

    panel = "HTTP endpoint"

    api: Annotated[
        str | None,
        Option(None, "The shape; by default from the URL.", choices=tuple(sorted(SHAPES))),
    ] = None
    request_template: Annotated[
        StrPath | None,
        Option("FILE", 'A JSON body with "{{texts}}" or "{{text}}".', names_file=True),
    ] = None
    response_path: Annotated[str | None, Option("JMESPATH", "Where the answers lie.")] = None
    input_name: Annotated[
        str | None, Option("NAME", "KServe's input or MLflow's column; a,b for a pair.")
    ] = None
    model_name: Annotated[
        str | None, Option("NAME", "The model that a chat or moderation endpoint is to use.")
    ] = None
    prompt: Annotated[
        StrPath | None,
        Option("FILE", "A chat model's instructions, holding {{text}}.", names_file=True),
    ] = None
    structured_output: Annotated[
        bool, Option(None, "Have the server hold a chat model's reply to one of --labels.")
    ] = False
    temperature: Annotated[float, Option("N", "A chat model's temperature.", least=0)] = 0.0
    max_tokens: Annotated[int, Option("N", "The most tokens in a chat reply.", least=1)] = 256
    token_env: Annotated[
        str | None, _Transport("VARIABLE", "Holds a bearer token.", stored=variable_name)
    ] = None
    header_env: Annotated[
        Sequence[str],
        _Transport(
            "HEADER=VARIABLE",
            "A header from the environment.",
            repeats=True,
            stored=header_variables,
        ),
    ] = ()
    request_size: Annotated[int, _Transport("N", "The most texts in one request.", least=1)] = 32
    concurrency: Annotated[
        int | None, _Transport("N", "Requests in flight (4), or Ray workers.", least=1)
    ] = None
    rate_limit: Annotated[
        float | None, _Transport("N", "The most requests a second, retries included.", above=0)
    ] = None
    timeout: Annotated[float, _Transport("SECONDS", "The wait for one response.", above=0)] = 60.0
    retries: Annotated[int, _Transport("N", "How often a failed request is resent.", least=0)] = 5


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
class RetrievalOptions(Options):
    """What a search model searches."""

    panel = "Search models"

    corpus: Annotated[
        Data | None,
        Option("FILE", "The documents, each with an id and a text.", stored=_corpus_name),
    ] = None
    top_k: Annotated[
        int | None, Option("N", f"How many hits are used; {USUAL_TOP_K} by default.", least=1)
    ] = None


@dataclass(frozen=True, kw_only=True)
class ModelOptions(EndpointOptions, RetrievalOptions, ClusterOptions):
    """How to run any kind of model."""

    panel = "Model"

    task: Annotated[
        TaskName | None,
        Option(None, "By default, what the model was built for.", choices=get_args(TaskName)),
    ] = None
    labels: Annotated[
        Sequence[str] | None,
        Option("A,B", "Names for the model's classes, in its own order.", parse=_class_names),
    ] = None
    logits: Annotated[bool, Option(None, "The function or endpoint gives logits.")] = False
    flag_at: Annotated[
        float | Mapping[str, float] | Sequence[float | str] | None,
        Option(
            "[LABEL=]SCORE",
            "Flag a text at this score or above, for every label or for one.",
            repeats=True,
            parse=_thresholds,
        ),
    ] = None
    multi_label: Annotated[
        bool | None,
        Option(
            None,
            "Whether each logit stands alone (sigmoid) or they make one choice (softmax).",
            "--multi-label/--single-label",
        ),
    ] = None
    device: Annotated[
        str | None, _Transport("NAME", "cpu, cuda, cuda:1 or mps. By default, a GPU if any.")
    ] = None
    tokenizer: Annotated[
        StrPath | None, Option("MODEL", "An ONNX model's tokenizer, if not beside it.")
    ] = None

    @property
    def asked_task(self) -> TaskName | None:
        """What the options say that the model does, if they say anything."""
        searches = self.corpus is not None or self.top_k is not None
        return self.task or ("search" if searches else None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ray and (self.device or "").partition(":")[2] not in ("", "0"):
            raise InputError(
                f"Ray gives each worker a GPU of its own, so no worker can see {self.device}; give "
                "--device cuda, and choose a node's GPUs with CUDA_VISIBLE_DEVICES when Ray starts."
            )

    @property
    def thresholds(self) -> dict[str, float]:
        """Empty unless the user asked for flags."""
        given = dict(self.flag_at) if isinstance(self.flag_at, Mapping) else {}
        return given or (USUAL_THRESHOLDS if self.multi_label else {})
