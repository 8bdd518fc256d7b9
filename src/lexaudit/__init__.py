"""Audit what a text model inherits from its public upstream."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_VERBS = ("audit", "scan", "lock", "repair", "plant", "compare", "attack", "train", "harden")

# Three verbs share a name with a subpackage. Python binds a subpackage to its parent only on its
# first import, so importing them here and dropping the binding leaves those names to the verbs.
for _name in ("scan", "plant", "attack"):
    import_module(f"{__name__}.{_name}")
    del globals()[_name]


def __getattr__(name: str) -> Any:
    """Import a verb on first use, so that `import lexaudit` stays instant."""
    if name in _VERBS:
        return getattr(import_module(f"{__name__}.api.{name}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
