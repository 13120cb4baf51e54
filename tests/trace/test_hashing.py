import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pytest_traceeval.trace.hashing import read_record
from pytest_traceeval.values.reading import Unreadable
from tests.trace.datasets import digest

SCALARS = st.none() | st.booleans() | st.integers(1 - 2**53, 2**53 - 1) | st.text(max_size=4)
VALUES = st.recursive(
    SCALARS | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=6,
)


@given(VALUES)
@example([480.0, -0.0, 1e-5, 1.5e-7, 1e-10])
@example([1e16, 1e21])
@example([2.0**53])
@example([1e-4, 1e-6, 2**52 - 0.5, "\x00\x1f\x7f\u2028/"])
@example({"\U0001f600": 1, "\uffff": "1.0,"})
def test_a_records_hashes_are_those_of_a_full_rfc_8785_encoder(value):
    lasting = {"\U0001f600": 0, "\uffff": 0, "a": value}
    record = read_record(json.dumps({"instance_id": "x", **lasting}).encode())
    assert (record.hash, record.lasting_hash) == (digest({"instance_id": "x", **lasting}), digest(lasting))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"\n", "it is empty"),
        (b"[]", "not a JSON object"),
        (b'{"a": 1e999}', "not a number that JSON can hold"),
        (b'{"a": "\\ud800"}', "no RFC 8785 form"),
        (b'{"a": "\xff"}', "not valid UTF-8"),
        (b"[" * 100_000, "nests deeper"),
    ],
    ids=range(6),
)
def test_a_line_that_is_no_record_is_refused_with_the_cause(line, cause):
    with pytest.raises(Unreadable, match=cause):
        read_record(line)
