"""The tests' own machinery: a fault here would let other tests pass, or go unrun, unnoticed."""

import pytest

from tests.project import CHECKOUT


@pytest.mark.parametrize("part", ["report", "cases", "outcomes", "failing", "notes", "of_suites"])
def test_a_run_that_wrote_no_report_does_not_read_as_one_without_findings(project, part):
    run = project.run("--no-such-flag")
    with pytest.raises(AssertionError, match=r"(?s)wrote no report.*--no-such-flag"):
        getattr(run, part)


@pytest.mark.parametrize(
    ("args", "ran"),
    [
        ([], ["quick", "some[1]"]),
        (["test_a.py"], ["quick", "some[1]"]),
        (["--all"], ["quick", "long[1]", "long[2]", "some[1]", "some[2]"]),
        (["-m", "slow"], ["long[1]", "long[2]", "some[1]", "some[2]"]),
        (["test_a.py::test_long"], ["long[1]", "long[2]"]),
        (["test_a.py::test_long[2]"], ["long[2]"]),
        (["-k", "some[2]"], []),
    ],
)
def test_a_slow_test_runs_only_when_it_is_asked_for(project, args, ran):
    project.write("conftest.py", (CHECKOUT / "conftest.py").read_bytes())
    project.write("pytest.ini", "[pytest]\nmarkers = slow")
    project.write(
        "test_a.py",
        """
        import pytest

        def test_quick(): pass

        @pytest.mark.slow
        @pytest.mark.parametrize("n", [1, 2])
        def test_long(n): pass

        @pytest.mark.slow(sample=1)
        @pytest.mark.parametrize("n", [1, 2])
        def test_some(n): pass
        """,
    )
    passed, _, _ = project.pytester.inline_run(*args, "-p", "no:hypothesispytest").listoutcomes()
    assert [report.nodeid for report in passed] == [f"test_a.py::test_{name}" for name in ran]
