"""Every way to corrupt one field or element of a layout, and the sorts of corruption that leave it valid.

`python -m tests.boundary_order.corruptions` tries them all. The test tries a seeded sample of each shape.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import shapely

from pytest_traceeval.findings import Rejected
from pytest_traceeval.layout.judging import faults_of, judge
from pytest_traceeval.layout.observing import observe
from pytest_traceeval.reference.layouts import boundary_order
from pytest_traceeval.suites.project import Project
from pytest_traceeval.suites.reading.catalog import Catalog
from pytest_traceeval.suites.settings.loading import read_suite
from pytest_traceeval.suites.suite import Control
from tests.layout.graphs import elements
from tests.project import CHECKOUT

KEYS = sorted(path.stem for path in (CHECKOUT / "cases/boundary-order").glob("*.json"))
MISSED = "missed"
STEPS = (1, 7, 60, 900)
LABEL_DISTANCE = 24


@dataclass(frozen=True)
class Corruption:
    verb: str
    path: tuple
    apply: Callable
    """Is given the object or list that holds the last step of the path, and that step."""

    @property
    def shape(self):
        """Such as "move edges.labels.x": the verb, and the path without positions and nesting."""
        steps = [step for step in self.path if isinstance(step, str)]
        while steps[:1] == ["children"] and steps[1:2] in (["children"], ["edges"]):
            del steps[0]
        return f"{self.verb} {'.'.join(steps)}"

    def of(self, output):
        """A corrupted copy, which shares with the original all that lies off the path."""
        holder = corrupted = copy(output)
        for step in self.path[:-1]:
            holder[step] = copy(holder[step])
            holder = holder[step]
        self.apply(holder, self.path[-1])
        return corrupted


def _setting(value):
    return lambda holder, key: holder.__setitem__(key, value)


def _trading(other, *keys):
    """Swaps two members of a list, or only these keys of them."""

    def trade(members, index):
        members[index], members[other] = copy(members[index]), copy(members[other])
        for key in keys:
            members[index][key], members[other][key] = members[other][key], members[index][key]
        if not keys:
            members[index], members[other] = members[other], members[index]

    return trade


def corruptions(value, chance, path=()):
    if isinstance(value, dict):
        yield Corruption("add", (*path, "deleted"), _setting(True))
        for one, other in (("sources", "targets"), ("startPoint", "endPoint")):
            if one in value:
                turned = {one: value[other], other: value[one]}
                yield Corruption("swap", (*path, one), lambda holder, _, turned=turned: holder.update(turned))
    if isinstance(value, list) and value:
        yield from _of_list(value, chance, path)
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        here = (*path, key)
        yield Corruption("drop", here, lambda holder, key: holder.pop(key))
        if isinstance(member, dict | list):
            yield from corruptions(member, chance, here)
        elif isinstance(member, str):
            yield Corruption("rename", here, _setting(f"{member}~"))
        elif isinstance(member, bool):
            yield Corruption("swap", here, _setting(not member))
        else:
            step = chance.choice(STEPS) * chance.choice((1, -1))
            yield Corruption("move" if key in ("x", "y") else "resize", here, _setting(member + step or 0.5))


def _of_list(members, chance, path):
    twin = chance.choice(members)
    twin = twin | {"id": "twin"} if isinstance(twin, dict) and "id" in twin else twin
    yield Corruption("add", (*path, 0), lambda holder, _: holder.append(twin))
    for index, member in enumerate(members):
        others = [i for i, other in enumerate(members) if other != member]
        if others:
            yield Corruption("swap", (*path, index), _trading(chance.choice(others)))
        for keys in (("x", "y"), ("labels",), ("sections",), ("targets",), ("block",), ("owner",)):
            if isinstance(member, dict) and keys[0] in member and path[-1] != "bendPoints":
                unlike = [i for i in others if any(members[i].get(k, member[k]) != member[k] for k in keys)]
                if unlike:
                    yield Corruption(
                        f"swap {keys[0]} of", (*path, index), _trading(chance.choice(unlike), *keys)
                    )


def is_sound(output):
    """A second opinion on the geometry, from Shapely. It shares no code with the judge."""
    boxes, shown_as, lineages, edges, leaves, labels = {}, {}, {}, [], {}, []

    def box(shape, x, y):
        x, y = x + shape.get("x", 0), y + shape.get("y", 0)
        return shapely.envelope(
            shapely.multipoints([(x, y), (x + shape.get("width", 0), y + shape.get("height", 0))])
        )

    def visit(node, x, y, lineage, fold):
        own = boxes[node["id"]] = box(node, x, y)
        x, y = own.bounds[:2]
        for part in (node, *node.get("ports", ())):
            shown_as[part["id"]], lineages[part["id"]] = fold or part["id"], lineage
        edges.extend(node.get("edges", ()))
        if not fold:
            boxes.update({port["id"]: box(port, x, y) for port in node.get("ports", ())})
            labels.extend((box(label, x, y), own) for label in node.get("labels", ()))
            fold = node["id"] if node.get("traceeval", {}).get("folded") else None
            if fold or not node.get("children"):
                leaves[node["id"]] = own
            if not all(boxes[p["id"]].intersects(own.boundary) for p in node.get("ports", ())):
                return False
            if lineage and not boxes[lineage[-1]].covers(own):
                return False
        return all(visit(child, x, y, (*lineage, node["id"]), fold) for child in node.get("children", ()))

    if not visit(output, 0, 0, (), None):
        return False
    page = boxes[output["id"]]
    x, y = page.bounds[:2]
    solid = shapely.union_all([leaf.buffer(-0.01) for leaf in leaves.values()])
    for edge in edges:
        ends = [shown_as[edge[role][0]] for role in ("sources", "targets")]
        if ends[0] == ends[1] != edge["sources"][0]:
            continue
        points = [
            (x + point["x"], y + point["y"])
            for section in edge["sections"]
            for point in (section["startPoint"], *section.get("bendPoints", ()), section["endPoint"])
        ]
        line = shapely.LineString(points)
        reaches = all(
            boxes[end].intersects(shapely.Point(tip))
            for end, tip in zip(ends, (points[0], points[-1]), strict=True)
        )
        if not reaches or line.intersects(solid) or not page.covers(line):
            return False
        placed = [box(label, x, y) for label in edge.get("labels", ())]
        if any(label.intersects(solid) for label in placed):
            return False
        labels += [(label, line) for label in placed]
    if any(label.distance(owner) > LABEL_DISTANCE for label, owner in labels):
        return False
    return not any(a.intersection(b).area for a, b in combinations(leaves.values(), 2))


def _meaning(output):
    """The output less all that is optional or free text, with its diagnostics as sets."""

    def plain(value):
        if isinstance(value, list):
            return [plain(member) for member in value]
        if not isinstance(value, dict):
            return value
        free = ("id",) if "startPoint" in value else ()
        return {k: plain(v) for k, v in value.items() if k not in free and (k, v) not in DEFAULTS}

    said = output.get("diagnostics", {})
    return (
        plain({key: value for key, value in output.items() if key != "diagnostics"}),
        {(hint["edge"], hint["owner"], frozenset(hint["block"])) for hint in said.get("hints", ())},
        {frozenset(conflict["edges"]) for conflict in said.get("conflicts", ())},
        {frozenset(map(frozenset, tie["blocks"])) for tie in said.get("ties", ())},
    )


DEFAULTS = [("container", "root"), ("bendPoints", []), ("x", 0), ("y", 0)]
# Why each sort leaves a valid layout is in the manual's page on the suite.
GEOMETRY = {
    "another route": r"\w+ edges\.sections\.(bendPoints|\w+Points?\.[xy]|startPoint)|swap sections of edges",
    "a label moved": r"(move|drop) (edges|children)\.labels\.[xy]|swap labels of edges",
    "a node or free port moved": r"(move|drop) children\.(ports\.)?[xy]|swap x of children(\.ports)?",
    "a parent resized": r"resize (children\.)?(width|height)",
}


def _is_optional(dropped, output):
    """Whether the edge of the one dropped hint is still named, or ends at a sibling of its owner."""
    [(name, owner, block)] = dropped
    families = [{child["id"] for child in parent.get("children", ())} for parent in elements(output)]
    still_named = any(hint["edge"] == name for hint in output["diagnostics"]["hints"])
    return still_named or any(block | {owner} <= family for family in families)


def sort_of(corruption, was, corrupted):
    """The sort of a corruption that leaves a valid layout, or MISSED. `was` is the original's meaning."""
    now = _meaning(corrupted)
    if was == now:
        return "the same meaning"
    if was[:2] == now[:2] and corruption.verb == "drop":
        return "a conflict or tie that the graph does not force"
    if (
        was[0] == now[0]
        and corruption.shape == "drop diagnostics.hints"
        and _is_optional(was[1] - now[1], corrupted)
    ):
        return "an optional hint"
    sorts = [sort for sort, shapes in GEOMETRY.items() if re.fullmatch(shapes, corruption.shape)]
    return sorts[0] if sorts and is_sound(corrupted) else MISSED


