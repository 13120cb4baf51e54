"""The `layout` table of a suite or a case: what must hold of a drawing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ..errors import suggest
from ..suites.settings import shapes
from ..values.canonical import Json
from ..values.text.one_line import brief
from .checks.faults import NAMES
from .drawing.metrics import METRICS
from .graph.geometry import TOLERANCE
from .graph.marks import length
from .graph.model import Graph

Group: TypeAlias = tuple[str, ...]
Chain: TypeAlias = tuple[Group, ...]


@dataclass(frozen=True)
class Table:
    """The keys of the table, with their defaults. The manual's page on layout suites explains each."""

    above: tuple[Chain, ...] = ()
    before: tuple[Chain, ...] = ()
    sccs: Mapping[str, tuple[Group, ...]] = field(default_factory=dict)
    max: Mapping[str, float] = field(default_factory=dict)
    no_worse: tuple[str, ...] = ()
    hints: bool | str = False
    ranks: str = "listed"
    exact: bool = False
    traceable: bool = False
    clearance: float = 0
    label_distance: float | None = None
    allow: tuple[str, ...] = ()
    tolerance: float = TOLERANCE


def parse_table(value: Json) -> dict[str, Any]:
    """Returns the keys that the table gives, checked. Raises ValueError."""
    return shapes.table(value, _PARSERS)


def combined(*layers: Mapping[str, Any]) -> Table:
    """Returns one table from several. A later one's keys win, but `max` and `sccs` are merged."""
    keys: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            keys[key] = {**keys.get(key, {}), **value} if isinstance(value, dict) else value
    return Table(**keys)


def misfits(table: Table, graph: Graph) -> Iterator[str]:
    """Describes each node that the table names but cannot use, such as a missing or a hidden one."""
    groups = {
        "above": [group for chain in table.above for group in chain],
        "before": [group for chain in table.before for group in chain],
        "sccs": [group for parent, blocks in table.sccs.items() for group in ((parent,), *blocks)],
    }
    for key, named in groups.items():
        for name in dict.fromkeys(name for group in named for name in group):
            if name not in graph.nodes:
                yield f"`{key}` names {name}, which is not a node"
            elif graph.nodes[name].hidden:
                yield f"`{key}` names {name}, which folded node {graph.nodes[name].shown_as} hides"
            elif key == "before" and name == graph.root.id:
                yield f"`{key}` names the root, which has no rank"


def _list(value: Json, least: int, what: str) -> list[Json]:
    if not isinstance(value, list) or len(value) < least:
        raise ValueError(f"{brief(value)} is not {what}")
    return value


def _group(value: Json) -> Group:
    members = value if isinstance(value, list) else [value]
    if not members or any(type(member) not in (str, int) for member in members):
        raise ValueError(f"{brief(value)} is neither an id nor a list of ids")
    return tuple(map(str, members))


def _chains(value: Json) -> tuple[Chain, ...]:
    chain = 'a chain of two or more ids or blocks; write [["a", "b"]] for one chain'
    return tuple(tuple(map(_group, _list(one, 2, chain))) for one in _list(value, 0, "a list of chains"))


def _sccs(value: Json) -> dict[str, tuple[Group, ...]]:
    return {
        key: tuple(map(_group, _list(one, 1, "a list of blocks")))
        for key, one in shapes.mapping(value).items()
    }


def _metric(name: Json) -> str:
    if name not in METRICS:
        raise ValueError(f"unknown metric {name!r}. {suggest(str(name), METRICS)}")
    return str(name)


def _tolerance(value: Json) -> float:
    # World coordinates are sums, so nothing finer than their rounding can be told apart.
    return max(float(length(value)), 1e-9)


def _hints(value: Json) -> Json:
    if not isinstance(value, bool) and value != "exact":
        raise ValueError(f'{brief(value)} is not true or false or "exact"')
    return value


def parse_allow(value: Json) -> tuple[str, ...]:
    """Returns the names of the findings that are to be notes. Raises ValueError."""
    for name in _list(value, 0, 'a list of findings, such as ["layout-unrouted"]'):
        if name not in NAMES:
            raise ValueError(
                f"{brief(name)} is not the name of a layout finding. {suggest(str(name), NAMES)}"
            )
    return tuple(value)


_PARSERS: dict[str, shapes.Parser] = {
    "above": _chains,
    "before": _chains,
    "sccs": _sccs,
    "max": lambda value: {_metric(name): length(limit) for name, limit in shapes.mapping(value).items()},
    "no_worse": lambda value: tuple(map(_metric, _list(value, 0, "a list of metrics"))),
    "hints": _hints,
    "ranks": shapes.one_of("listed", "all"),
    "exact": shapes.flag,
    "traceable": shapes.flag,
    "clearance": length,
    "label_distance": length,
    "allow": parse_allow,
    "tolerance": _tolerance,
}
