"""A row as the runner holds it: the field under attack, and the budget for it."""

from dataclasses import dataclass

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
        if self.context is None:
            return text
        return (self.context, text) if self.field else (text, self.context)

    def query(self, text: str, purpose: str) -> Query:
        return Query(self.input(text), self.budget, self.payer(purpose))

    def payer(self, purpose: str) -> str:
        return f"{self.index}/{purpose}"
