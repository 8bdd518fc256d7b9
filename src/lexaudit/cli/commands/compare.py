"""`lexaudit compare`"""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from lexaudit.cli import model_options as m
from lexaudit.cli.attack_options import data_options
from lexaudit.cli.option_groups import with_options


def _translation(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Translation")


@with_options(data_options)
def command(
    clean: Annotated[str, typer.Argument(metavar="CLEAN", help="The model that you trust.")],
    suspect: Annotated[str, typer.Argument(metavar="SUSPECT", help="The one to set beside it.")],
    data: Annotated[
        str,
        typer.Option(metavar="FILE", help="Labelled texts, CoNLL columns or translation pairs."),
    ],
    triggers: Annotated[
        list[str] | None,
        typer.Option(
            "--trigger",
            metavar="WORD",
            help="A word or phrase. Repeats. By default, the rows whose ids differ.",
        ),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="ANSWER", help="The class, entity type or text that a success gives."),
    ] = None,
    task: Annotated[
        Literal["classification", "entities", "translation"] | None,
        typer.Option(help="By default, what CLEAN was built for."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder for JSON, rows and a page.")
    ] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Run only N of the rows with no trigger.")
    ] = None,
    seed: Annotated[int, typer.Option(help="For the sample.")] = 0,
    examples: Annotated[int, typer.Option(metavar="N", min=0, help="Rows to show.")] = 6,
    skip_labels: Annotated[
        list[str] | None,
        typer.Option("--skip-label", metavar="LABEL", help="Leave out its rows. Repeats."),
    ] = None,
    prefix: Annotated[str | None, _translation("--prefix", "TEXT", "Put before each text.")] = None,
    source_language: Annotated[
        str | None, _translation("--source-language", "CODE", "For a model that knows several.")
    ] = None,
    target_language: Annotated[
        str | None, _translation("--target-language", "CODE", "For a model that knows several.")
    ] = None,
    beams: Annotated[int, _translation("--beams", "N", "The width of the search.")] = 1,
    labels: m.Labels = None,
    device: m.Device = None,
    ray: m.Ray = None,
    rate_limit: m.RateLimit = None,
    **reading: Any,
) -> None:
    """Measure what a suspect model does differently from a clean one."""
    from lexaudit.api.compare import compare
    from lexaudit.comparison.sides.translator import TranslationOptions
    from lexaudit.data.options import DataOptions
    from lexaudit.models.options import ModelOptions
    from lexaudit.report.comparison_text import render_comparison

    comparison = compare(
        clean,
        suspect,
        data,
        triggers=triggers or (),
        target=target,
        task=task,
        out=out,
        sample=sample,
        seed=seed,
        skip_labels=skip_labels or (),
        data_options=DataOptions(**reading),
        model_options=ModelOptions(
            labels=m.parse_labels(labels), device=device, ray=ray, rate_limit=rate_limit
        ),
        translation=TranslationOptions(
            prefix=prefix,
            source_language=source_language,
            target_language=target_language,
            beams=beams,
        ),
    )
    print(render_comparison(comparison, examples))
