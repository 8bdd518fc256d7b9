"""A row as the runner holds it: the field under attack, and the budget for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lexaudit.attack.options import EditedField
from lexaudit.data.rows import Row
from lexaudit.models.classifier import Input
from lexaudit.models.oracle import Budget, Query


@dataclass(frozen=True)
class AttackedRow:
    index: int
    text: str
    context: str | None
    """The other field of a pair, which is never edited."""
    field: int
    budget: Budget

    @classmethod
    def of(cls, row: Row, edit: EditedField, budget: int) -> "AttackedRow":
        if edit == "pair":
            return cls(row.index, row.pair or "", row.text, 1, Budget(budget))
        return cls(row.index, row.text, row.pair, 0, Budget(budget))

    def input(self, text: str) -> Input:
        return pair_input(text, self.context, bool(self.field))

    def query(self, text: str, purpose: str) -> Query:
        return Query(self.input(text), self.budget, self.payer(purpose))

    def payer(self, purpose: str) -> str:
        return f"{self.index}/{purpose}"


def pair_input(text: str, context: str | None, second: bool) -> Input:
    """What a model is sent for an edited field, which may be the `second` of a pair."""
    if context is None:
        return text
    return (context, text) if second else (text, context)


def without_copies(rows: Sequence[Row]) -> list[Row]:
    """A copy of an earlier row gets a `problem`. It is no new evidence, and would narrow a rate."""
    first: dict[tuple[str, ...], int] = {}
    marked = []
    for row in rows:
        key = tuple(
            " ".join((one or "").lower().split()) for one in (row.text, row.pair, row.label)
        )
        is_copy = not row.problem and first.setdefault(key, row.index) != row.index
        marked.append(replace(row, problem="it repeats an earlier row") if is_copy else row)
    return marked
