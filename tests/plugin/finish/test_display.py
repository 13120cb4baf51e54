"""Many failed cases are shown by their groups, while pytest's reports of them stay whole."""

import re
import shlex
from xml.etree import ElementTree

import pytest

from pytest_traceeval.findings import Finding
from pytest_traceeval.gate.results import Result
from pytest_traceeval.report.terminal_groups import failure_lines
from tests.gate.scene import NESTED, Scene

HERE = "--traceeval-in-process"


def corpus(project, size, *, files=False):
    cases = [{"id": f"c{n}", "input": f"q{n}"} for n in range(size)]
    project.suite("return x + ' || 1'", {f"{c['id']}.json": c for c in cases} if files else {"c.json": cases})
    project.approve(HERE)
    project.subject("return x + (' + 2' if x == 'q7' else ' + 1')")


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("count", [200, 4000])
def test_many_like_failures_print_at_most_150_lines(project, count):
    cases = [{"input": f"q{n}", "expected": f"q{n} || 1"} for n in range(count)]
    project.suite("return x + ' + 1'", {"c.json": cases})
    out = project.run(HERE).out
    assert f"{count:,} cases with expected-mismatch" in out and f"{count} failed" in out
    assert len(out.splitlines()) <= 150


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("flags", [(), ("-n", "1")])
def test_each_group_is_printed_once_the_rarest_first_and_every_case_is_still_reported(project, flags):
    corpus(project, 30)
    project.write("test_it.py", "def test_it():\n    assert 'ordinary' == 'test'\n")
    run = project.run(HERE, "--junitxml=junit.xml", *flags)
    assert re.findall(r"^s: (\d+) cases? replaced", run.out, re.MULTILINE) == ["1", "29"]
    assert run.out.count("unapproved-change  s/c/") == 2 and '"q7 || 1" -> "q7 + 2"' in run.out
    assert re.findall(r"^FAILED (\S+)", run.out, re.MULTILINE) == ["test_it.py::test_it"]
    assert "E       AssertionError" in run.out and "31 failed" in run.out
    texts = [one.text for one in ElementTree.parse(project.path / "junit.xml").iter("failure")]
    assert sum('|| 1" -> "' in text for text in texts) == 30
    assert len(project.run(HERE, "--lf").failing) == 30


def test_v_has_them_all_and_another_plugin_sees_them_all_in_any_case(project):
    corpus(project, 12)
    project.write(
        "conftest.py",
        """
        def pytest_terminal_summary(terminalreporter):
            terminalreporter.write_line(f"seen {len(terminalreporter.stats['failed'])}")
        """,
    )
    assert "seen 12" in project.run(HERE).out
    assert len(re.findall(r"^unapproved-change  s/c/", project.run(HERE, "-v").out, re.MULTILINE)) == 12


def test_a_corpus_of_one_file_a_case_takes_no_line_a_case(project):
    corpus(project, 100, files=True)
    project.write("test_it.py", "def test_it():\n    pass\n")
    out = project.run(HERE).out
    assert "\ncases/s FFF" in out and "\ntest_it.py ." in out and len(out.splitlines()) < 50


def test_groups_beyond_the_room_are_counted(project):
    cases = [{"input": f"w{n}" if n < 200 else "usual", "expected": ""} for n in range(230)]
    project.suite(files={"c.json": cases})
    out = project.run(HERE).out
    shown = re.findall(r"^s: (\d+) cases? with", out, re.MULTILINE)
    (rest,) = re.findall(r"more groups, with (\d+) cases", out)
    assert shown[-1] == "30" and sum(map(int, [*shown, rest])) == 230 and len(out.splitlines()) <= 150


def test_one_import_error_is_printed_once(project):
    project.suite(files={"c.json": [{"input": n} for n in range(40)]})
    project.write("cases/s/subject.py", "import not_installed\n")
    out = project.run(HERE).out
    assert out.count("import not_installed") == 1 and "40 cases with subject-error" in out


def test_a_dozen_unlike_leaks_are_shown_one_by_one_but_without_their_blocks(project):
    corpus(project, 13)
    project.subject("return x + ' || ' + x")
    out = project.run(HERE, "--traceeval-scope=c/c0").out
    assert out.count("-v prints the block") == 12 and "[[scope.explained]]" not in out


