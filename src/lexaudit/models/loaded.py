"""A model that the user has opened once, for many calls. Importing this is cheap."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

from lexaudit.core.errors import InputError
from lexaudit.models.options import ModelOptions

if TYPE_CHECKING:
    from lexaudit.models.classifier import Classifier

Call = TypeVar("Call", bound=ModelOptions)


@dataclass(eq=False, repr=False)
class LoadedModel:
    """An open model, which every verb takes as its model. `close` it, or use it in `with`."""

    given: Any
    """What was passed to `lexaudit.load`."""
    options: ModelOptions
    _adapter: "Classifier | None"

    @property
    def adapter(self) -> "Classifier":
        if self._adapter is None:
            raise InputError("This model has been closed; open it again with lexaudit.load.")
        return self._adapter

    def fill_in(self, call: Call) -> Call:
        """The call, with this model's options wherever it sets none of its own."""
        usual = vars(ModelOptions())
        # A data frame cannot be asked whether it equals None.
        alike = (name for name in usual if isinstance(getattr(call, name), type(usual[name])))
        unset = [name for name in alike if getattr(call, name) == usual[name]]
        return replace(call, **{name: getattr(self.options, name) for name in unset})

    def close(self) -> None:
        """Release the model's weights, connections and workers."""
        adapter, self._adapter = self._adapter, None
        if adapter:
            adapter.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        # What was given may be a URL with its key.
        return f"<LoadedModel {self._adapter.name if self._adapter else '(closed)'}>"


def as_given(model: Any) -> Any:
    """The name or the object that a model came from."""
    return model.given if isinstance(model, LoadedModel) else model
