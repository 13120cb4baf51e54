"""A laid-out graph with everything that was found in it, and its metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum

from ..suites.kind import Metric
from ..values.canonical import Json
from .collector import collector_paused
from .elk import read_graph
from .geometry import TOLERANCE, length_of
from .graph import Graph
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
class Drawing:
    graph: Graph
    meetings: Sequence[Meeting]
    sharings: Sequence[Sharing]
    violations: Sequence[Violation]


@collector_paused()
def read_drawing(value: Json, tolerance: float = TOLERANCE) -> Drawing:
    """Raises `Malformed`."""
    graph = read_graph(value, tolerance)
    lines = lines_of(graph, tolerance)
    return Drawing(graph, *trace(graph, lines, tolerance), find_violations(graph, lines, tolerance))


@collector_paused()
def measure(drawing: Drawing) -> dict[str, Metric]:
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
    ids = {"nodes": list(violation.nodes), "edges": list(violation.edges)}
    return {sort: some for sort, some in ids.items() if some} | {
        "at": list(violation.at),
        "message": violation.text,
    }
