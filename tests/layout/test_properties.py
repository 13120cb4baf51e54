"""The metrics against a count that walks a grid one unit at a time, and knows nothing of segments."""

from collections import Counter
from copy import deepcopy
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.layout.graphs import edge, label, metrics, node, root

quick = settings(max_examples=120, derandomize=True, deadline=None, database=None)
coordinate = st.integers(0, 7)
box = st.tuples(coordinate, coordinate, st.integers(1, 3), st.integers(1, 3))
ENDS = ["n0", "n1", "n2", "p0", "p1"]


@st.composite
def walks(draw):
    points = [draw(st.tuples(coordinate, coordinate))]
    for across, to in draw(st.lists(st.tuples(st.booleans(), coordinate), min_size=1, max_size=5)):
        points.append((to, points[-1][1]) if across else (points[-1][0], to))
    return points


@st.composite
def graphs(draw):
    nodes = [node(f"n{i}", *shape) for i, shape in enumerate(draw(st.lists(box, min_size=3, max_size=5)))]
    for i in (0, 1):
        nodes[i]["ports"] = [node(f"p{i}", 0, 0, 1, 1)]
    end = st.sampled_from(ENDS)
    drawn = draw(st.lists(st.tuples(end, end, walks(), st.lists(box, max_size=1)), min_size=2, max_size=5))
    edges = [
        edge(f"e{i}", source, target, *walk, labels=[label("t", *shape) for shape in labels])
        for i, (source, target, walk, labels) in enumerate(drawn)
    ]
    return root(*nodes, edges=edges) | {"width": 9, "height": 9}


def cells(shape):
    x, y = shape["x"], shape["y"]
    return {(x + i, y + j) for i in range(shape["width"]) for j in range(shape["height"])}


class Walk:
    def __init__(self, raw):
        (part,) = raw["sections"]
        self.points = [(part["startPoint"]["x"], part["startPoint"]["y"])]
        for goal in (*part["bendPoints"], part["endPoint"]):
            while (here := self.points[-1]) != (goal["x"], goal["y"]):
                steps = [(goal[key] > at) - (goal[key] < at) for key, at in zip("xy", here, strict=True)]
                self.points.append((here[0] + steps[0], here[1] + steps[1]))
        self.steps = Counter(frozenset(pair) for pair in pairwise(self.points))
        triples = zip(self.points, self.points[1:], self.points[2:], strict=False)
        self.bends = [b for a, b, c in triples if (a[0] + c[0], a[1] + c[1]) != (2 * b[0], 2 * b[1])]
        self.terminals = {self.points[0], self.points[-1]}
        self.vertices = {*self.bends, *self.terminals}
        self.ends = raw["sources"] + raw["targets"]
        self.labels = raw["labels"]

    def enters(self, shape):
        middles = [((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in self.steps]
        return any(
            0 < x - shape["x"] < shape["width"] and 0 < y - shape["y"] < shape["height"]
            for x, y in self.points + middles
        )


def brute_force(graph):
    total = Counter()
    nodes, drawn = graph["children"], [Walk(raw) for raw in graph["edges"]]
    one_net = any({"p0", "p1"} == set(walk.ends) for walk in drawn)
    for a, b in combinations(drawn, 2):
        ports = [{end for end in walk.ends if end[0] == "p"} for walk in (a, b)]
        common = a.steps.keys() & b.steps.keys()
        if ports[0] & ports[1] or (one_net and all(ports)):
            total["shared_related"] += len(common)
            continue
        total["shared"] += len(common)
        total["shared_raw"] += sum(a.steps[step] * b.steps[step] for step in common)
        for point in (set(a.points) & set(b.points)) - (a.terminals & b.terminals):
            if sum(point in step for step in common) < 2:
                total[
                    ("crossings", "t_contacts", "bend_contacts")[
                        (point in a.vertices) + (point in b.vertices)
                    ]
                ] += 1
    for walk in drawn:
        total["route_length"] += len(walk.points) - 1
        total["retraced"] += len(walk.points) - 1 - len(walk.steps)
        total["bends"] += len(walk.bends)
        own = {end.replace("p", "n") for end in walk.ends}
        total["penetrations"] += sum(walk.enters(shape) for shape in nodes if shape["id"] not in own)
        boxes = [
            nodes[int(end[1])] | ({"width": 1, "height": 1} if end[0] == "p" else {}) for end in walk.ends
        ]
        total["detached"] += not all(
            0 <= x - shape["x"] <= shape["width"] and 0 <= y - shape["y"] <= shape["height"]
            for (x, y), shape in zip((walk.points[0], walk.points[-1]), boxes, strict=True)
        )
        for text in walk.labels:
            total["label_node"] += sum(bool(cells(text) & cells(shape)) for shape in nodes)
            total["label_edge"] += sum(other.enters(text) for other in drawn if other is not walk)
    labels = [text for walk in drawn for text in walk.labels]
    total["label_label"] = sum(bool(cells(a) & cells(b)) for a, b in combinations(labels, 2))
    total["overlaps"] = sum(bool(cells(a) & cells(b)) for a, b in combinations(nodes, 2))
    total["escapes"] = sum(not cells(shape) <= cells(graph) for shape in nodes)
    total.update(nodes=len(nodes), edges=len(drawn), area=81)
    return total


@quick
@given(graphs())
def test_metrics_agree_with_a_brute_force_count(graph):
    found, counted = metrics(graph), brute_force(graph)
    assert found == {name: counted[name] for name in found}


@quick
@given(graphs(), st.floats(-1e6, 1e6), st.floats(-1e6, 1e6), st.randoms(use_true_random=False))
def test_metrics_do_not_change_under_translation_or_storage_order(graph, x, y, random):
    other = deepcopy(graph) | {"x": x, "y": y}
    random.shuffle(other["children"])
    random.shuffle(other["edges"])
    assert metrics(other) == pytest.approx(metrics(graph), abs=1e-6)
