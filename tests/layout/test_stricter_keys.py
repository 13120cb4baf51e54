"""The keys that are off by default: each fault passes without its key, and fails by name with it."""

import pytest

from tests.layout.graphs import (
    changed,
    control,
    edge,
    failures,
    findings,
    label,
    node,
    observed,
    root,
    routes,
    section,
)

PORTS = [node("p", 40, 2, 4, 4), node("q", 40, 12, 4, 4)]
GRAPH = root(
    node("a", 100, 100, ports=PORTS, labels=[label("A", 5, 5)]),
    node("P", 200, 50, 300, 200, children=[node("b", 20, 50), node("c", 120, 50)]),
    edges=[
        edge("e", "p", "b", (144, 104), (220, 104), labels=[label("t", 150, 90)]),
        edge("f", "b", "c", (260, 110), (320, 110), container="root"),
    ],
)
TRUNK = section((260, 110), (320, 110), outgoingSections=["branch"])
EXACT, TRACEABLE = {"exact": True}, {"traceable": True}


def rerouted(name, *points):
    return {name: {"sections": edge(name, "", "", *points)["sections"]}}


@pytest.mark.parametrize(
    ("table", "change", "name", "line"),
    [
        (EXACT, {"c": {"height": 30}}, "conservation", "node c: height 20 -> 30"),
        (EXACT, {"q": {"width": 6}}, "conservation", "port q: width 4 -> 6"),
        (EXACT, {"a": {"ports": PORTS[::-1]}}, "conservation", "node a: `ports` is in another order"),
        (EXACT, {"f": {"deleted": True}}, "conservation", "edge f: deleted nothing -> true"),
        (EXACT, {"f": {"$H": "deleted"}}, "conservation", 'edge f: $H nothing -> "deleted"'),
        (EXACT, {"f": {"bendPoints": []}}, "conservation", "edge f: bendPoints nothing -> []"),
        (
            EXACT,
            {"f": {"junctionPoints": [{"x": 290, "y": 900}]}},
            "conservation",
            "not a point of its route",
        ),
        (EXACT, {"f": {"junctionPoints": "deleted"}}, "conservation", "not a point of its route"),
        (EXACT, {"root": {"x": 50_000}}, "conservation", "the root has moved to (50000, 0)"),
        (
            EXACT,
            {"f": {"sections": [section((260, 110), (320, 110), incomingShape="c")]}},
            "conservation",
            'incomingShape is "c", which is not a source of the edge',
        ),
        (EXACT, {"root": {"diagnostics": {}}}, "conservation", "node root: diagnostics nothing -> {}"),
        (EXACT, {"b": {"layoutOptions": {"k": 1}}}, "conservation", "node b: layoutOptions.k nothing -> 1"),
        (EXACT, {"e": {"labels": [label("t", 150, 90, 40)]}}, "conservation", 'label "t": width 30 -> 40'),
        (
            TRACEABLE,
            {"e": {"labels": [label("t", -5000)]}},
            "escape",
            "label 0 of edge e is not inside the root",
        ),
        (TRACEABLE, rerouted("f", (260, 110), (290, 20), (320, 110)), "escape", "edge f leaves node P"),
        (TRACEABLE, rerouted("e", (144, 104), (230, 104)), "detached", "edge e ends inside its target b"),
        (
            TRACEABLE,
            rerouted("f", (260, 110), (340, 110), (340, 120)),
            "penetration",
            "edge f runs through its own target c",
        ),
        (
            TRACEABLE,
            rerouted("f", (260, 110), (320, 110), (320, 115)),
            "penetration",
            "edge f runs along the border of node c",
        ),
        (
            TRACEABLE,
            rerouted("e", (142, 104), (142, 125), (190, 125), (190, 104), (220, 104)),
            "penetration",
            "edge e runs through port q, which is not one of its ends",
        ),
        (TRACEABLE, {"a": {"labels": [label("A", 41, 10)]}}, "label", "label 0 of node a lies on port q"),
        (TRACEABLE, {"q": {"x": 60}}, "port", "port q of a is not on its border"),
        (TRACEABLE, {"q": {"x": 20, "y": 15.5}}, "port", "port q of a is not on its border"),
        (TRACEABLE, {"q": {"y": 18}}, "port", "so the node has no room for it"),
        (TRACEABLE, {"q": {"y": 4}}, "port", "port p of a lies on port q"),
        (TRACEABLE, {"q": {"y": 6}}, "port", "port p of a lies on port q"),
        (
            TRACEABLE,
            {"f": {"sections": [TRUNK, section((290, 110), (290, 150))]}},
            "detached",
            "edge f has a branch that leads to none of its ends, at (290, 150)",
        ),
        (
            TRACEABLE,
            rerouted("f", (260, 110), (300, 110), (280, 110), (320, 110)),
            "detached",
            "edge f turns back on itself",
        ),
        (TRACEABLE, {"a": {"labels": [label("A", 50, 2)]}}, "label", "label 0 of node a lies on edge e"),
        (TRACEABLE, {"a": {"labels": [label("A", 90, 50)]}}, "label", "label 0 of node a lies on node P"),
        (TRACEABLE, {"a": {"labels": [label("A", 50, -15)]}}, "label", "lies on label 0 of node a"),
        ({"label_distance": 10}, {"e": {"labels": [label("t", 150, 80)]}}, "label", "edge e is 14 away"),
        ({"label_distance": 10}, {"a": {"labels": [label("A", 5, 40)]}}, "label", "node a is 20 away"),
        (
            {"ranks": "all"},
            {"c": {"x": 20, "y": 100}, **rerouted("f", (230, 120), (230, 150))},
            "rank",
            "c, of rank 1",
        ),
    ],
)
def test_a_fault_fails_only_under_its_key(table, change, name, line):
    assert failures(GRAPH, **table) == failures(GRAPH, changed(GRAPH, **change)) == {}
    ((found, (text,)),) = failures(GRAPH, changed(GRAPH, **change), **table).items()
    assert found == f"layout-{name}"
    assert line in text


