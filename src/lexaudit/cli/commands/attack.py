"""`lexaudit attack`."""

import sys
from contextlib import redirect_stdout
from typing import Any

from lexaudit.cli.attack_options import GROUPS, Format, Model, finish
from lexaudit.cli.data_options import DataFile
from lexaudit.cli.option_groups import with_options


@with_options(*GROUPS)
def command(model: Model, data: DataFile, output_format: Format = "text", **options: Any) -> None:
    """Measure how cheaply a classifier's decisions flip while the meaning holds."""
    from lexaudit.api.attack import attack

    # A user's function may print, and standard output is for the result alone.
    with redirect_stdout(sys.stderr):
        report = attack(model, data, **options)
    finish(report, output_format)
