"""How to reach a model. Importing this is cheap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from lexaudit.cluster.options import ClusterOptions
from lexaudit.core.errors import InputError
from lexaudit.core.options import Option, Options, StrPath
from lexaudit.models.http.shapes import SHAPES

_Transport = partial(Option, shapes_results=False)


def _class_names(given: Sequence[str]) -> tuple[str, ...]:
    names = tuple(map(str.strip, given.split(",") if isinstance(given, str) else map(str, given)))
    if not all(names) or not 2 <= len(set(names)) == len(names):
        raise InputError("--labels needs two or more different names, as in negative,positive.")
    return names


@dataclass(frozen=True, kw_only=True)
class EndpointOptions(Options):
    """How to talk to a URL. No field holds a secret, so all may be stored in a report."""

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
    token_env: Annotated[str | None, _Transport("VARIABLE", "Holds a bearer token.")] = None
    header_env: Annotated[
        Sequence[str], _Transport("HEADER=VARIABLE", "A header from the environment.", repeats=True)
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
class ModelOptions(EndpointOptions, ClusterOptions):
    """How to run any kind of model."""

    panel = "Model"

    labels: Annotated[
        Sequence[str] | None,
        Option("A,B", "Names for the model's classes, in its own order.", parse=_class_names),
    ] = None
    logits: Annotated[bool, Option(None, "The function or endpoint gives logits.")] = False
    device: Annotated[
        str | None, _Transport("NAME", "cpu, cuda, cuda:1 or mps. By default, a GPU if any.")
    ] = None
    tokenizer: Annotated[
        StrPath | None, Option("MODEL", "An ONNX model's tokenizer, if not beside it.")
    ] = None
