"""Each rule by which options are read, against the engine itself."""

import pytest

from pytest_traceeval.layout.graph.elk import read_graph
from pytest_traceeval.layout.graph.options import LENIENT, Dialect
from pytest_traceeval.layout.judging import judge
from pytest_traceeval.layout.observing import observed
from pytest_traceeval.layout.table import Table
from tests.layout.graphs import changed, edge, failures, find, label, node, root, section

D, H, A = "elk.direction", "elk.hierarchyHandling", "elk.algorithm"
ALL = "INCLUDE_CHILDREN"


def leaf(name, **more):
    return {"id": name, "width": 30, "height": 30, **more}


def level(name, *inner):
    ends = f"{name}1", f"{name}2"
    return {"id": name, "children": [*map(leaf, ends), *inner], "edges": [edge(f"{name}e", *ends)]}


def nested(r=None, p=None, q=None, **changes):
    options = {
        name: {"layoutOptions": own} for name, own in zip("rpq", (r, p, q), strict=True) if own is not None
    }
    return changed(changed(level("r", level("p", level("q"))), **options), **changes)


def verdict(given, drawn, dialect, **table):
    seen = observed(Table(**table), read_graph(given, dialect=dialect), drawn)
    return {found.name: found.fails for found in judge(seen)}


def drawn_directions(drawn):
    def direction(name):
        dx, dy = (find(drawn, f"{name}2")[key] - find(drawn, f"{name}1")[key] for key in "xy")
        return ("RIGHT" if dx > 0 else "LEFT") if abs(dx) > abs(dy) else ("DOWN" if dy > 0 else "UP")

    return [direction(name) for name in "rpq"]


OWN = {
    "not inherited": nested({D: "DOWN"}),
    "each its own": nested({D: "DOWN"}, {D: "UP"}, {D: "LEFT"}),
    "ignored under INCLUDE_CHILDREN": nested({D: "DOWN", H: ALL}, {D: "UP"}, {D: "LEFT"}),
    "ignored even where the root has none": nested({H: ALL}, {D: "UP"}),
    "heeded again under SEPARATE_CHILDREN": nested(
        {D: "DOWN", H: ALL}, {D: "UP", H: "SEPARATE_CHILDREN"}, {D: "LEFT"}
    ),
    "INHERIT": nested({D: "DOWN", H: ALL}, {D: "UP", H: "INHERIT"}),
    "included from halfway": nested({D: "DOWN"}, {D: "UP", H: ALL}, {D: "LEFT"}),
    "the same algorithm": nested({D: "DOWN", H: ALL}, {D: "UP", A: "org.eclipse.elk.layered"}),
    "another algorithm": nested({D: "DOWN", H: ALL}, {D: "UP", A: "mrtree"}, {D: "LEFT"}),
    "a tree grows down": nested({A: "mrtree"}),
    "a tall aspect ratio": nested({"elk.aspectRatio": 0.5}),
    "the bare key": nested({"direction": "DOWN"}),
    "other tails of the key": nested({"eclipse.elk.direction": "DOWN", "hierarchyHandling": ALL}),
    "lower case": nested({D: "down"}, {D: " UP"}),
    "by number": nested({D: 3}, {D: "2"}, {D: 9}),
    "the later of two keys": nested(
        {D: "DOWN", f"org.eclipse.{D}": "UP"}, {f"org.eclipse.{D}": "UP", D: "left"}
    ),
    "properties alone": changed(nested(), r={"properties": {D: "DOWN"}}),
    "properties beside layoutOptions": changed(nested({}), r={"properties": {D: "DOWN"}}),
}
WITH_DEFAULTS = {
    "for every parent": nested(),
    "less than a parent's own": nested(None, {D: "UP"}, {D: "UNDEFINED"}),
    "more than one that is ignored": nested({D: "up"}, {"direction": "UP"}),
    "beside properties": changed(nested(), p={"properties": {D: "UP"}}),
}


