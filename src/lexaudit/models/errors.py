"""The errors that are a model's own, as apart from ours."""

from collections.abc import Iterator
from contextlib import contextmanager

from lexaudit.core.errors import IncompleteError, LexauditError, first_line


class ModelError(IncompleteError):
    """The model's own code or server failed on some input. In an attack it costs only that row."""


class ServerError(ModelError):
    """Status 500 on every try, which may pass with no change to the command."""


@contextmanager
def models_own_code() -> Iterator[None]:
    """Make a ModelError of any error inside, so keep our own code outside."""
    try:
        yield
    except LexauditError:
        raise
    except Exception as error:
        raise ModelError(f"{type(error).__name__}: {first_line(error)}") from error