@cache
def _suite():
    project = Project(CHECKOUT, CHECKOUT / "snapshots")
    suite = read_suite(CHECKOUT / "cases/boundary-order/traceeval.toml", project)
    return suite, Catalog(suite).by_key


def _is_caught(suite, case, output, baseline):
    try:
        seen = observe(suite, case, output)
    except Rejected as rejected:
        return any(found.name.startswith("layout-") for found in (rejected.finding, *rejected.also))
    # One fault is enough, and the judge would go on to find them all. The suite allows none.
    known = {violation.identity for violation in baseline.observed.drawing.violations}
    if not seen.table.allow and (fault := next(faults_of(seen, baseline.observed, known), None)):
        return fault.name.startswith("layout-")
    return any(found.fails and found.name.startswith("layout-") for found in judge(seen, baseline))


def outcomes(key, per_shape=None):
    """Yields each corruption of a fixture's output, with "caught", or else with the sort that it is of."""
    suite, cases = _suite()
    case, chance = cases[key], random.Random(key)
    output = boundary_order.layout(case.input)
    # The candidate's own output is the baseline, so that no fault of `run02` can pass as known.
    seen = observe(suite, case, output)
    baseline = Control(
        "approved", output, seen, {name: metric.value for name, metric in seen.metrics.items()}
    )
    meaning, by_shape = _meaning(output), defaultdict(list)
    for corruption in corruptions(output, chance):
        by_shape[corruption.shape].append(corruption)
    for alike in by_shape.values():
        for corruption in chance.sample(alike, min(per_shape or len(alike), len(alike))):
            corrupted = corruption.of(output)
            caught = _is_caught(suite, case, corrupted, baseline)
            yield corruption, "caught" if caught else sort_of(corruption, meaning, corrupted)


if __name__ == "__main__":
    tally = Counter()
    for fixture in KEYS:
        for tried, outcome in outcomes(fixture):
            tally[outcome] += 1
            if outcome == MISSED:
                print(fixture, tried.verb, tried.path)
    print(f"{tally.total():,} corruptions", *(f"{n:>8,} {sort}" for sort, n in tally.most_common()), sep="\n")
