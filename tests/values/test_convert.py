"""Bytes, sets and keys that are not strings."""

import datetime
import json

import pytest

from pytest_traceeval.values.binary.blobs import Blob
from pytest_traceeval.values.canonical import canonical
from pytest_traceeval.values.convert import NotJson, to_json


def converted(value, encode=None):
    return to_json(value, 20, encode, blobs=True, tags=True)


def test_values_that_differ_stay_different():
    values = [
        {1: 2},
        {"1": 2},
        {1.5: 2},
        {True: 2},
        {None: 2},
        {"null": 2},
        {(1,): 2},
        {b"1": 2},
        {"b'1'": 2, 0: 0},
    ]
    values += [
        {b"1": 2, 0: 0},
        {1, 2},
        [1, 2],
        set(),
        [],
        {},
        {"1", "2"},
        {frozenset({1})},
        {(1,)},
        b"1",
        "1",
    ]
    # What a value is stored as, given as a user's own data, is another value again.
    values += [converted(value) for value in ({1: 2}, {1, 2}, converted({1, 2}))]
    assert len({canonical(converted(value)) for value in values}) == len(values)


def test_they_are_stored_in_a_fixed_and_readable_form():
    assert converted({10, "a", 9, None}) == {"<set>": [9, 10, "a", None]}
    assert converted({1: {2}, "1": 3}) == {"<mapping>": {"1": {"<set>": [2]}, '"1"': 3}}


def test_encode_is_asked_first():
    assert converted([b"\x01", {2, 1}], lambda v: v.hex() if isinstance(v, bytes) else sorted(v)) == [
        "01",
        [1, 2],
    ]


@pytest.mark.parametrize("encode", [None, lambda value: None, lambda value: value, lambda value: value.other])
def test_bytes_that_no_encode_takes_are_kept(encode):
    assert converted([b"\x01", bytearray(b"\x02")], encode) == [Blob(b"\x01"), Blob(b"\x02")]


def test_encode_may_give_bytes():
    assert converted(object(), lambda value: None if isinstance(value, bytes) else b"\0") == Blob(b"\0")


CYCLE = []
CYCLE.append(CYCLE)


@pytest.mark.parametrize(
    "value",
    [
        object(),
        float("nan"),
        1j,
        {object(): 1},
        {object()},
        CYCLE,
        {datetime.date(2000, 1, 1): 1, "2000-01-01": 2},
    ],
)
def test_every_refusal_names_encode(value):
    with pytest.raises(NotJson, match="`encode`"):
        converted(value)


def test_the_fixture_holds_sets_and_keys_to_their_snapshot(project):
    source = "def test_a(traceeval):\n    traceeval.check({VALUE})"
    project.write("test_a.py", source.replace("VALUE", "1: {'a', 'b'}"))
    project.approve()
    assert project.run().ret == 0
    for other in ("'1': {'a', 'b'}", "1: ['a', 'b']  "):
        project.write("test_a.py", source.replace("VALUE", other))
        assert list(project.run().failing.values()) == [["unapproved-change"]]


def test_a_set_of_scrubbed_values_is_stable(project):
    project.write("traceeval-tests.toml", 'scrub = [{ match = "uuid" }]')
    source = """
        from uuid import uuid4

        def make():
            ids = [uuid4() for _ in range(4)]
            return {"all": {*ids, "b"}, "owner": ids[0]}

        def test_a(traceeval): traceeval.check_call(make)
    """
    project.write("test_a.py", source)
    project.approve()
    members = ["<uuid-1>", "<uuid-2>", "<uuid-3>", "<uuid-4>", "b"]
    assert list(project.stored(name="pytest").values()) == [{"all": {"<set>": members}, "owner": "<uuid-1>"}]


@pytest.mark.parametrize(("data", "real"), [({"<set>": [1]}, "{1}"), ({"<mapping>": {"1": 2}}, "{1: 2}")])
def test_format_1_data_that_looks_tagged_still_passes_and_the_real_thing_does_not(project, data, real):
    def check(source):
        project.write("test_a.py", f"def test_a(traceeval): traceeval.check([{source}])")

    check(real)
    project.approve()
    assert project.run().ret == 0
    # Only its format tells this file from the one that the first release wrote for `data`.
    (file,) = project.pytester.path.glob("snapshots/pytest/approved/**/*.json")
    entry = json.loads(file.read_text())
    assert (entry["format"], entry["output"]) == (3, [data])
    file.write_text(json.dumps(entry | {"format": 1}))
    check(data)
    assert project.run().ret == 0
    check(real)
    assert list(project.run().failing.values()) == [["unapproved-change"]]
    project.approve()
    assert project.run().ret == 0