@pytest.mark.parametrize(("scope", "blocks"), [("input:^q..?$", 0), ("input:^q(?!7$)", 1), ("c/c0", 0)])
def test_the_block_that_explains_a_leak_is_printed_only_for_a_few(project, scope, blocks):
    corpus(project, 20)
    assert project.run(HERE, f"--traceeval-scope={scope}").out.count("[[scope.explained]]") == blocks


@pytest.mark.parametrize("key", ["flat/a", "flat/two words (and not)", "flat/tab\t"])
def test_a_failure_shows_its_input_and_its_name_selects_just_that_case(project, key):
    scene = Scene(project, [key, f"{key}b"])
    scene.edit(key, input={"sql": "x" * 500})
    scene.project.subject("return 1")
    out = scene.run().out
    assert re.search(r'^input  \{"sql": "x{50,100}\.\.\. \(1 key\)$', out, re.MULTILINE)
    name = re.search(r"^missing-snapshot  (s/.*)$", out, re.MULTILINE)[1]
    assert list(scene.run("-k", name).cases) == [key]


def test_names_can_be_joined_in_an_expression(project):
    assert list(Scene(project).run("-k", "s/flat/a or s/nested/c").cases) == ["flat/a", "nested/c"]


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        (["--traceeval-subject=candidate"], "--traceeval-subject"),
        (["--traceeval-repeat=1"], "--traceeval-repeat"),
        ([NESTED], "scope-leakage must be put right first"),
    ],
)
def test_no_approval_is_advised_that_would_be_refused(project, flags, why):
    scene = Scene(project).approve()
    scene.settings("", repeat=2)
    scene.change("flat/a", "nested/c")
    scene.edit("nested/new")
    scene.remove("nested/d")
    run = scene.run(*flags, "--junitxml=junit.xml")
    junit = (project.path / "junit.xml").read_text()
    for text in (run.out, junit, run.finding("nested/c", "unapproved-change")["message"]):
        assert "pytest --snapshot-update" not in text and "traceeval review" not in text and why in text


def test_nor_is_one_advised_to_a_test_that_takes_the_fixture(project):
    source = "def test_in(traceeval): traceeval.check({0})\ndef test_out(traceeval): traceeval.check({0})"
    project.write("test_it.py", source.format(1))
    project.approve()
    project.write("test_it.py", source.format(22))
    out = project.run("--traceeval-scope=*test_in", "--junitxml=junit.xml").out
    for text in (out, (project.path / "junit.xml").read_text()):
        assert "pytest --snapshot-update" not in text and "scope-leakage must be put right first" in text


def test_the_advised_update_keeps_the_scope_and_a_partial_run_is_not_sent_to_review(project):
    scene = Scene(project).approve()
    scene.change("nested/c")
    out = scene.run(NESTED, "-k", "nested").out
    assert "traceeval review" not in out
    assert scene.run(*shlex.split(re.search(r"approve it: pytest (.*)", out)[1])).ret == 0
    assert project.ledger()[-1]["scope"]["cases"] == ["nested/*"]


@pytest.mark.parametrize(("flags", "times"), [((), 0), (("-s",), 1), (("-rP",), 1)])
def test_what_a_passing_subject_printed_is_shown_on_request(project, flags, times):
    project.suite("print('said', x)\nreturn x", {"c.json": [{"input": n, "expected": n} for n in range(3)]})
    run = project.run(*flags)
    assert run.ret == 0 and [run.out.count(f"said {n}") for n in range(3)] == [times] * 3


@pytest.mark.parametrize("name", ["nondeterminism", "unapproved-change"])
def test_advice_for_some_of_many_cases_is_neither_lost_nor_given_to_the_others(name):
    def failing(key, cause):
        return Result("s", key, "failed", (Finding(name, "It varies.", remedy=f"{cause}\nFix it."),))

    failed = [failing(f"c{n}", "It depends on the time zone.") for n in range(11)]
    lines = [line for line, _ in failure_lines([*failed, failing("odd", "It depends on the umask.")], 50)]
    assert f"{name}: It depends on the time zone.  (s/c0 and 10 more)" in lines
    assert "  It depends on the umask.  (s/odd)" in lines and "  Fix it." in lines
    lines = [line for line, _ in failure_lines([failing(f"c{n}", f"See {n}.") for n in range(400)], 50)]
    assert len(lines) <= 50 and "  Fix it." in lines and "more lines of advice" in lines[-2]
