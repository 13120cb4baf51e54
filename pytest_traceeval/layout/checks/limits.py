"""`max` and `no_worse`: metrics against their limits, and against stored runs."""

from collections.abc import Iterator, Mapping, Sequence

from ..drawing.metrics import LENGTHS, METRICS
from ..graph.geometry import shown
from ..observing import Observed
from .faults import Fault

COSTS = tuple(name for name in METRICS if name not in ("nodes", "edges"))
_MEASURED = ("area", "route_length", *LENGTHS)
_NAMED_PLACES = 3


def check_limits(seen: Observed) -> Iterator[Fault]:
    """Find each metric that is over its limit in `max`."""
    for name, limit in seen.table.max.items():
        if _exceeds(seen, name, limit):
            text = f"{name} is {shown(seen.metrics[name].value)}, over the limit of {shown(limit)}"
            yield _placed(seen, "layout-limit", name, text)


def worsened(seen: Observed, run: str, stored: Mapping[str, float], names: Sequence[str]) -> Iterator[Fault]:
    """Find which of the named metrics are worse than in a stored run."""
    for name in names:
        if name in stored and _exceeds(seen, name, stored[name]):
            text = f"{name} {shown(stored[name])} in {run} -> {shown(seen.metrics[name].value)}"
            yield _placed(seen, "layout-regression", name, text)


def _exceeds(seen: Observed, name: str, limit: float) -> bool:
    slack = max(seen.table.tolerance, limit * 1e-12) if name in _MEASURED else 0
    return seen.metrics[name].value > limit + slack


def _placed(seen: Observed, finding: str, metric: str, text: str) -> Fault:
    places = seen.metrics[metric].places
    who = [" with ".join(place.get("edges", []) + place.get("nodes", [])) for place in places[:_NAMED_PLACES]]
    if len(places) > _NAMED_PLACES:
        who.append(f"{len(places) - _NAMED_PLACES:,} more")
    edges = dict.fromkeys(edge for place in places for edge in place.get("edges", ()))
    nodes = dict.fromkeys(node for place in places for node in place.get("nodes", ()))
    paths = (*map(seen.drawn.edge_path, edges), *map(seen.drawn.node_path, nodes))
    return Fault(finding, f"{text} ({'; '.join(who)})" if who else text, paths)
