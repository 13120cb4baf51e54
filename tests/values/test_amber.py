"""Reading Amber as a tree loses nothing: syrupy's own serialiser is the oracle."""

import collections
import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from syrupy.extensions.amber import AmberSnapshotExtension
from syrupy.extensions.json import JSONSnapshotExtension

from pytest_traceeval.runs.syrupy_files import as_output
from pytest_traceeval.values.amber import read_amber, write_amber
from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.wire import pack, unpack

amber = AmberSnapshotExtension().serialize
Point = collections.namedtuple("Point", "x y")
Record = dataclasses.make_dataclass("Record", ["a"])
TEXTS = st.lists(st.sampled_from(["a", "\n", "`", "'''", ",", " ", "<class>", "1", "list([", "])"])).map(
    "".join
)
LEAVES = st.one_of(
    TEXTS, st.none(), st.booleans(), st.integers(), st.floats(), st.dates(), st.binary(max_size=2)
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.lists(inner),
        st.lists(inner).map(tuple),
        st.sets(st.integers()),
        st.dictionaries(TEXTS | st.integers() | st.tuples(st.integers()), inner),
        st.dictionaries(TEXTS, inner).map(collections.OrderedDict),
        st.builds(Point, inner, inner),
        st.builds(Record, inner),
    ),
    max_leaves=8,
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(VALUES.map(amber) | TEXTS)
def test_any_text_is_written_back_exactly_after_it_has_travelled(text):
    assert write_amber(unpack(pack(read_amber(text)))) == text


@pytest.mark.parametrize(
    ("old", "new", "paths"),
    [
        ({"t": "a\nb\n"}, {"t": "a\nc\n"}, ["$.t"]),
        ("a\n\nb", "a\n\nc", ["$"]),
        ({"v": (1, [2])}, {"v": (1, [3])}, ["$.v[1][0]"]),
        (Point(1, Record(b"x")), Point(1, Record(b"y")), ["$.y.a"]),
        ({2: 0, 10: 1}, {2: 0, 10: 2}, ["$['`10`']"]),
        ([{"id": "a", "y": 1}], [{"id": "a", "y": 2}], ["$[?@.id=='a'].y"]),
    ],
)
def test_a_difference_has_a_path(old, new, paths):
    assert read_amber(amber(old)) == old or not isinstance(old, str)
    assert [one.path for one in diff(read_amber(amber(old)), read_amber(amber(new)))] == paths


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[(1, 1.0), (1, True), (0.0, -0.0), (1, "1"), ([], {}), (None, ""), ([1], (1,)), ({1}, [1])],
        *[({1: 2}, {"1": 2}), (b"x", "b'x'"), (b"x", "`b'x'`"), (Point(1, 2), {"x": 1, "y": 2})],
        (collections.OrderedDict(a=1, b=2), collections.OrderedDict(b=2, a=1)),
        ([{"id": 1}, {"id": 2}], [{"id": 2}, {"id": 1}]),
    ],
)
def test_outputs_differ_exactly_where_syrupys_texts_do(old, new):
    for serialize, file in ((amber, "a.ambr"), (JSONSnapshotExtension().serialize, "a.json")):
        before, after = serialize({"v": old}), serialize({"v": new})
        assert bool(diff(as_output(before, file), as_output(after, file))) == (before != after)