def test_exact_lets_a_layout_mark_junctions_on_a_route_and_drop_an_old_route():
    given = changed(GRAPH, f={"bendPoints": [{"x": 1, "y": 1}]})
    drawn = changed(GRAPH, f={"junctionPoints": [{"x": 290, "y": 110}], "$H": 17})
    assert failures(given, drawn, exact=True) == {}


def test_exact_holds_all_of_a_hidden_edge():
    given = changed(GRAPH, P={"traceeval": {"folded": True}}, **rerouted("e", (144, 104), (200, 104)))
    drawn = changed(given, f={"container": "P"})
    assert failures(given, exact=True) == failures(given, drawn) == {}
    assert failures(given, drawn, exact=True) == {"layout-conservation": ['edge f: container "root" -> "P"']}


def test_a_self_loop_that_lies_along_its_border_cannot_be_traced():
    flat = root(node("a"), edges=[edge("e", "a", "a", (40, 5), (40, 15))])
    assert failures(flat) == {}
    assert failures(flat, traceable=True) == {
        "layout-detached": ["edge e cannot be seen, since it never leaves node a, at (40, 5)"],
        "layout-penetration": ["edge e runs along the border of node a, at (40, 5)"],
    }


def test_a_stricter_rule_spares_what_the_baseline_breaks_too():
    crowded = changed(GRAPH, q={"y": 4})
    baseline = control(GRAPH, crowded, **TRACEABLE)
    assert [(f.name, f.fails) for f in findings(GRAPH, crowded, baseline, **TRACEABLE)] == [
        ("layout-port", False)
    ]


def test_an_anchor_is_the_authors_to_place_and_exact_holds_it_across_its_side():
    given = changed(GRAPH, a={"layoutOptions": {"portConstraints": "FIXED_POS"}}, q={"y": 4})
    assert failures(given, exact=True, traceable=True) == failures(given, changed(given, q={"x": 38})) == {}
    assert failures(given, changed(given, q={"x": 38}), exact=True) == {
        "layout-anchor": ["port q of a moved across the EAST side: 0 -> -2"]
    }


