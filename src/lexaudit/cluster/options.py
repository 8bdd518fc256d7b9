"""Where to spread the work."""

from dataclasses import dataclass
from typing import Annotated

from lexaudit.core.options import Option, Options


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(Options):
    ray: Annotated[
        str | None,
        Option("ADDRESS", "Spread the work over a Ray cluster, or `local`.", shapes_results=False),
    ] = None
