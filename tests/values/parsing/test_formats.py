import gzip
import io
import tarfile
import tomllib
import zipfile

import pytest

from pytest_traceeval.values.binary.blobs import Blob
from pytest_traceeval.values.canonical import same
from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.diff.explain import explain
from pytest_traceeval.values.limits import Limits
from pytest_traceeval.values.parsing.formats import read_as
from pytest_traceeval.values.reading import Unreadable


def tar(*members, time=0, mode=0o644):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, data in members:
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime, entry.mode = len(data), time, mode
            archive.addfile(entry, io.BytesIO(data))
    return file.getvalue()


def zipped(*members, time=0, mode=0o644):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members:
            entry = zipfile.ZipInfo(name, (2000 + time, 1, 1, 0, 0, 0))
            entry.external_attr = mode << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def tgz(*members, time=0, mode=0o644):
    return gzip.compress(tar(*members, time=time, mode=mode), mtime=time)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("json", ' {"a": [1.0]}\n', {"a": [1.0]}),
        ("jsonl", '1\r\n\n"\u2028"\n', [1, "\u2028"]),
        ("csv", 'a,"b,\n"\r\n1,2\n', [["a", "b,\n"], ["1", "2"]]),
        ("lines", "a\r\n\nb\x0cc\n", ["a\r", "", "b\x0cc"]),
        ("lines", "", []),
        ("numbers", "x=-1.50e1, 2ms v1.10.0", ["x=", -15.0, ", ", 2, "ms v", "1.10.0"]),
        ("numbers", "1e999 1e-999 ٣", ["1e999", " ", "1e-999", " ٣"]),
        ("numbers", "007 12:05 0.05 -0 1e-05", ["00", 7, " ", 12, ":0", 5, " ", 0.05, " ", 0, " ", 1e-5]),
        ("archive", Blob(gzip.compress(b"a")), {"content": "a"}),
        ("archive", Blob(zipped()), {}),
        ("archive", Blob(tar(("a", b"1"), mode=0o4755)), {"a": {"setuid executable": "1"}}),
    ],
)
def test_each_format_gives_its_value(name, text, value):
    assert same(read_as(name, text), value)


@pytest.mark.parametrize(
    ("name", "part", "cause"),
    [
        ("json", '{"a": 1, "a": 2}', "twice"),
        ("json", {"a": 1}, "neither text nor bytes"),
        ("jsonl", "1\nNaN", "line 2"),
        ("csv", 'a\n"b"c', "line 2"),
        ("lines", Blob(b"\xff"), "UTF-8"),
        ("archive", "text", "no gzip, zip or tar"),
        ("archive", Blob(gzip.compress(b"a") + b"more"), "no whole"),
        ("archive", Blob(tar(("a", b"1")) + tar(("b", b"2"))), "after the end"),
        ("archive", Blob(zipped(("a", b"1")) + zipped(("b", b"2"))), "more data"),
        ("archive", Blob(zipped(("a", b"1")) + zipped()), "more data"),
        ("archive", Blob(zipped(("a", b"1")) + b"more"), "more data"),
        ("archive", Blob(tar(("a", b"1"), ("a", b"2"))), "twice"),
        ("archive", Blob(zipped(("a", b"0" * 20_000), ("b", b"0" * 20_000))), "larger than"),
        ("archive", Blob(gzip.compress(b"0" * 10**6)), "larger than"),
        ("archive", Blob(zipped(("a", b""), ("b", b""), ("c", b""))), "limit of 2 files"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(name, part, cause):
    with pytest.raises(Unreadable, match=cause):
        read_as(name, part, Limits(output_bytes=30_000, files=2))


@pytest.mark.parametrize("pack", [tar, zipped, tgz])
def test_an_archive_is_its_members_and_a_failure_shows_them(pack):
    one = Blob(pack(("a", b"1"), ("b", b"2")))
    assert read_as("archive", one) == {"a": "1", "b": "2"}
    assert read_as("archive", Blob(pack(("a", b"1"), mode=0o755))) == {"a": {"executable": "1"}}
    assert 'as = "archive"' in explain(diff(one, Blob(pack(("b", b"2"), ("a", b"1"), time=9)))).extent
    told = explain(diff(one, Blob(pack(("a", b"1"), ("b", b"3")))))
    assert "parse" not in told.extent and '"2" -> "3"' in "\n".join(told.details)


@pytest.mark.parametrize(
    ("before", "after"), [("a\n", "a"), ("a\n", "a\r\n"), ("1.0 s", "1.1 s"), ("[1]", "[2]")]
)
def test_no_setting_is_named_for_a_real_change(before, after):
    assert "parse" not in explain(diff(before, after)).extent


def test_settings_are_named_for_several_places_only_if_they_explain_all():
    before, after = {"a": "[1,2]", "b": "x\ny\n", "c": "1"}, {"a": "[1, 2]", "b": "y\nx\n", "c": "1"}
    named = explain(diff(before, after)).extent.partition("equal under ")[2].removesuffix(")")
    assert tomllib.loads(named.replace(" and ", "\n")) == {
        "parse": [{"path": "$.a", "as": "json"}, {"path": "$.b", "as": "lines"}],
        "unordered": ["$.b"],
    }
    assert "parse" not in explain(diff(before, after | {"c": "2"})).extent
