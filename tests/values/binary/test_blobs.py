import json

import pytest

from pytest_traceeval.values.binary.blobs import Blob, join, split, text_or_blob
from pytest_traceeval.values.canonical import canonical, compact, digest, dumps, same
from pytest_traceeval.values.wire import pack, unpack

GZIP = b"\x1f\x8b\x08\x00" + bytes(20)


def test_no_json_value_is_taken_for_a_blob():
    blob = Blob(b"abc")
    for lookalike in (
        "abc",
        None,
        canonical(blob),
        repr(blob),
        blob.hash,
        pack(blob),
        json.loads(dumps(blob)),
    ):
        assert not same([blob], [lookalike])
        assert digest([blob]) != digest([lookalike])
        assert unpack(pack([lookalike])) == [lookalike]


def test_blobs_are_compared_by_content_and_not_by_name():
    assert same({"a": Blob(b"\0", "dat")}, {"a": Blob(b"\0")})
    assert not same({"a": Blob(b"\0")}, {"a": Blob(b"\1")})
    assert digest(Blob(b"\0")) != digest(Blob(b"\1"))


def test_a_value_with_blobs_survives_the_wire():
    value = {"a": [1, Blob(b"\xff\t\n", "dat")], "b": "x\ty", "c": Blob(b"")}
    line = pack(value)
    assert line.isascii() and "\n" not in line
    assert same(unpack(line), value)
    assert unpack(line)["a"][1].extension == "dat"


def test_split_leaves_plain_json_and_does_not_change_its_argument():
    blob = Blob(GZIP)
    value = {"files": {"a.gz": blob}, "exit": 0}
    assert split(value) == ({"files": {"a.gz": None}, "exit": 0}, [(("files", "a.gz"), blob)])
    assert value["files"]["a.gz"] is blob
    assert join(*split(value)) == value
    assert split(blob) == (None, [((), blob)])


@pytest.mark.parametrize("place", [("b",), ("a", 1), ("a", "x"), ("a", 0, 0), ("s", 0)])
def test_join_refuses_a_place_that_the_value_lacks(place):
    with pytest.raises(LookupError):
        join({"a": [None], "s": "text"}, [(place, Blob(b""))])


def test_plain_json_text_refuses_a_blob():
    with pytest.raises(TypeError):
        compact([Blob(b"")])


@pytest.mark.parametrize(
    ("data", "name", "extension"),
    [(GZIP, "", "gz"), (GZIP, "a.TGZ", "tgz"), (b"\xff", "", "bin"), (b"\0", "a.b/../c", "bin")],
)
def test_the_extension_comes_from_the_name_or_else_the_content(data, name, extension):
    assert text_or_blob(data, name).extension == extension


def test_utf8_is_text_verbatim():
    assert text_or_blob("\ufeffé\r\n".encode(), "a.png") == "\ufeffé\r\n"
