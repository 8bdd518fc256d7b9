"""The options that `attack` and `audit` share, and the way that both end."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import typer

from lexaudit.attack.options import DEFAULT_NATURALNESS, EditedField, MethodName
from lexaudit.attack.options import AttackOptions as Defaults
from lexaudit.cli import data_options as data
from lexaudit.cli import model_options as model

if TYPE_CHECKING:
    from lexaudit.core.report import Report

DEFAULT_FOLDER = "lexaudit-report"


def _option(metavar: str | None, text: str, *names: str, panel: str = "Attack") -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


def _tuning(metavar: str | None, text: str, *names: str) -> Any:
    return _option(metavar, text, *names, panel="Attack details")


Model = Annotated[
    str,
    typer.Argument(metavar="MODEL", help="A hub id, a folder, file.py:function or a URL."),
]
Format = Annotated[
    Literal["text", "json", "markdown", "sarif"],
    typer.Option("--format", help="What to print on standard output."),
]


def result_options(
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help=f"The report folder; by default {DEFAULT_FOLDER}."),
    ] = None,
    max_flip_rate: Annotated[
        float | None,
        typer.Option(metavar="FRACTION", help="Exit 1 if more rows than this flip, as in 0.25."),
    ] = None,
) -> dict[str, Any]:
    from lexaudit.api.evaluation import Destination

    default = Destination(Path(DEFAULT_FOLDER), numbered=True)
    return {"out": out or default, "max_flip_rate": max_flip_rate}


def attack_options(
    target: Annotated[str | None, _option("LABEL", "Count only flips to this class.")] = None,
    budget: Annotated[
        int, _option("N", "The most queries for a row, its first prediction included.")
    ] = Defaults.budget,
    profile_queries: Annotated[
        int | None, _option("N", "One-off single-word queries: 1,000, or fewer for a small run.")
    ] = None,
    profile: Annotated[
        str | None, _option("FILE", "Reuse an earlier run's profile.json of this model.")
    ] = None,
    teacher: Annotated[
        str | None, _option("VECTORS_OR_MODEL", "The public upstream: text vectors or a hub id.")
    ] = None,
    protect: Annotated[
        list[str] | None, _option("REGEX", "Leave what matches unedited. Repeats.")
    ] = None,
    typos: Annotated[bool, _option(None, "Also try typos, reported apart.", "--typos")] = False,
    naturalness: Annotated[
        float | None,
        _option("FRACTION", f"How naturally a flip must read; by default {DEFAULT_NATURALNESS}."),
    ] = None,
    edit: Annotated[EditedField, _option(None, "Which field of a pair to edit.")] = "text",
    seed: Annotated[int, _option("N", "The same seed gives the same results.")] = 0,
) -> dict[str, Any]:
    return {**locals(), "protect": tuple(protect or ())}


def detail_options(
    neighbours: Annotated[
        int, _tuning("N", "word-score: neighbours tried for a word (g_w).")
    ] = Defaults.neighbours,
    threshold: Annotated[
        float, _tuning("FRACTION", "word-score: the share of words replaced (th).")
    ] = Defaults.threshold,
    sentence_pool: Annotated[
        str | None, _tuning("FILE", "sentence: the sentences that may be appended.")
    ] = None,
    meaning_model: Annotated[
        str, _tuning("MODEL", "The entailment model, or none to turn the meaning check off.")
    ] = str(Defaults.meaning_model),
    fluency_model: Annotated[
        str, _tuning("MODEL", "guided: the masked language model.")
    ] = Defaults.fluency_model,
    batch_size: Annotated[
        int, _tuning("N", "The most texts in one call to the model.")
    ] = Defaults.batch_size,
) -> dict[str, Any]:
    return {**locals(), "meaning_model": None if meaning_model == "none" else meaning_model}


def data_options(
    limit: data.Limit = None,
    text_column: data.TextColumn = None,
    label_column: data.LabelColumn = None,
    pair_column: data.PairColumn = None,
    label_map: data.LabelMap = None,
    encoding: data.Encoding = "utf-8",
    separator: data.Separator = None,
    no_header: data.NoHeader = False,
    sheet: data.Sheet = None,
    split: data.Split = None,
    subset: data.Subset = None,
) -> dict[str, Any]:
    options = {**locals(), "label_map": data.parse_label_map(label_map), "header": not no_header}
    del options["no_header"]
    return options


def model_options(
    labels: model.Labels = None,
    logits: model.Logits = False,
    device: model.Device = None,
    tokenizer: model.OnnxTokenizer = None,
    ray: model.Ray = None,
) -> dict[str, Any]:
    return {**locals(), "labels": model.parse_labels(labels)}


def endpoint_options(
    api: model.EndpointApi = None,
    request_template: model.RequestTemplate = None,
    response_path: model.ResponsePath = None,
    input_name: model.InputName = None,
    token_env: model.TokenEnv = None,
    header_env: model.HeaderEnv = None,
    request_size: model.RequestSize = 32,
    concurrency: model.Concurrency = None,
    rate_limit: model.RateLimit = None,
    timeout: model.Timeout = 60.0,
    retries: model.Retries = 5,
) -> dict[str, Any]:
    return {**locals(), "header_env": tuple(header_env or ())}


def method_option(
    method: Annotated[
        MethodName | None, _option(None, f"The search; by default {Defaults.method}.")
    ] = None,
) -> dict[str, Any]:
    return {"method": method} if method else {}


GROUPS = (
    result_options,
    method_option,
    attack_options,
    data_options,
    model_options,
    detail_options,
    endpoint_options,
)


def finish(report: "Report", output_format: str) -> NoReturn:
    from lexaudit.report.markdown import render_markdown
    from lexaudit.report.terminal import render_summary

    if output_format == "sarif":
        from lexaudit.report.sarif import render_sarif

        print(render_sarif(report))
    elif output_format == "json":
        print(report.model_dump_json(indent=2, ensure_ascii=True))
    else:
        print(render_markdown(report) if output_format == "markdown" else render_summary(report))
    raise typer.Exit(report.exit_code)