@pytest.mark.parametrize(
    ("graphs", "options"),
    [(OWN, {}), (WITH_DEFAULTS, {D: "DOWN", "elk.edgeRouting": "POLYLINE"})],
    ids=["own", "defaults"],
)
def test_the_direction_of_each_parent_is_the_one_that_elkjs_draws(ask, graphs, options):
    dialect = Dialect("elkjs", options)
    for (rule, given), answer in zip(graphs.items(), ask("elkjs", graphs.values(), options), strict=True):
        nodes = read_graph(given, dialect=dialect).nodes
        assert [nodes[name].options["direction"] for name in "rpq"] == drawn_directions(answer["output"]), (
            rule
        )
        assert "layout-rank" not in verdict(given, answer["output"], dialect, ranks="all", exact=True), rule


def test_for_any_other_subject_a_direction_is_inherited_however_it_is_spelled():
    nodes = read_graph(nested({"direction": "down"}, None, {D: "UP"})).nodes
    assert [nodes[name].options["direction"] for name in "rpq"] == ["DOWN", "DOWN", "UP"]


@pytest.mark.parametrize("engine", ["dagre", "dot"])
def test_dagre_and_dot_have_one_direction_and_rankdir_overrules_it(ask, engine):
    given = nested({D: "LEFT"}, {D: "UP"})
    for options in ({}, {"rankdir": "TB"}):
        [answer] = ask(engine, [given], options)
        nodes = read_graph(given, dialect=Dialect(engine, options)).nodes
        assert [nodes[name].options["direction"] for name in "rpq"] == drawn_directions(answer["output"])


def port(name, **options):
    return {"id": name, "width": 5, "height": 5, "layoutOptions": options}


def flat(*children, edges, **options):
    return {"id": "root", "layoutOptions": options, "children": list(children), "edges": edges}


def looped(activate, *children):
    host = leaf("a", width=100, height=100, ports=[port("p"), port("q")], children=list(children))
    loop = edge("e", "p", "q", layoutOptions={"elk.insideSelfLoops.yo": True})
    return flat(host | {"layoutOptions": {"elk.insideSelfLoops.activate": activate}}, edges=[loop])


def switching(side, allowed=True, key="elk.layered.allowNonFlowPortsToSwitchSides", **options):
    sides = {"elk.port.side": side, key: allowed}
    host = leaf(
        "a", ports=[port("p", **sides), port("q", **sides)], layoutOptions={"portConstraints": "FIXED_SIDE"}
    )
    ends = ("p b", "q c", "a b", "a c")
    return flat(host, leaf("b"), leaf("c"), edges=[edge(e, *e.split()) for e in ends], **options)


def packed(algorithm):
    return flat(leaf("a"), leaf("b"), edges=[edge("e", "a", "b", labels=[label("t")])], algorithm=algorithm)


UNROUTED = {"layout-unrouted": False}
# A graph with its findings, and a twin that does not ask for what ELK did, with the finding that it fails by.
ASKED_FOR = {
    "an inside self-loop": (looped(True), {}, looped(False), "layout-conservation"),
    "an inside self-loop beside a child": (looped("TRUE", leaf("b")), {}, None, None),
    "a port that switches sides": (switching("NORTH"), {}, switching("NORTH", False), "layout-anchor"),
    "the same by its former name": (
        switching("NORTH", key="northOrSouthPort"),
        {},
        switching("NORTH", False),
        "layout-anchor",
    ),
    "the same downwards": (switching("EAST", **{D: "DOWN"}), {}, switching("EAST"), "layout-anchor"),
    "rectpacking": (packed("rectpacking"), UNROUTED, packed("layered"), "layout-unrouted"),
    "box": (packed("elk.box"), UNROUTED, packed("layered"), "layout-unrouted"),
    "noLayout": (
        changed(packed("layered"), e={"layoutOptions": {"noLayout": True}}),
        UNROUTED,
        packed("layered"),
        "layout-unrouted",
    ),
}


def test_what_elkjs_does_on_request_passes_only_where_the_input_asks_for_it(ask):
    answers = ask("elkjs", [given for given, *_ in ASKED_FOR.values()])
    for (rule, (given, findings, twin, name)), answer in zip(ASKED_FOR.items(), answers, strict=True):
        for dialect in (Dialect("elkjs"), LENIENT):
            assert verdict(given, answer["output"], dialect, exact=True, traceable=True) == findings, rule
        if twin:
            assert verdict(twin, answer["output"], Dialect("elkjs"))[name], rule


