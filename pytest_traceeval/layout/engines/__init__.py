"""Real layout engines as subjects. They share no code with the judge."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from ...errors import suggest

ENGINES = ("dagre", "dot", "elkjs")
_KEYS = ("engine", "options", "start_timeout")


def engine_subject(table: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the `server` subject that a table with `engine` stands for. Raises ValueError."""
    engine, options = table["engine"], table.get("options", {})
    if engine not in ENGINES:
        raise ValueError(f"unknown engine {engine!r}. {suggest(str(engine), ENGINES)}")
    for key in table:
        if key not in _KEYS:
            raise ValueError(f"unknown key {key!r} beside `engine`. {suggest(key, _KEYS)}")
    if not isinstance(options, dict):
        raise ValueError("`options` must be a table of the engine's own options")
    # -P keeps a module in the suite's folder from standing in for one of ours.
    server = [sys.executable, "-P", "-m", __name__, engine, json.dumps(_flattened(options))]
    return {"server": server} | {key: table[key] for key in table.keys() - {"engine", "options"}}


def engine_of(server: Sequence[str]) -> tuple[str | None, dict[str, Any]]:
    """Returns the engine and options of a command that `engine_subject` made, or None and no options."""
    return (server[-2], json.loads(server[-1])) if list(server[-3:-2]) == [__name__] else (None, {})


def _flattened(options: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Joins nested keys with dots, since TOML reads an unquoted `elk.direction` as a table in a table."""
    flat: dict[str, Any] = {}
    for key, value in options.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, str | int | float):
            flat[prefix + key] = value
        else:
            raise ValueError(f"the option {prefix + key!r} must be a string, a number or a boolean")
    return flat
