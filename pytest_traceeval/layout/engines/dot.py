"""Graphviz `dot`. Its unit is the point, and its y axis runs upwards."""

import json
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import ceil, dist
from typing import Any

from ...errors import Unsupported
from .sketch import Link, Placement, Sketch

_POINTS_PER_INCH = 72
# dot finds where a curve meets a box by bisection, and gives up this close to it.
_CLIPPING = 1
_SPLINES = {"ORTHOGONAL": "ortho", "POLYLINE": "polyline"}


@dataclass(frozen=True)
class Dot:
    """Lays a sketch out with Graphviz's `dot`, which is given the options as graph attributes."""

    options: Mapping[str, Any]

    def __call__(self, sketch: Sketch) -> Placement:
        attributes = {
            "rankdir": sketch.flow,
            "compound": True,
            "splines": _SPLINES.get(sketch.routing, "spline"),
            **self.options,
        }
        flags = [
            f"-G{key}={str(value).lower() if isinstance(value, bool) else value}"
            for key, value in attributes.items()
        ]
        source = "\n".join(_source(sketch))
        done = subprocess.run(["dot", "-Tjson0", *flags], input=source, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"dot exited with code {done.returncode}: {done.stderr.strip()}")
        # Without curves, dot's control points lie on the polyline itself.
        curved = attributes["splines"] not in ("ortho", "polyline")
        if curved and sketch.routing in _SPLINES:
            raise Unsupported(f"the graph asks for {sketch.routing} routes, and the options for curves")
        return _placement(sketch, json.loads(done.stdout), curved)


def _source(sketch: Sketch) -> Iterator[str]:
    """Yields the sketch in the DOT language. Only numbers go into it, so no id or label needs quoting."""
    children: dict[int | None, list[int]] = {}
    for index, shape in enumerate(sketch.shapes):
        children.setdefault(shape.parent, []).append(index)

    def nodes(parent: int | None) -> Iterator[str]:
        for index in children.get(parent, ()):
            shape = sketch.shapes[index]
            if shape.holds:
                title = _blank(1, shape.header) if shape.header else '""'
                yield from (f"subgraph cluster{index} {{ label={title}", *nodes(index), "}")
            else:
                width, height = shape.width / _POINTS_PER_INCH, shape.height / _POINTS_PER_INCH
                yield f"n{index} [width={width:f}, height={height:f}]"

    def leaf(index: int) -> int:
        return leaf(children[index][0]) if index in children else index

    yield from ('digraph { node [shape=box, fixedsize=true, label=""]; edge [dir=none]', *nodes(None))
    for index, link in enumerate(sketch.links):
        yield f"n{leaf(link.source)} -> n{leaf(link.target)} [id=e{index}, {', '.join(_edge(sketch, link))}]"
    yield "}"


def _edge(sketch: Sketch, link: Link) -> Iterator[str]:
    yield f"constraint={str(link.directed).lower()}"
    for key, end, other in (("ltail", link.source, link.target), ("lhead", link.target, link.source)):
        if sketch.shapes[end].holds:
            inner: int | None = other
            while inner is not None and inner != end:
                inner = sketch.shapes[inner].parent
            if inner == end:
                raise Unsupported(
                    f"dot cannot join a parent to itself or its contents, as edge {link.id} does"
                )
            yield f"{key}=cluster{end}"
    if link.label:
        yield f"label={_blank(*link.label)}"


def _blank(width: float, height: float) -> str:
    """An empty label that takes this much room."""
    size = f'FIXEDSIZE="TRUE" WIDTH="{max(1, ceil(width))}" HEIGHT="{max(1, ceil(height))}"'
    return f'<<TABLE BORDER="0" CELLPADDING="0" CELLSPACING="0" {size}><TR><TD></TD></TR></TABLE>>'


def _placement(sketch: Sketch, drawn: Any, curved: bool) -> Placement:
    def numbers(text: str) -> list[float]:
        return [float(part) for part in text.split(",")]

    left, bottom, right, top = numbers(drawn.get("bb", "0,0,0,0"))

    def point(text: str) -> list[float]:
        x, y = numbers(text)[:2]
        return [round(x - left, 4), round(top - y, 4)]

    objects = {found["name"]: found for found in drawn.get("objects", ())}
    boxes = []
    for index, shape in enumerate(sketch.shapes):
        if shape.holds:
            x0, y0, x1, y1 = numbers(objects[f"cluster{index}"]["bb"])
            boxes.append([x0 - left, top - y1, x1 - x0, y1 - y0])
        else:
            x, y = point(objects[f"n{index}"]["pos"])
            boxes.append([x - shape.width / 2, y - shape.height / 2, shape.width, shape.height])
    by_id = {edge["id"]: edge for edge in drawn.get("edges", ())}
    edges = [by_id.get(f"e{index}", {}) for index in range(len(sketch.links))]
    routes = [[point(text) for text in edge.get("pos", "").replace(";", " ").split()] for edge in edges]
    for link, route in zip(sketch.links, routes, strict=True):
        if route:
            source, target = boxes[link.source], boxes[link.target]
            # With `splines=curved`, dot lists some routes from their head.
            if max(_gap(route[-1], source), _gap(route[0], target)) <= _CLIPPING < _gap(route[0], source):
                route.reverse()
            route[0], route[-1] = _met(route[0], source), _met(route[-1], target)
    labels = [point(edge["lp"]) if "lp" in edge else None for edge in edges]
    return Placement([right - left, top - bottom], boxes, routes, labels, curved)


def _met(tip: list[float], box: list[float]) -> list[float]:
    """Returns a route's end, moved onto its box if dot only just missed the box."""
    return _nearest(tip, box) if _gap(tip, box) <= _CLIPPING else tip


def _gap(tip: list[float], box: list[float]) -> float:
    return dist(tip, _nearest(tip, box))


def _nearest(tip: list[float], box: list[float]) -> list[float]:
    return [min(max(tip[axis], box[axis]), box[axis] + box[axis + 2]) for axis in (0, 1)]
