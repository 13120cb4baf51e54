"""A matrix of shards, and `traceeval merge`."""

import json
import os
import subprocess
import sys

import pytest

from pytest_traceeval.cli import main
from pytest_traceeval.gate.start.shards import in_shard
from tests.doc_blocks import examples

pytestmark = pytest.mark.usefixtures("quick")

CASES = [{"id": f"c{n}", "input": n} for n in range(12)]
TESTS = """
import pytest

@pytest.mark.parametrize("n", range(6))
def test_checks(traceeval, n):
    traceeval.check(n)
    traceeval.check(-n)

def test_ordinary():
    pass
"""


@pytest.fixture
def project(project):
    project.suite(files={"c.json": CASES}, settings="")
    project.approve()
    return project


def shards(project, *args, count=2):
    return [project.run(f"--traceeval-shard={index}/{count}", *args) for index in range(1, count + 1)]


@pytest.fixture
def merge(project, capsys):
    def merge(*reports):
        """The exit code, the joined report, and what was said."""
        paths = [project.write(f"shards/{n}.json", report) for n, report in enumerate(reports)]
        output = project.path / "merged.json"
        output.unlink(missing_ok=True)
        capsys.readouterr()
        code = main(["merge", *map(str, paths), "-o", str(output)])
        return code, json.loads(output.read_text()) if output.exists() else None, capsys.readouterr().err

    return merge


def test_each_key_is_in_one_shard_and_the_shards_are_about_even():
    homes = [[index for index in range(1, 5) if in_shard(f"s/{n}", (index, 4))] for n in range(2000)]
    assert all(len(home) == 1 for home in homes)
    assert all(400 < homes.count([index]) < 600 for index in range(1, 5))


def test_a_keys_shard_is_the_same_in_every_release():
    # SHA-256 of "abc" starts ba7816bf8f01cfea (FIPS 180-2).
    assert in_shard("abc", (0xBA7816BF8F01CFEA % 1000 + 1, 1000))


def test_a_case_stays_in_its_shard_as_others_come_and_go(project):
    before = set(project.run("--traceeval-shard=1/2").cases)
    project.write("cases/s/c.json", [{"id": "new", "input": 99}, *CASES[:0:-1]])
    assert set(project.run("--traceeval-shard=1/2").cases) - {"c/new"} == before - {"c/c0"} != set()


def test_the_joined_report_is_that_of_a_whole_run(project, merge):
    project.write("test_it.py", TESTS)
    project.settings("order_check = true")
    project.approve()
    project.write("cases/s/c.json", CASES[1:])
    project.subject("return 0 if x == 5 else x")
    whole, parts = project.run(), shards(project, "-v", count=3)
    assert (whole.failing, whole.of_suites) == ({"c/c5": ["unapproved-change"]}, ["unused-snapshot"])
    assert all(
        0 < len(part.cases) < len(whole.cases) and "test_ordinary PASSED" in part.out for part in parts
    )
    assert merge(*(part.report for part in reversed(parts)))[:2] == (1, whole.report)


@pytest.mark.slow
def test_the_documented_commands_run(project):
    environment = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    subprocess.run(["sh", "-ec", examples("scale.md", "sh")[1]], env=environment, check=True)
    whole = project.run(*examples("scale.md", "sh")[0].split()[1:])
    assert json.loads((project.path / "report.json").read_text()) == whole.report
    assert list(whole.outcomes.values()) == ["passed"] * 12


def test_a_shard_with_no_case_passes(project, merge):
    project.suite(files={"a.json": {"input": 1, "expected": 1}}, name="one")
    parts = shards(project, "cases/one")
    assert sorted((part.ret, len(part.cases)) for part in parts) == [(0, 0), (0, 1)]
    assert merge(*(part.report for part in parts))[0] == 0


def test_a_filter_that_selects_nothing_in_any_shard_does_not_pass(project, merge):
    parts = shards(project, "-k", "misspelt")
    assert [part.ret for part in parts] == [pytest.ExitCode.NO_TESTS_COLLECTED] * 2
    assert merge(*(part.report for part in parts))[:2] == (1, None)


def test_reports_that_are_not_each_shard_of_one_run_are_not_joined(project, merge):
    one, two = (part.report for part in shards(project))
    filtered = project.run("--traceeval-shard=2/2", "-k", "c1").report
    third = project.run("--traceeval-shard=3/3").report
    whole = project.run().report
    project.write("cases/s/more.json", {"input": 1, "expected": 1})
    later = project.run("--traceeval-shard=2/2").report
    for reports, code, cause in [
        ([one], 1, "shard 2/2 is missing"),
        ([one, one], 1, "shard 2/2 is missing"),
        ([one, two, two], 1, "more than one report of shard 2/2"),
        ([one, two, third], 1, "is one of 3"),
        ([one, later], 1, "on the same code"),
        ([one, filtered], 1, "the same cases"),
        ([one, whole], 4, "1.json is not a shard's report"),
        ([one, [two]], 4, "1.json is not a report"),
        ([one, two | {"format": 2}], 4, "1.json is not a report"),
        ([one, json.dumps(two)[:-9]], 4, "1.json:1:"),
    ]:
        exited, joined, said = merge(*reports)
        assert (exited, joined, cause in said) == (code, None, True), cause
    assert merge(json.dumps(one).encode("utf-16"), json.dumps(two).encode("utf-8-sig"))[:2] == (0, whole)


def test_a_shard_that_was_cut_short_fails_the_whole(project, merge):
    project.write("a_test.py", "def test_fails():\n    assert False")
    one = project.run("--traceeval-shard=1/2", "--deselect=a_test.py")
    two = project.run("--traceeval-shard=2/2", "-x")
    code, joined, _ = merge(one.report, two.report)
    assert (two.failing, code, joined["verdict"]) == ({}, 1, "failed")


def test_an_update_in_a_shard_approves_its_own_cases_and_removes_none(project):
    project.subject("return x + 100")
    mine = project.approve("--traceeval-shard=1/2").cases
    assert project.stored() == {f"c/c{n}": n + 100 * (f"c/c{n}" in mine) for n in range(12)}


def test_a_shard_neither_freezes_nor_approves_under_a_scope(project, merge):
    before = project.tree()
    project.subject("return x + (x == 5)")
    assert project.run("--traceeval-shard=1/2", "--traceeval-freeze=run01").ret == 4
    parts = shards(project, "--snapshot-update", "--traceeval-reason=meant", "--traceeval-scope=c/c5")
    assert [part.ret for part in parts if "c/c5" in part.cases] == [1]
    assert project.tree() == before
    for order in (parts, parts[::-1]):
        assert merge(*(part.report for part in order))[1]["suites"][0]["update"]["refused"]


def test_a_scoped_change_is_reviewed_only_with_every_shards_outputs(project):
    project.subject("return x + (x == 5)")
    parts = shards(project, "--traceeval-scope=c/c5", "--traceeval-pending=pending")
    other = project.path / f"pending/pending-{1 if 'c/c5' in parts[1].cases else 2}-of-2.json"
    review = ["review", "--from=pending", "--accept=*", "--reason=meant"]
    aside = other.rename(project.path / "aside")
    assert (main(review), project.stored()["c/c5"]) == (1, 5)
    aside.rename(other)
    assert (main(review), project.stored()["c/c5"]) == (0, 6)