NO_LAYOUT = {"layoutOptions": {"elk.noLayout": True}}
ROW = flat(
    leaf("a", ports=[port("p", side="EAST"), port("q", side="SOUTH")], labels=[label("A")]),
    leaf("b"),
    leaf("c"),
    {"id": "P", "width": 9, "height": 9, "children": [leaf("x"), leaf("y")], "edges": [edge("xy", "x", "y")]},
    edges=[edge("e", "p", "b", labels=[label("t", 12, 12, 90, 90)])],
)
SIDES = {"portConstraints": "FIXED_SIDE"}
ROW = changed(ROW, a={"layoutOptions": SIDES})
ANCHORED = {"ports": [port("p", side="EAST") | {"x": 30, "y": 10}]}
# What the input asks for, and the finding of the same output for an input that does not ask.
REQUESTS = {
    "an anchor point": ({"p": port("p", side="EAST", anchor="(14, 2.5)")}, "layout-detached"),
    "a node left out": ({"c": NO_LAYOUT | {"x": 20, "y": 20}}, "layout-overlap"),
    "a parent left out": ({"P": NO_LAYOUT}, "layout-unrouted"),
    "a port left out": ({"q": port("q", side="SOUTH", noLayout=True)}, "layout-anchor"),
    "a label left out": ({"e": {"labels": [label("t", 12, 12, 90, 90) | NO_LAYOUT]}}, "layout-label"),
    "a label with no text": ({"e": {"labels": [label("", 12, 12, 90, 90)]}}, "layout-label"),
    "a scaled node": ({"a": {"layoutOptions": SIDES | {"elk.scaleFactor": 0.5}}}, "layout-conservation"),
    "a scaled anchor": (
        {"a": {"layoutOptions": {"portConstraints": "FIXED_POS", "elk.scaleFactor": 0.5}} | ANCHORED},
        "layout-conservation",
    ),
    "a fixed layout": (
        {"P": {"layoutOptions": {"algorithm": "fixed"}}, "y": {"x": 50}},
        "layout-unrouted",
    ),
    "packing beside an edge to a child": (
        {"P": {"layoutOptions": {"algorithm": "rectpacking"}, "edges": [edge("xy", "P", "y")]}},
        "layout-unrouted",
    ),
}


def test_what_elkjs_leaves_out_or_moves_on_request_fails_no_check_of_every_layout(ask):
    graphs = [changed(ROW, **change) for change, _ in REQUESTS.values()]
    for (rule, (_, name)), given, answer in zip(REQUESTS.items(), graphs, ask("elkjs", graphs), strict=True):
        assert not any(verdict(given, answer["output"], Dialect("elkjs"), exact=True).values()), rule
        seen = observed(Table(), read_graph(ROW, dialect=Dialect("elkjs")), answer["output"])
        assert name in [found.name for found in judge(seen) if found.fails], rule


def test_a_request_excuses_only_what_it_asks_for():
    nodes = node("a", ports=[node("p", 40, 0, 4, 4, layoutOptions={"port.anchor": "9,2"})]), node("b", 100)
    link = edge("e", "p", "b", (49, 2), (100, 2), labels=[label("t", 105, 5) | NO_LAYOUT])
    given = root(*nodes, node("c", 10, 10, **NO_LAYOUT), edges=[link])
    assert failures(given) == {}
    moved = {"sections": [section((50, 2), (100, 2))], "labels": [link["labels"][0] | {"x": 106}]}
    found = failures(given, changed(given, c={"x": 11}, e=moved))
    assert sorted(found) == ["layout-detached", "layout-label", "layout-overlap"]


def with_options(name, options):
    return {name: {"layoutOptions": options}}


