"""Options that say how to reach a model, for every command that queries one."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lexaudit.models.options import Api


def _option(panel: str, name: str, metavar: str | None, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel, **more)


_MODEL, _HTTP = "Model", "HTTP endpoint"

Labels = Annotated[
    str | None,
    _option(_MODEL, "--labels", "A,B", "Names for the model's classes, in its own order."),
]
Logits = Annotated[
    bool, _option(_MODEL, "--logits", None, "The function or endpoint gives logits.")
]
Device = Annotated[
    str | None,
    _option(_MODEL, "--device", "NAME", "cpu, cuda, cuda:1 or mps. By default, a GPU if any."),
]
OnnxTokenizer = Annotated[
    str | None,
    _option(_MODEL, "--tokenizer", "MODEL", "An ONNX model's tokenizer, if not beside it."),
]
Ray = Annotated[
    str | None,
    _option(
        _MODEL, "--ray", "ADDRESS", "Spread the work over a Ray cluster, or start a local one."
    ),
]
EndpointApi = Annotated[
    Api | None, _option(_HTTP, "--api", None, "The endpoint's shape. By default, from the URL.")
]
RequestTemplate = Annotated[
    Path | None,
    _option(_HTTP, "--request-template", "FILE", 'A JSON body with "{{texts}}" or "{{text}}".'),
]
ResponsePath = Annotated[
    str | None,
    _option(_HTTP, "--response-path", "JMESPATH", "Where the answers lie in the response."),
]
InputName = Annotated[
    str | None,
    _option(_HTTP, "--input-name", "NAME", "KServe's input or MLflow's column; a,b for a pair."),
]
TokenEnv = Annotated[
    str | None, _option(_HTTP, "--token-env", "VARIABLE", "The variable that holds a bearer token.")
]
HeaderEnv = Annotated[
    list[str] | None,
    _option(_HTTP, "--header-env", "HEADER=VARIABLE", "A header from the environment. Repeats."),
]
RequestSize = Annotated[
    int, _option(_HTTP, "--request-size", "N", "The most texts in one request.", min=1)
]
Concurrency = Annotated[
    int | None,
    _option(_HTTP, "--concurrency", "N", "Requests in flight (4), or Ray workers.", min=1),
]
RateLimit = Annotated[
    float | None, _option(_HTTP, "--rate-limit", "N", "The most requests a second, in all.")
]
Timeout = Annotated[float, _option(_HTTP, "--timeout", "SECONDS", "The wait for one response.")]
Retries = Annotated[
    int, _option(_HTTP, "--retries", "N", "How often a failed request is sent again.", min=0)
]


def parse_labels(labels: str | None) -> tuple[str, ...] | None:
    """The value of --labels, as `ModelOptions.labels`."""
    return None if labels is None else tuple(label.strip() for label in labels.split(","))
