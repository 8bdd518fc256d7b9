"""`lexaudit lock`"""

from pathlib import Path
from typing import Annotated

import typer


def command(
    model: Annotated[str, typer.Argument(help="A hub id, a folder or a tokenizer file.")],
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="The lock file to write.")],
) -> None:
    """Record a trusted tokenizer's meaning, for `scan --reference`."""
    from lexaudit.api.lock import lock
    from lexaudit.core.printable import printable

    baselines = lock(model, out).tokenizers.values()
    tokens = sum(len(baseline.main.tokens) for baseline in baselines)
    print(printable(f"Locked {tokens:,} tokens of {model} in {out}."))
    print(printable(f"Check a copy with: lexaudit scan MODEL --reference {out}"))
