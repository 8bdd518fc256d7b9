"""`lexaudit audit`."""

import sys
from contextlib import redirect_stdout
from typing import Any

from lexaudit.cli.attack_options import GROUPS, Format, Model, finish
from lexaudit.cli.data_options import DataFile
from lexaudit.cli.option_groups import with_options
from lexaudit.cli.scan_options import FailOn, Ignore, Reference, Severity, Skip


def scan_options(
    reference: Reference = None,
    fail_on: FailOn = Severity.MEDIUM,
    skip: Skip = None,
    ignore: Ignore = None,
) -> dict[str, Any]:
    return {"reference": reference, "fail_on": fail_on, "skip": skip or (), "ignore": ignore or ()}


@with_options(scan_options, *GROUPS)
def command(
    model: Model, data: DataFile = None, output_format: Format = "text", **options: Any
) -> None:
    """The main job: scan the tokenizer, attack the model on --data, and write one report."""
    from lexaudit.api.audit import audit

    # A user's function may print, and standard output is for the result alone.
    with redirect_stdout(sys.stderr):
        report = audit(model, data, **options)
    finish(report, output_format)
