"""The only way from an attack to a model: budgets, cache, batches and the count."""

from lexaudit.models.oracle.oracle import Oracle
from lexaudit.models.oracle.queries import CHECKS, Budget, BudgetError, Failure, Query, Reply

__all__ = ["CHECKS", "Budget", "BudgetError", "Failure", "Oracle", "Query", "Reply"]
