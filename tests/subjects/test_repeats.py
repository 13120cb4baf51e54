"""A repeat that looks like the call before is not converted again. No difference may hide in that."""

import pytest

from pytest_traceeval.subjects.python.invocation import Invocation
from pytest_traceeval.values.canonical import compact
from pytest_traceeval.values.wire import unpack

numpy = pytest.importorskip("numpy")


@pytest.mark.parametrize(
    ("first", "second", "texts"),
    [
        ([1], [1.0], ("[1]", "[1.0]")),
        ([1], [True], ("[1]", "[true]")),
        ([0.0], [-0.0], ("[0.0]", "[-0.0]")),
        (
            numpy.zeros(2, "int64"),
            numpy.zeros((2, 1), "int64"),
            (
                '{"<array>":[0,0],"dtype":"int64","shape":"(2,)"}',
                '{"<array>":[[0],[0]],"dtype":"int64","shape":"(2, 1)"}',
            ),
        ),
        ([numpy.int64(0)], [numpy.float64(0)], ("[0]", "[0.0]")),
    ],
)
def test_outputs_with_equal_values_or_equal_bytes_are_told_apart(first, second, texts):
    outputs = iter([first, first, second])
    invocation = Invocation(
        {"python": "f", "call": "value", "max_nesting": 9, "output_bytes": 999},
        lambda _: lambda _: next(outputs),
    )
    replies = [invocation.reply("0", False) for _ in range(3)]
    assert [compact(unpack(reply)["output"]) for reply in replies] == [texts[0], *texts]


def test_an_output_that_is_changed_in_place_between_calls_is_seen_anew():
    kept = []
    invocation = Invocation(
        {"python": "f", "call": "value", "max_nesting": 9, "output_bytes": 999},
        lambda _: lambda x: kept.append(x) or kept,
    )
    assert [invocation.reply("0", False) for _ in range(2)] == ['{"output":[0]}', '{"output":[0,0]}']
