import pytest

from pytest_traceeval.layout.graph.elk import read_graph
from pytest_traceeval.layout.table import combined, misfits, parse_table
from tests.layout.graphs import node, root


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([], "must be a table of keys and values, not []"),
        ({"abve": []}, "Did you mean 'above'?"),
        ({"above": ["a", "b"]}, 'above: "a" is not a chain of two or more'),
        ({"before": [["a"]]}, 'before: ["a"] is not a chain of two or more'),
        ({"above": [["a", []]]}, "[] is neither an id nor a list of ids"),
        ({"sccs": {"T": []}}, "sccs: [] is not a list of blocks"),
        ({"max": {"crosings": 0}}, "Did you mean 'crossings'?"),
        ({"max": {"shared": float("nan")}}, "max: nan is not a number of zero or more"),
        ({"no_worse": "shared"}, "is not a list of metrics"),
        ({"hints": "yes"}, "is not true or false"),
        ({"tolerance": -1}, "tolerance: -1 is not a number of zero or more"),
    ],
)
def test_a_mistake_in_the_table_is_refused_with_its_key(table, message):
    with pytest.raises(ValueError) as error:
        parse_table(table)
    assert message in str(error.value)


def test_a_fixture_replaces_the_keys_of_its_suite_but_adds_to_its_limits():
    suite = parse_table({"max": {"shared": 0, "bends": 4}, "no_worse": ["area"], "hints": True})
    table = combined(suite, parse_table({"max": {"bends": 6}, "no_worse": []}))
    assert (table.max, table.no_worse, table.hints) == ({"shared": 0, "bends": 6}, (), True)


def test_a_table_may_name_only_visible_nodes():
    graph = read_graph(root(node(1), node("F", children=[node("x")], traceeval={"folded": True})))
    assert list(misfits(combined(parse_table({"above": [[1, "ghost"]], "sccs": {"F": ["x"]}})), graph)) == [
        "`above` names ghost, which is not a node",
        "`sccs` names x, which folded node F hides",
    ]
