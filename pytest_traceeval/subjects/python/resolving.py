"""Importing an object by its "module:name"."""

from importlib import import_module
from typing import Any


def resolve(reference: str) -> Any:
    """Return the object that "module:name" or "module:name.attribute" stands for."""
    module, _, names = reference.partition(":")
    found: Any = import_module(module)
    origin = getattr(found, "__file__", None)
    for name in names.split("."):
        if not hasattr(found, name):
            raise AttributeError(
                f"the module {module!r}, from {origin or 'Python itself'}, has no attribute {names!r}"
            )
        found = getattr(found, name)
    return found
