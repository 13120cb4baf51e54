"""The comparison and the layout metrics, for use outside a suite."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .errors import TraceevalError
from .values.arrays import bare
from .values.canonical import Json
from .values.convert import NotJson, to_json
from .values.diff import differences as differences
from .values.paths import locate, path_of, without
from .values.reading import MAX_NESTING

if TYPE_CHECKING:
    from .suites.suite import Metric


def diff(before: object, after: object, *, ignore: Iterable[str] = ()) -> list[differences.Difference]:
    """Every place where two values differ, the shallowest first, with lists aligned by their members' ids.

    The comparison is that of runs: exact, but for key order. `ignore` holds RFC 9535 paths.
    """
    paths = [ignore] if isinstance(ignore, str) else list(ignore)
    values = _converted("before", before), _converted("after", after)
    try:
        if () in locate(paths, None):
            raise ValueError("'$' would leave nothing to compare")
    except ValueError as error:
        raise TraceevalError(f"ignore: {error}") from None
    return differences.diff(*(without(paths, value) for value in values))


def measure(graph: object, *, tolerance: float = 1e-6) -> "dict[str, Metric]":
    """The metrics of a laid-out graph in ELK JSON, by name. It needs the `layout` extra."""
    from .layout.drawing import metrics as drawing
    from .layout.graph.malformed import Malformed
    from .layout.table import parse_table

    if isinstance(tolerance, bool) or not isinstance(tolerance, int | float) or not 0 <= tolerance <= 1e6:
        raise TraceevalError(f"tolerance is {tolerance!r}; give a number from 0 to 1e6.")
    tolerance = parse_table({"tolerance": tolerance})["tolerance"]
    try:
        return drawing.measure(drawing.read_drawing(bare(_converted("graph", graph)), tolerance))
    except Malformed as error:
        raise TraceevalError(f"graph cannot be measured as an ELK graph: {error}") from None


def _converted(name: str, value: object) -> Json:
    try:
        return to_json(value, MAX_NESTING, blobs=True)
    except NotJson as error:
        raise TraceevalError(f"{name}, at {path_of(error.location[:20])}: {error.without_encode}") from None
