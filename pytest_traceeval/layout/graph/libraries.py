"""What the extra `layout` supplies, imported at first use: a spatial index and graph components."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib import import_module
from itertools import chain
from typing import Any

from ...errors import TraceevalError
from .malformed import Malformed

MAX_PAIRS = 5_000_000
_BATCH = 512


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        remedy = "Install it with: pip install 'pytest-traceeval[layout]'"
        raise TraceevalError(f"Judging layouts needs {error.name or name}. {remedy}") from None


class Index:
    """An R-tree of rectangles, each given by two opposite corners as x, y, x, y."""

    def __init__(self, corners: Sequence[Sequence[float]], tolerance: float) -> None:
        self._corners, self._tolerance = corners, tolerance

    @cached_property
    def _shapes(self) -> Any:
        ends = _library("numpy").fromiter(chain.from_iterable(self._corners), float).reshape(-1, 2, 2)
        ends.sort(axis=1)
        ends += [[-self._tolerance], [self._tolerance]]
        # The tree looks only at envelopes, and a diagonal is cheaper to make than a polygon.
        return _library("shapely").linestrings(ends)

    @cached_property
    def _tree(self) -> Any:
        return _library("shapely").STRtree(self._shapes)

    def near(self, other: "Index") -> Iterable[tuple[int, int]]:
        """Returns the sorted index pairs (here, in `other`) of rectangles that may touch.

        If `other` is this index, each pair comes once.
        """
        if not (self._corners and other._corners):
            return ()
        numpy = _library("numpy")
        batches, total = [], 0
        for start in range(0, len(self._shapes), _BATCH):
            pairs = other._tree.query(self._shapes[start : start + _BATCH])
            pairs[0] += start
            batches.append(pairs[:, pairs[0] < pairs[1]] if other is self else pairs)
            total += batches[-1].shape[1]
            if total > MAX_PAIRS:
                raise Malformed(f"more pairs of its parts lie on each other than the limit of {MAX_PAIRS:,}")
        if not total:
            return ()
        pairs = numpy.concatenate(batches, axis=1)
        return zip(*pairs[:, numpy.lexsort(pairs[::-1])].tolist(), strict=True)


def components(count: int, arcs: Iterable[tuple[int, int]], *, strong: bool) -> list[list[int]]:
    """Returns the sorted strong or weak components of the digraph on `range(count)`."""
    rustworkx = _library("rustworkx")
    find = rustworkx.strongly_connected_components if strong else rustworkx.weakly_connected_components
    return sorted(map(sorted, find(_digraph(count, arcs))))


def generations(count: int, arcs: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Groups the nodes of an acyclic digraph on `range(count)` by their longest path from a source."""
    rustworkx = _library("rustworkx")
    return list(map(list, rustworkx.topological_generations(_digraph(count, arcs))))


def _digraph(count: int, arcs: Iterable[tuple[int, int]]) -> Any:
    digraph = _library("rustworkx").PyDiGraph()
    digraph.add_nodes_from(range(count))
    digraph.add_edges_from_no_data(list(arcs))
    return digraph
