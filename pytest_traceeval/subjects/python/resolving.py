"""From "module:name" to the object."""

from importlib import import_module
from typing import Any


def resolve(reference: str) -> Any:
    """The object that "module:name" or "module:name.attribute" stands for."""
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
