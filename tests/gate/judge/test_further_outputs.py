"""Outputs other than a case's own are held to the kind's checks, and so are first baselines with faults."""

import pytest

KIND = """
from pytest_traceeval import Finding, Kind, Variant

def _no_negatives(evidence):
    known = evidence.baseline.output if evidence.baseline else []
    if found := [str(n) for n in evidence.output if n < 0 and n not in known]:
        yield Finding("negative", "Some are negative:", tuple(found), known_as=tuple(found))

longer = Variant(lambda suite, case: [("a 9 added", [*case.input, 9])], lambda *_: ())
kind = Kind(checks=[_no_negatives], variants={"longer": longer})
"""


def suite(project, body, settings="", repeat=1, **case):
    files = {"rules.py": KIND, "a.json": {"input": [1], **case}}
    project.suite(body, files, 'kind = "rules:kind"\n' + settings, repeat=repeat)


@pytest.mark.parametrize(
    ("body", "case", "where"),
    [
        ("return [2] if x == [1] else [-3]", {"settle": True}, "the answer to its own output"),
        ("return [-3] if 9 in x else x", {"variants": ["longer"]}, "the output with a 9 added"),
    ],
)
def test_a_fault_that_only_a_further_output_has_fails_once(project, body, case, where):
    suite(project, body, "snapshot = false", **case)
    (found,) = project.run().cases["a"]["findings"]
    assert (found["name"], found["fails"]) == ("negative", True)
    assert found["message"] == f"In {where}: Some are negative:\n  -3"


def test_a_fault_that_every_output_has_is_told_once(project):
    suite(project, "return [-3, len(x)]", "snapshot = false", settle=True, variants=["longer"])
    assert [found["name"] for found in project.run().cases["a"]["findings"]] == ["negative"]


def test_in_a_row_shows_a_change_from_the_third_call_on_and_that_output_is_judged(project):
    body = 'f.calls = getattr(f, "calls", 0) + 1\nreturn x if f.calls < 3 else [-3]'
    suite(project, body, "snapshot = false", repeat=4)
    assert project.run().outcomes == {"a": "passed"}
    suite(project, body, "snapshot = false\nin_a_row = true", repeat=4)
    run = project.run()
    assert (run.failing, run.cases["a"]["calls"]) == ({"a": ["negative", "nondeterminism"]}, 6)


def test_one_update_with_a_reason_accepts_the_faults_of_a_first_baseline_and_no_later_one(project):
    suite(project, "return [-1, -2] if 9 in x else [-1]", variants=["longer"])
    run = project.run("--snapshot-update")
    assert (run.ret, project.stored()) == (1, {})
    assert "known fault of this baseline: pytest --snapshot-update --traceeval-reason" in run.out
    project.approve()
    (entry,) = project.ledger()
    assert entry["reason"] == "meant"
    assert entry["changes"][0]["known_faults"] == ["-1", "in a further output: -1", "in a further output: -2"]
    assert project.run().ret == 0
    for body in ("return [-1, -2] if 9 in x else [-1, -2]", "return [-1, -5] if 9 in x else [-1]"):
        project.subject(body)
        run = project.run("--snapshot-update", "--traceeval-reason=no")
        assert "negative" in run.failing["a"]
        assert project.stored() == {"a": [-1]}


def test_an_edited_input_may_keep_the_faults_that_it_had_and_gain_none(project):
    suite(project, "return [-1, *x]")
    project.approve()
    project.write("cases/s/a.json", {"input": [-7]})
    assert "negative" in project.run("--snapshot-update", "--traceeval-reason=no").failing["a"]
    project.write("cases/s/a.json", {"input": [7]})
    project.approve()
    assert project.stored() == {"a": [-1, 7]}


def test_deleting_a_snapshot_does_not_make_a_new_fault_a_first_one(project):
    suite(project, "return x")
    project.approve()
    (project.path / "snapshots/s/approved/a.json").unlink()
    project.subject("return [-1]")
    assert "negative" in project.run("--snapshot-update", "--traceeval-reason=no").failing["a"]
    assert project.stored() == {}