LEFT_OUT = {"elk.noLayout": True}
HALF = with_options("b", {"elk.scaleFactor": 0.5})
DRAWN = root(
    node("a", ports=[node("p", 40, 8, 4, 4)], layoutOptions={"portConstraints": "FIXED_POS"}),
    node("b", 100, labels=[label("B")], ports=[node("q", -4, 8, 4, 4)]),
    node("P", 0, 100, 200, 50, children=[node("x"), node("y", 100)]),
    edges=[edge("e", "a", "b", (40, 2), (100, 2)), edge("xy", "x", "y", (40, 10), (100, 10))],
)
NO_ROUTE = {"e": {"sections": []}}
# What the input asks for, a fault beside it that it does not ask for, and that fault's finding.
UNASKED = [
    (with_options("p", LEFT_OUT), {"p": {"y": 15}}, "layout-anchor"),
    (with_options("e", LEFT_OUT), NO_ROUTE, "layout-unrouted"),
    (with_options("P", LEFT_OUT), {"xy": {"sections": []}}, "layout-unrouted"),
    (with_options("P", LEFT_OUT), {"P": {"width": 50}}, "layout-escape"),
    (with_options("b", LEFT_OUT), {"b": {"height": 120}}, "layout-overlap"),
    (with_options("b", LEFT_OUT), {"q": {"x": 500}}, "layout-port"),
    (with_options("b", LEFT_OUT), {"b": {"labels": [label("B", 50_000)]}}, "layout-escape"),
    (
        with_options("P", LEFT_OUT),
        {"xy": {"sections": [section((40, 10), (70, 900), (100, 10))]}},
        "layout-escape",
    ),
    (HALF, {"b": {"width": 1}}, "layout-conservation"),
    (HALF, {"q": {"width": 0}}, "layout-conservation"),
    (HALF, {"b": {"labels": [label("B", width=1)]}}, "layout-conservation"),
    (with_options("b", {"scaleFactor": 0.5}), {"b": {"width": 20}}, "layout-conservation"),
    (
        with_options("root", {"algorithm": "fixed"})
        | {"e": {"sections": [], "layoutOptions": {"bendPoints": "(40,2; 100,2)"}}},
        {},
        "layout-unrouted",
    ),
]


@pytest.mark.parametrize(("asked", "fault", "name"), UNASKED)
def test_a_request_hides_no_fault_of_the_element_that_makes_it(asked, fault, name):
    given = changed(DRAWN, **asked)
    assert verdict(given, changed(given, **fault), Dialect("elkjs"), traceable=True)[name]


def test_an_exact_size_is_the_authored_one_or_that_times_the_scale():
    given = changed(DRAWN, **HALF)
    assert verdict(given, given, LENIENT, exact=True) == {}
    assert verdict(given, changed(given, b={"width": 30}), LENIENT, exact=True)["layout-conservation"]


def test_a_route_that_is_left_out_may_have_a_node_put_on_it():
    given = changed(DRAWN, **with_options("e", LEFT_OUT))
    given["children"].append(node("c", 500))
    assert verdict(given, changed(given, c={"x": 50}), Dialect("elkjs")) == {"layout-penetration": False}


@pytest.mark.parametrize("engine", ["dagre", "dot"])
def test_what_is_asked_of_elk_excuses_no_other_engine(engine):
    given = changed(DRAWN, **NO_ROUTE, **with_options("root", {"algorithm": "box"}))
    assert verdict(given, given, Dialect(engine)) == {"layout-unrouted": True}


def test_an_inside_self_loop_may_have_its_label_in_its_node(ask):
    given = changed(looped(True), e={"labels": [label("t")]})
    [answer] = ask("elkjs", [given])
    assert verdict(given, answer["output"], Dialect("elkjs"), exact=True) == {}
    # elkjs moves the route into the container's coordinates but not the label, which lands on port p.
    assert verdict(given, answer["output"], Dialect("elkjs"), traceable=True) == {"layout-label": True}


def test_the_options_of_the_subject_that_is_called_reach_the_judge(project, need):
    need("elkjs")
    settings = """
        kind = "layout"
        subject = "plain"
        repeat = 1
        snapshot = false
        layout = { ranks = "all", exact = true }
        subjects.plain = { engine = "elkjs" }
        subjects.down.engine = "elkjs"
        subjects.down.options = { elk.direction = "DOWN", elk.json.shapeCoords = "ROOT" }
    """
    project.write("cases/s/traceeval.toml", settings)
    project.write("cases/s/g.json", nested(None, {D: "UP"}))
    for flags in ((), ("--traceeval-subject=down",)):
        run = project.run(*flags)
        assert run.outcomes == {"g": "passed"}, run.out
