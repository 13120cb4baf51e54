"""The syrupy extensions, on snapshots that syrupy's own extensions recorded."""

import sys

import attrs
import pytest
from syrupy.filters import props

from pytest_traceeval import TraceevalError
from pytest_traceeval.extension import AmberExtension, JsonExtension

AMBER = "--snapshot-default-extension=pytest_traceeval.extension.AmberExtension"
JSON = "--snapshot-default-extension=pytest_traceeval.extension.JsonExtension"
THEIRS = {
    AMBER: "--snapshot-default-extension=syrupy.extensions.amber.AmberSnapshotExtension",
    JSON: "--snapshot-default-extension=syrupy.extensions.json.JSONSnapshotExtension",
}
EXISTING = """
    import collections, datetime, decimal, enum, os, uuid, pytest
    from syrupy.filters import paths, props
    from syrupy.matchers import path_type
    NEW = bool(os.environ.get("NEW"))
    Colour = enum.Enum("Colour", "RED")
    VALUES = [None, "", "a\\nb\\n", "é\\u2028", 2**70, float("nan"), b"x", {"b", "a"},
              (1, [2, {}]), Colour.RED,
              datetime.datetime(2020, 1, 2), decimal.Decimal("1.10"), uuid.UUID(int=1),
              collections.namedtuple("P", "x y")(1, 2), collections.OrderedDict(b=1, a=2)]
    @pytest.mark.parametrize("index", range(len(VALUES)))
    def test_value(snapshot, index):
        assert VALUES[index] == snapshot
    def test_filters(snapshot):
        value = {"id": uuid.uuid4(), "n": 1, "inner": {"id": uuid.uuid4(), "m": 2}}
        assert value == snapshot(exclude=props("id"))
        assert value == snapshot(include=paths("n"), name="only")
        assert value == snapshot(matcher=path_type(types=(uuid.UUID,)))
    def test_stored_diff(snapshot):
        assert {"a": 1, "b": 1} == snapshot
        assert {"a": 2, "b": 1} == snapshot(diff=0)
    def test_nodes(snapshot):
        nodes = [{"id": "n1", "y": 1}, {"id": "n2", "y": 136}]
        assert {"nodes": [{"id": "n0"}, nodes[0], {"id": "n2", "y": 300}] if NEW else nodes} == snapshot
    """


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


@pytest.mark.parametrize("ours", [AMBER, JSON], ids=["amber", "json"])
def test_existing_snapshots_pass_untouched_and_a_change_fails(project, monkeypatch, ours):
    project.write("test_a.py", EXISTING)
    assert project.run(THEIRS[ours], "--snapshot-update").ret == 0
    recorded = project.tree("__snapshots__")
    assert (run := project.run(ours)).ret == 0, run.out
    assert project.run(ours, "--snapshot-update").ret == 0 and project.tree("__snapshots__") == recorded
    monkeypatch.setenv("NEW", "1")
    run = project.run(ours)
    assert run.ret == 1 and "1 failed, 17 passed" in run.out
    assert project.run(ours, "--snapshot-update").ret == 0
    assert project.run(THEIRS[ours]).ret == 0, "syrupy reads what we wrote"


LOSSY = """
    import dataclasses, os, numpy, pytest
    N = int(os.environ.get("N", 1))
    @dataclasses.dataclass
    class Hidden:
        n: int = dataclasses.field(repr=False)
    long = numpy.zeros(2000)
    long[1000] = N
    VALUES = dict(long=long, rounded=numpy.array([1 + N * 1e-12]), hidden=Hidden(N))
    VALUES["cr"] = "a" + "\\r" * (N - 1) + "\\n"
    @pytest.mark.parametrize("name", os.environ["NAMES"].split())
    def test_value(snapshot, name):
        assert snapshot == [VALUES[name]]
    """


@pytest.mark.parametrize(
    ("ours", "names"), [(AMBER, "long rounded cr"), (JSON, "long rounded hidden")], ids=["amber", "json"]
)
def test_a_change_that_syrupy_passes_is_caught(project, monkeypatch, ours, names):
    project.write("test_a.py", LOSSY)
    monkeypatch.setenv("NAMES", names)
    for extension, verdict in ((THEIRS[ours], "3 passed"), (ours, "3 failed")):
        monkeypatch.setenv("N", "1")
        assert project.run(extension, "--snapshot-update").ret == 0
        monkeypatch.setenv("N", "2")
        assert f" {verdict} in " in project.run(extension, "--tb=no").out


def test_json_refuses_what_it_would_lose_and_an_update_keeps_the_snapshot(project):
    source = "def test_key(snapshot):\n    assert {'a': {%s}} == snapshot\n"
    project.write("test_a.py", source % "")
    assert project.run(JSON, "--snapshot-update").ret == 0
    recorded = project.tree("__snapshots__")
    for members, cause in (("1: 2", "at $.a: the key 1 is not"), ("'o': object()", "at $.a.o: a object")):
        project.write("test_a.py", source % members)
        run = project.run(JSON, "--snapshot-update")
        assert run.ret == 1 and cause in run.out and project.tree("__snapshots__") == recorded


def test_json_filters_reach_into_records_and_may_exclude_a_key_that_is_no_string():
    record = attrs.make_class("Record", ["id", "rest"])("volatile", {1: 2, "k": "\ud800"})
    extension = JsonExtension()
    text = extension.serialize(record, exclude=props("id", "1"))
    assert extension.matches(serialized_data=text, snapshot_data='\ufeff{"rest":{"k":"\\ud800"}}\r\n')
    assert text.isascii()


@pytest.mark.parametrize(("old", "new"), [(1, 1.0), (1, True), (0.0, -0.0), (1, "1"), ([], {}), (None, "")])
@pytest.mark.parametrize("extension", [AmberExtension(), JsonExtension()], ids=["amber", "json"])
def test_values_that_python_or_a_reader_might_call_equal_differ(extension, old, new):
    stored, given = extension.serialize({"v": old}), extension.serialize({"v": new})
    assert not extension.matches(serialized_data=given, snapshot_data=stored)


@pytest.mark.parametrize("extension", [AmberExtension(), JsonExtension()], ids=["amber", "json"])
def test_a_value_deeper_than_syrupy_stores_is_refused(extension):
    value = 1
    for _ in range(100):
        value = [value]
    with pytest.raises(TraceevalError, match="nests deeper"):
        extension.serialize(value)
