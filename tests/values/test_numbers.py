"""A number keeps every digit, on each way into and out of the gate."""

import copy
import pickle
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_traceeval.values.canonical import canonical, digest, indented, same
from pytest_traceeval.values.diff.differences import diff
from pytest_traceeval.values.paths import select
from pytest_traceeval.values.reading import parse
from pytest_traceeval.values.wire import copied
from tests.project import PYTHON

LONG, NEIGHBOUR = "123456789012345678.25", "123456789012345679.75"


@given(st.integers(10**17, 10**40).filter(lambda n: n % 10), st.integers(-80, 40), st.sampled_from(["", "-"]))
def test_a_long_number_has_one_text_which_is_its_value(digits, power, sign):
    exact = Decimal(f"{sign}{digits}e{power}")
    plain = f"{exact:f}"
    spellings = [
        f"{exact:e}",
        f"{exact:E}",
        f"{sign}{digits}.000e{power}",
        plain + ("0" if "." in plain else ".0"),
    ]
    (text,) = {canonical(parse(spelling)) for spelling in spellings}
    assert Decimal(text) == exact
    assert isinstance(parse(text), float)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_of_up_to_17_digits_is_a_plain_float(number):
    for text in (repr(number), f"{number:.16e}"):
        assert (type(parse(text)), parse(text)) == (float, number)


def test_zeros_at_either_end_are_not_significant():
    assert canonical(parse("[0.100000000000000000000000, 0.000000000000000000000001]")) == "[0.1,1e-24]"


def test_numbers_that_round_to_one_float_differ():
    one, other = parse(LONG), parse(NEIGHBOUR)
    assert float(one) == float(other)
    assert one != other and one < other and not same([one], [other])
    assert digest(one) != digest(other) != digest(float(other))
    assert [difference.gap for difference in diff(one, other)] == [1.5]


def test_a_gap_too_small_for_a_float_is_still_a_gap():
    assert diff(parse("1." + "0" * 400 + "1"), 1.0)[0].gap > 0


def test_copies_and_files_keep_the_digits():
    value = {"n": [parse(LONG)]}
    for one in (copied(value), copy.deepcopy(value), pickle.loads(pickle.dumps(value))):
        assert canonical(one) == f'{{"n":[{LONG}]}}'
    assert f"    {LONG}\n".encode() in indented(value)


@pytest.mark.parametrize(
    ("test", "chosen"),
    [
        ("==9007199254740993", [1]),
        ("==9007199254740993.0", [1]),
        ("<9007199254740993", [0]),
        (f"=={LONG}", [2]),
        (f">{LONG}", [3, 4]),
        ("==1e23", [4]),
    ],
)
def test_a_number_in_a_path_is_exact(test, chosen):
    ids = parse(f"[9007199254740992, 9007199254740993, {LONG}, {NEIGHBOUR}, 1e23]")
    assert select(f"$[?@.id{test}].n", [{"id": id, "n": n} for n, id in enumerate(ids)]) == chosen


SERVER = "import sys\nfor line in sys.stdin: print(line.replace('input', 'output'), end='', flush=True)"


def test_every_sort_of_subject_is_sent_and_gives_back_every_digit(project):
    subjects = {
        "python": 'python = "copy:copy"',
        "command": 'command = ["cat"]',
        "server": f'server = [{PYTHON}, "server.py"]',
        "recorded": 'outputs = "../out/{key}.txt"',
    }
    for name, subject in subjects.items():
        project.write(f"cases/{name}/traceeval.toml", f"repeat = 1\n[subjects.c]\n{subject}\n")
        project.write(f"cases/{name}/server.py", SERVER)
        project.write(f"cases/{name}/{name}-right.json", f'{{"input": [{LONG}], "expected": [{LONG}]}}')
        project.write(f"cases/{name}/{name}-wrong.yaml", f"input: [{LONG}]\nexpected: [{NEIGHBOUR}]")
    for key in ("right", "wrong"):
        project.write(f"cases/out/recorded-{key}.txt", f"[{LONG}]")
    run = project.run()
    assert len(run.cases) == 8
    assert run.failing == {f"{name}-wrong": ["expected-mismatch"] for name in subjects}
    assert f"{NEIGHBOUR} -> {LONG}" in run.finding("python-wrong", "expected-mismatch")["message"]


def test_the_store_keeps_every_digit_of_inputs_and_outputs(project):
    project.suite(files={"a.json": f'{{"input": {LONG}}}'}, settings='scrub = [{ match = "uuid" }]')
    project.approve("--traceeval-in-process")
    assert LONG.encode() in project.tree()["s/approved/a.json"]
    assert project.run("--traceeval-in-process").ret == 0
    project.subject("return x + 0")
    assert project.run("--traceeval-in-process").failing == {"a": ["unapproved-change"]}
    project.suite(files={"a.json": f'{{"input": {NEIGHBOUR}}}'})
    assert project.run("--traceeval-in-process").failing == {"a": ["input-changed"]}


def test_a_whole_number_that_yaml_tags_as_a_float_keeps_its_digits(project):
    case = "{id: a, input: !!float 123456789012345678, expected: !!float 123456789012345679}"
    project.suite("return x", {"c.yaml": f"- {case}"})
    assert list(project.run().failing.values()) == [["expected-mismatch"]]
