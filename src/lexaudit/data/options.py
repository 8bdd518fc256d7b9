"""How to read the user's data. Importing this is cheap."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lexaudit.core.errors import InputError


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What any table needs, whatever its columns mean."""

    encoding: str = "utf-8"
    separator: str | None = None
    header: bool = True
    """Without a header, the columns are named 1, 2, 3 and so on."""
    sheet: str | None = None
    split: str | None = None
    subset: str | None = None
    limit: int | None = None

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InputError(f"--limit is {self.limit}; give 1 or more.")


@dataclass(frozen=True, kw_only=True)
class DataOptions(TableOptions):
    text_column: str | None = None
    label_column: str | None = None
    pair_column: str | None = None
    label_map: Mapping[str, str] = field(default_factory=dict)
    """From a label in the file to the model's. A label named here is never a placeholder."""
