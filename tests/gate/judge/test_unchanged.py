"""The short cut for an unchanged case gives exactly what the whole judge does."""

import json
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given

from pytest_traceeval import Finding
from pytest_traceeval.gate.judge import runner
from pytest_traceeval.gate.judge.unchanged import judge_unchanged, only_compares
from pytest_traceeval.gate.options import Options
from pytest_traceeval.gate.state import OpenSuite
from pytest_traceeval.subjects.answer import Answer, Calls
from pytest_traceeval.suites.project import Project
from pytest_traceeval.suites.settings.loading import read_suite
from pytest_traceeval.values.binary.blobs import Blob
from pytest_traceeval.values.canonical import plainly_same
from pytest_traceeval.values.numbers import read_number
from tests.gate.scene import sha256
from tests.values.strategies import LOOKALIKES, exact, pairs

OUTPUT = {"b": [1, 0.0, True, None], "a": "text"}
SAME = Answer("output", OUTPUT)
USUAL = Calls(((SAME, SAME),) * 5)


def giving(output):
    return Calls(((Answer("output", output),) * 2,) * 5)


class Replay:
    def __init__(self, calls):
        self.calls, self.asked = calls, []

    def call(self, request, repeat):
        self.asked.append((request, repeat))
        return self.calls


@pytest.fixture
def both_ways(project, monkeypatch):
    """Judge one case with the short cut and without. Returns the outcome, and whether the cut was taken."""

    def judge(calls=USUAL, case=(), stored=(), settings="", kind=(), file="c/k.json", **options):
        project.suite(files={"c.json": [{"id": "k", "input": 1, **dict(case)}]}, settings=settings, repeat=10)
        document = {"format": 3, "case": "c/k", "input": sha256(1), "output": OUTPUT}
        text = stored if isinstance(stored, str) else json.dumps(document | dict(stored))
        project.write(f"snapshots/s/approved/{file}", text)
        suite = read_suite(
            project.path / "cases/s/traceeval.toml", Project(project.path, project.path / "snapshots")
        )
        suite = replace(suite, kind=replace(suite.kind, **dict(kind)))
        short, seen = [], []

        def noted(*given):
            short.append(judge_unchanged(*given))
            return short[-1]

        monkeypatch.setattr(runner, "judge_unchanged", noted)
        for test in (only_compares, lambda _: False):
            monkeypatch.setattr(runner, "only_compares", test)
            opened, subject = OpenSuite(suite, Options(**options)), Replay(calls)
            result = runner.Runner(opened).run(next(iter(opened.cases)), subject)
            seen.append((result.encode(), subject.asked))
        assert seen[0] == seen[1]
        return result.outcome, any(short)

    return judge


@pytest.mark.parametrize(
    "scene",
    [
        {},
        {"calls": Calls(((SAME,),)), "repeat": 1},
        {"calls": Calls(((SAME, SAME),)), "case": {"repeat": 2}},
        {"case": {"tags": ["t"]}, "settings": "noise = 0.5", "keep_outputs": True},
        {"in_process": True},
    ],
    ids=str,
)
def test_an_unchanged_case_takes_the_short_cut(both_ways, scene):
    assert both_ways(**scene) == ("passed", True)


def refuse(*_):
    return [Finding("refused", "No.")]


FAILING = {
    "another type": {"calls": giving(OUTPUT | {"b": [1.0, 0.0, True, None]})},
    "the last call differs": {
        "calls": Calls(((SAME, SAME), (SAME, Answer("output", OUTPUT | {"b": [1, 0.0, 1, None]})))),
        "debugging": True,
    },
    "an error for null": {"calls": Calls(((Answer("error", message="no"),),)), "stored": {"output": None}},
    "a long number": {"calls": giving(read_number("1.00000000000000000001")), "stored": {"output": 1.0}},
    "bytes": {"calls": giving(Blob(b"a")), "stored": {"output": "a"}},
    "another input": {"stored": {"input": sha256(2)}},
    "another case's file": {"stored": {"case": "c/j"}},
    "a broken file": {"stored": "{"},
    "a stored failure": {
        "calls": giving(None),
        "stored": json.dumps({"format": 3, "case": "c/k", "input": sha256(1), "failure": "subject-error"}),
    },
    "no snapshot": {"file": "c/j.txt"},
    "an expectation": {"case": {"expected": 2}},
    "an xfail": {"case": {"xfail": "known"}},
    "a kind's check": {"kind": {"checks": [refuse]}},
    "a kind that cannot read it": {"kind": {"observe": lambda *_: 1 / 0}},
    "a scrub": {"settings": 'scrub = [{ match = "t[a-z]+" }]'},
    "a preserved run that is gone": {"settings": '[preserve]\nrun01 = ["*"]'},
    "a baseline that is gone": {"settings": '[scope]\nagainst = "run01"\ncases = ["other/*"]'},
}
PASSING = {
    "it printed": {"calls": USUAL._replace(printed="hello")},
    "it changed its input": {"calls": USUAL._replace(mutated=True)},
    "it moved": {"stored": {"case": "c/j"}, "file": "c/j.json"},
    "an earlier format": {"stored": {"format": 1}},
    "settle": {"case": {"settle": True}},
    "a variant": {"case": {"variants": [{"input": 2}]}},
    "a note on the input": {"kind": {"check_input": lambda *_: [Finding("odd", "Odd.", fails=False)]}},
    "a long list": {"calls": giving([0] * 100), "stored": {"output": [0] * 100}},
    "a metric": {"kind": {"metrics": lambda _: {"size": 1}}},
    "a freeze": {"freeze": "run01"},
    "an update": {"update": "all"},
    "a store of texts": {"calls": giving("a\nb"), "stored": {"output": "a\nb"}, "settings": 'store = "text"'},
}


@pytest.mark.parametrize("name", [*FAILING, *PASSING])
def test_any_other_case_goes_to_the_whole_judge(both_ways, name):
    assert both_ways(**(FAILING | PASSING)[name]) == ("failed" if name in FAILING else "passed", False)


@given(pairs)
def test_it_takes_two_values_for_the_same_only_if_they_are(pair):
    assert plainly_same(*pair) == (exact(pair[0]) == exact(pair[1]))


def test_it_tells_apart_every_two_scalars_that_look_alike():
    for left, right in product(LOOKALIKES, repeat=2):
        assert plainly_same([left], [right]) == (repr(left) == repr(right))
