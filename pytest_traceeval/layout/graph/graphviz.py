"""A `.dot` or `.gv` file as a graph in ELK JSON. The user's own `dot` parses it and sizes its nodes."""

import json
import subprocess
from collections import Counter
from collections.abc import Iterator

from ...suites.suite import Suite
from ...values.canonical import Json
from .options import RANKDIRS

_POINTS_PER_INCH = 72
_ROUTINGS = {"ortho": "ORTHOGONAL", "polyline": "POLYLINE"}


def read_dot(suite: Suite, text: str) -> Json:
    """Returns the graph in a Graphviz file, without positions. Raises ValueError with the cause."""
    try:
        done = subprocess.run(
            ["dot", "-Tjson"],
            input=text.encode(),
            capture_output=True,
            timeout=suite.timeout,
            cwd=suite.folder,
        )
    except FileNotFoundError:
        raise ValueError("reading it needs Graphviz, but `dot` is not on the PATH") from None
    except subprocess.TimeoutExpired:
        raise ValueError(f"dot did not read it within {suite.timeout:g} s (timeout)") from None
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").replace("<stdin>: ", "").split())
        raise ValueError(f"dot cannot read it: {said}")
    try:
        return _as_elk(json.loads(done.stdout.decode(errors="replace"), strict=False))
    except json.JSONDecodeError:
        raise ValueError("it must hold exactly one graph") from None


def _as_elk(drawn: Json) -> Json:
    # dot lists subgraphs before nodes, and refers to both by their place in this list.
    objects = drawn.get("objects", [])
    subgraphs, nodes = objects[: drawn["_subgraph_cnt"]], objects[drawn["_subgraph_cnt"] :]
    names = Counter[str]()
    shapes = {node["_gvid"]: _node(node, _free(node["name"], names)) for node in nodes}
    options = {"elk.direction": RANKDIRS.get(drawn.get("rankdir", "TB").upper(), "DOWN")}
    if drawn.get("splines") in _ROUTINGS:
        options["elk.edgeRouting"] = _ROUTINGS[drawn["splines"]]
    root = {"id": _free("root", names), "layoutOptions": options, "children": []}
    clusters: dict[str, Json] = {}
    placed: set[int] = set()

    def fill(parent: Json, holder: Json, inner: list[int]) -> None:
        for subgraph in (subgraphs[index] for index in inner):
            below = subgraph.get("subgraphs", [])
            if "bb" in subgraph and subgraph.get("nodes") and _is_cluster(subgraph):
                cluster = {"id": _free(subgraph["name"], names), **_title(subgraph), "children": []}
                fill(cluster, subgraph, below)
                if cluster["children"]:
                    parent["children"].append(clusters.setdefault(subgraph["name"], cluster))
            else:
                fill(parent, {}, below)
        own = [index for index in sorted(holder.get("nodes", ())) if index not in placed]
        placed.update(own)
        parent["children"] += [shapes[index] for index in own]

    nested = {index for subgraph in subgraphs for index in subgraph.get("subgraphs", ())}
    fill(root, {"nodes": list(shapes)}, [index for index in range(len(subgraphs)) if index not in nested])
    if clusters:
        options["elk.hierarchyHandling"] = "INCLUDE_CHILDREN"
    ends = clusters if drawn.get("compound", "").lower() == "true" else {}
    return root | {"edges": list(_edges(drawn, shapes, ends))}


def _free(name: str, uses: Counter[str]) -> str:
    """Returns `name`, numbered if it is taken: Graphviz lets a node and a cluster share one, unlike ELK."""
    uses[name] += 1
    return name if uses[name] == 1 else _free(f"{name}~{uses[name]}", uses)


def _is_cluster(subgraph: Json) -> bool:
    return bool(subgraph["name"].lower().startswith("cluster") or subgraph.get("cluster") == "true")


def _node(node: Json, name: str) -> Json:
    size = {key: round(float(node[key]) * _POINTS_PER_INCH, 2) for key in ("width", "height")}
    return {"id": name, **size, **_title(node)}


def _title(element: Json) -> Json:
    return {"labels": [{"text": label["text"]}]} if (label := _label(element)) else {}


def _label(element: Json) -> Json:
    """Returns a label's text and size, read from dot's drawing operations, or None if it has no text."""
    lines, height, size = [], 0, 14
    for operation in element.get("_ldraw_", ()):
        if operation["op"] == "F":
            size = operation["size"]
        elif operation["op"] == "T":
            lines.append(operation)
            height += size
    if not lines:
        return None
    text = "\n".join(line["text"] for line in lines)
    return {"text": text, "width": max(line["width"] for line in lines), "height": height}


def _edges(drawn: Json, shapes: dict[int, Json], clusters: dict[str, Json]) -> Iterator[Json]:
    names = Counter[str]()
    for edge in sorted(drawn.get("edges", ()), key=lambda edge: edge["_gvid"]):
        source, target = (
            (clusters.get(edge.get(f"l{end}")) or shapes[edge[end]])["id"] for end in ("tail", "head")
        )
        name = edge.get("id") or f"{source}{'->' if drawn['directed'] else '--'}{target}"
        found: Json = {"id": _free(name, names), "sources": [source], "targets": [target]}
        if label := _label(edge):
            found["labels"] = [label]
        if not drawn["directed"] or edge.get("constraint", "").lower() in ("false", "no", "0"):
            found["traceeval"] = {"directed": False}
        yield found