def test_a_pin_overrules_the_ranks_of_a_parent_that_the_table_does_not_name():
    pinned = root(
        node("a", 100, traceeval={"pinned": True}), node("b"), edges=[edge("e", "a", "b", (100, 9), (40, 9))]
    )
    assert failures(pinned, ranks="all") == {}
    assert list(failures(pinned, sccs={"root": [["a"], ["b"]]})) == ["layout-rank"]


@pytest.mark.parametrize(
    ("other", "shared"),
    [
        ([(30, 0.01), (150, 0.01)], 70),
        ([(150, 3.9), (30, 3.9)], 70),
        ([(30, 4), (150, 4)], 0),
        ([(50, -50), (50, 50)], 0),
        ([(0, 2), (100, 6)], 50),
        ([(101, 1), (200, 1)], 0),
    ],
)
def test_routes_that_run_side_by_side_within_the_clearance_are_shared(other, shared):
    graph = routes([(0, 0), (100, 0)], other)
    assert observed(graph).metrics["shared"].value == 0
    assert observed(graph, clearance=4).metrics["shared"].value == pytest.approx(shared, abs=0.1)


def test_exact_lets_the_new_fields_of_the_scope_be_added_and_nothing_else(project):
    settings = (
        'kind = "layout"\nsnapshot = false\nlayout.exact = true\nscope.new_fields = ["$.children[*].rank"]'
    )
    project.suite('x["children"][0]["rank"] = 0\nreturn x', {"g.json": GRAPH}, settings)
    assert project.run().failing == {}
    project.subject('return x | {"rank": 0}')
    assert project.run().failing == {"g": ["layout-conservation"]}
    project.subject('del x["children"][1]\nreturn x')
    assert project.run().failing == {"g": ["invalid-output", "layout-conservation"]}


UNROUTED = root(node("a"), node("b", 100), edges=[edge("e", "a", "b")])
ALLOW = {"allow": ["layout-unrouted"]}


def test_an_allowed_finding_is_a_note_and_the_snapshot_still_holds(project):
    places = {
        "in-the-suite-table": ('layout.allow = ["layout-unrouted"]', {}),
        "beside-the-suite-table": ('allow = ["layout-unrouted"]', {}),
        "in-the-case-table": ("", {"layout": ALLOW}),
        "beside-the-case-table": ("", ALLOW),
    }
    for name, (settings, fields) in places.items():
        case = {"input": UNROUTED, "variants": ["permute-storage"], **fields}
        project.suite(files={f"{name}.json": case}, settings=f'kind = "layout"\n{settings}', name=name)
    notes = project.approve().notes
    assert all("layout-unrouted" in notes[name] for name in places)
    for name in places:
        project.subject('return x | {"width": 900}', name)
    assert project.run().failing == {name: ["unapproved-change"] for name in places}


def test_allow_takes_only_the_names_of_layout_findings(project):
    project.suite(files={"g.json": UNROUTED}, settings='kind = "layout"\nallow = ["unrouted"]')
    assert "layout-unrouted" in project.run().out
    project.settings('kind = "layout"\nallow = ["unapproved-change"]')
    assert "is not the name of a layout finding" in project.run().out


def test_one_update_with_a_reason_accepts_every_known_fault_and_a_new_one_still_fails(project):
    graph = root(node("a"), node("b", 30), node("c", 200))
    files = {
        "one.json": {"input": graph, "variants": ["permute-storage"]},
        "two.json": changed(graph, c={"x": 990}),
    }
    project.suite(files=files, settings='kind = "layout"')
    assert project.run("--snapshot-update").ret == 1
    project.approve()
    assert [len(change["known_faults"]) for change in project.ledger()[0]["changes"]] == [1, 2]
    assert project.run().ret == 0
    project.subject('x["children"][1]["x"] = 190\nreturn x')
    assert "layout-overlap" in project.run("--snapshot-update", "--traceeval-reason=no").failing["one"]
    assert project.stored()["one"] == graph
