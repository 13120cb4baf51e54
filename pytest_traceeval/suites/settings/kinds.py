"""Finding a kind by the name that a suite gives it."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ...errors import TraceevalError, suggest
from ...subjects.python.importing import ImportPath
from ..suite import Kind, Variant

GROUP = "pytest_traceeval.kinds"
_DEFAULT = Kind()


def load_kind(name: str, imports: ImportPath) -> Kind:
    """Load a kind by its entry point's name, or by "module:name" in the suite's code. Raises ValueError."""
    if name == "plain":
        return _DEFAULT
    from importlib.metadata import entry_points

    installed = entry_points(group=GROUP)
    if ":" not in name and name not in installed.names:
        raise ValueError(f"there is no kind {name!r}. {suggest(name, {'plain', *installed.names})}")
    try:
        found = imports.load(name) if ":" in name else installed[name].load()
    except TraceevalError as error:
        raise ValueError(str(error)) from None
    except Exception as error:
        raise ValueError(f"{name!r} cannot be loaded: {type(error).__name__}: {error}") from None
    parts = {part.name: getattr(found, part.name) for part in fields(Kind) if hasattr(found, part.name)}
    if not parts:
        raise ValueError(
            f"{name!r} has none of the parts of a kind, so it would check nothing; see pytest_traceeval.Kind"
        )
    for part, value in parts.items():
        if not _fits(part, value):
            raise ValueError(
                f"the `{part}` of the kind {name!r} has the wrong type; see pytest_traceeval.Kind"
            )
    return Kind(**parts)


def _fits(part: str, value: Any) -> bool:
    default = getattr(_DEFAULT, part)
    if isinstance(default, dict):
        members = value.values() if isinstance(value, Mapping) else [None]
        return all(isinstance(one, Variant) if part == "variants" else callable(one) for one in members)
    if isinstance(default, tuple):
        return isinstance(value, list | tuple) and all(map(callable, value))
    return value is None or (isinstance(value, bool) if part == "snapshot" else callable(value))
