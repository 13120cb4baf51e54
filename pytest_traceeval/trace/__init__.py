"""Datasets of the Trace generator. The names here are those that a task's contract is written with."""

from importlib.util import find_spec

from ..errors import TraceevalError
from .contract import Contract, Instance, Solution

__all__ = ["Contract", "Instance", "Solution"]

if _missing := [
    name
    for name in ("blake3", "orjson", "PIL", "rfc8785", "rich", "scipy", "zstandard")
    if not find_spec(name)
]:
    raise TraceevalError(
        f"Trace datasets need {', '.join(_missing)}. Install with: pip install 'pytest-traceeval[trace]'"
    )
