import re

import pytest

from pytest_traceeval.calls.programs import Program, with_imports
from pytest_traceeval.calls.replay.worker import OVER_THE_LIMIT
from pytest_traceeval.calls.replay.workers import THOROUGH, Output
from pytest_traceeval.calls.search.differences import Sort, difference
from pytest_traceeval.calls.search.shrinking import size, smaller_programs
from tests.calls.shop import evaluate, package, replayed

BOX = """
import collections, itertools

class Box:
    def __init__(self, **fields):
        vars(self).update(fields)

class _Inner(Box):
    pass

def fail(error):
    raise error
"""
# The old body, the new body, and the sort of their difference.
PAIRS = [
    ("1", "2", Sort.VALUE),
    ("1", "1.0", Sort.TYPE),
    ("1", "True", Sort.TYPE),
    ("[1]", "iter([1])", Sort.TYPE),
    ("1", "fail(KeyError(1))", Sort.RAISES),
    ("fail(KeyError(1))", "1", Sort.ANSWERS),
    ("fail(KeyError(1))", "fail(OSError(1))", Sort.ERROR),
    ("fail(KeyError(1))", "fail(KeyError(2))", Sort.MESSAGE),
    ("itertools.count(0)", "itertools.chain(range(50), itertools.count(51))", Sort.TYPE),
    ("(n for n in itertools.count())", "(n + (n == 50) for n in itertools.count())", Sort.VALUE),
    ("(n or fail(KeyError()) for n in (1, 0))", "(n or fail(KeyError()) for n in (2, 0))", Sort.VALUE),
    ("(n or fail(KeyError()) for n in (1, 0))", "(n or fail(KeyError()) for n in (1, 1, 0))", Sort.ANSWERS),
    ("{(1, 2): Box(a=1)}", "{(1, 2): Box(a=2)}", Sort.VALUE),
    ("collections.deque([Box(a=1)])", "collections.deque([Box(a=2)])", Sort.VALUE),
    ("[Box(a=Box(b=1))]", "[Box(a=Box(b=2))]", Sort.VALUE),
    ("Box(a=1, b=2)", "Box(a=1)", Sort.REMOVED),
    ("len(given)", "given.sort() or len(given)", Sort.VALUE),
    ("Box(a=1)", "Box(a=1, b=2)", None),
    ("Box(_a=1)", "Box(_b=2)", None),
    ("Box(a=1)", "_Inner(a=1)", None),
    ("{8, 0}", "{0, 8}", None),
    ("[object()]", "[object(), object()][1:]", None),
]


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    home = tmp_path_factory.mktemp("pairs")
    codes = [f"shop.f{at}([2, 1])" for at in range(len(PAIRS))]
    sources = [
        BOX + "".join(f"def f{at}(given):\n    return {pair[side]}\n" for at, pair in enumerate(PAIRS))
        for side in (0, 1)
    ]
    olds, news = (replayed(home, source, *codes) for source in sources)
    found = [difference(old, new, re.compile("(?!)")) for old, new in zip(olds, news, strict=True)]
    return codes, [package(home / str(side), sources[side]).root for side in (0, 1)], found


@pytest.mark.parametrize(
    ("old", "is_find"),
    [
        (Output({"result": "1"}, seconds=0.1), True),
        (Output({"result": "raises ValueError"}, "raised"), True),
        (Output({"result": "1"}, seconds=2), False),
    ],
)
def test_a_recorded_call_that_now_hangs_is_a_find_unless_it_was_slow_before(old, is_find):
    new = Output({}, left_out=OVER_THE_LIMIT, seconds=THOROUGH.seconds)
    assert bool(difference(old, new, re.compile("(?!)"))) is is_find


def test_each_sort_of_difference_is_told_and_what_no_caller_sees_is_none(compared):
    assert [one and one.sort for one in compared[2]] == [sort for _, _, sort in PAIRS]


def test_the_view_that_differs_is_a_program_that_differs_in_plain_python(compared):
    codes, roots, found = compared
    shown = [
        with_imports(Program(code).showing(one.view), ["shop"])
        for code, one in zip(codes, found, strict=True)
        if one
    ]
    old, new = (evaluate(root, *shown) for root in roots)
    assert [code for code, *answers in zip(shown, old, new, strict=True) if answers[0] == answers[1]] == []


def between(old, new):
    outputs = (Output({"result": text}) for text in (old, new))
    return difference(*outputs, re.compile("(?!)"))


@pytest.mark.parametrize(
    ("old", "new", "shape", "truth"),
    [
        ("12 B", "12.5 B", "+digit +sign", 0),
        ("a\x1b", "a é", "+other +space -other", 0),
        ("a\nb", "b", "-letter -space", 0),
        ("a", "", "", -1),
        ([], [0], "", 1),
    ],
)
def test_a_changed_value_is_told_by_what_it_gained_and_lost(old, new, shape, truth):
    found = between(repr(old), repr(new))
    assert (sorted(found.shape), found.truth) == (shape.split(), truth)


def test_exceptions_are_told_apart_by_their_own_words_and_not_by_the_input_that_they_quote():
    messages = ["no 'a' at 1\n  a://b", "no 'bc' at 20: bc", "no end after 'a'\n  a://b"]
    one, same, other = (between("1", f"raises ValueError: {message}").symptom for message in messages)
    assert one == same != other


def test_a_huge_number_with_a_short_text_can_be_shrunk():
    smaller = [code for code in smaller_programs(Program("f(1e+16)")) if size(code) < size("f(1e+16)")]
    assert "f(999)" in smaller
