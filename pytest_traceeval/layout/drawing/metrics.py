"""A laid-out graph with everything that was found in it, and its metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

from ...suites.suite import Metric
from ...values.canonical import Json
from ..graph.collector import collector_paused
from ..graph.elk import read_graph
from ..graph.geometry import TOLERANCE, length_of
from ..graph.model import Graph
from ..graph.options import LENIENT, Dialect
from .labels import collisions, placed_labels, strays
from .traceable import untraceable
from .tracing import MEETINGS, Meeting, Sharing, lines_of, trace
from .violations import Violation, find_violations

LENGTHS = ("shared_raw", "shared", "shared_related", "retraced")
FAULTS = (
    "label_node",
    "label_edge",
    "label_label",
    "overlaps",
    "escapes",
    "unrouted",
    "detached",
    "penetrations",
    "header_hits",
)
METRICS = ("nodes", "edges", "area", "route_length", "bends", *MEETINGS, *LENGTHS, *FAULTS)


@dataclass(frozen=True)
class Strictness:
    """The optional checks of a drawing that a suite has turned on."""

    clearance: float = 0
    traceable: bool = False
    label_distance: float | None = None
    anchors: frozenset[str] = frozenset()
    """The ports that the input has placed."""
    dialect: Dialect = LENIENT


@dataclass(frozen=True)
class Drawing:
    """A laid-out graph, with where its routes meet, what they share, and its violations."""

    graph: Graph
    meetings: Sequence[Meeting]
    sharings: Sequence[Sharing]
    violations: Sequence[Violation]


_PLAIN = Strictness()


@collector_paused()
def read_drawing(value: Json, tolerance: float = TOLERANCE, rules: Strictness = _PLAIN) -> Drawing:
    """Reads a laid-out graph and looks for its faults. Raises `Malformed`."""
    graph = read_graph(value, tolerance, rules.dialect)
    lines = lines_of(graph, tolerance + rules.clearance / 2)
    labels = placed_labels(graph, of_nodes=rules.traceable)
    found = [*find_violations(graph, lines, tolerance), *collisions(graph, labels, lines, tolerance)]
    if rules.traceable:
        found += untraceable(graph, labels, lines, rules.anchors, tolerance)
    if rules.label_distance is not None:
        found += strays(graph, placed_labels(graph, of_nodes=True), rules.label_distance, tolerance)
    # A route may enter one box with several segments; the first stands for them all.
    first = {violation.identity: violation for violation in reversed(found)}
    violations = sorted(first.values(), key=lambda violation: (violation.finding, violation.text))
    return Drawing(graph, *trace(graph, lines, tolerance, rules.clearance), violations)


@collector_paused()
def measure(drawing: Drawing) -> dict[str, Metric]:
    """Returns every metric by name, each with the places that it counted."""
    graph = drawing.graph
    routes = [edge.route for edge in graph.visible_edges if edge.route]
    places: dict[str, list[Json]] = {name: [] for name in (*MEETINGS, *LENGTHS, *FAULTS)}
    for meeting in drawing.meetings:
        places[meeting.metric].append({"edges": list(meeting.edges), "at": list(meeting.at)})
    for sharing in drawing.sharings:
        place = {"edges": list(sharing.edges), "length": sharing.length, "runs": sharing.runs}
        places[sharing.metric].append(place)
        if sharing.metric == "shared":
            places["shared_raw"].append(place | {"length": sharing.raw_length})
    for violation in drawing.violations:
        if violation.metric:
            places[violation.metric].append(place_of(violation))

    values: dict[str, float] = {name: len(found) for name, found in places.items()}
    values |= {name: fsum(place["length"] for place in places[name]) for name in LENGTHS}
    values |= {
        "nodes": len(graph.visible_nodes),
        "edges": len(graph.visible_edges),
        "area": graph.root.raw.get("width", 0) * graph.root.raw.get("height", 0),
        "route_length": fsum(length_of(route.segments) for route in routes),
        "bends": sum(len(route.bends) for route in routes),
        "detached": len({place["edges"][0] for place in places["detached"]}),
    }
    return {name: Metric(values[name], places.get(name, ())) for name in METRICS}


def place_of(violation: Violation) -> dict[str, Json]:
    """Returns a violation as the JSON report gives it."""
    ids = {"nodes": list(violation.nodes), "edges": list(violation.edges)}
    return {sort: some for sort, some in ids.items() if some} | {
        "at": list(violation.at),
        "message": violation.text,
    }
