"""A line is named though its file has changed as a whole too."""

import pytest

from pytest_traceeval.versions.changes.hunks import Diff, File, read_file, write_file
from tests.versions.repository import edit, numbers
from tests.why.asking import why

OLD = "ONE = 10\n# The prices of our two sizes, which are not to be confused with each other.\nTWO = 20\n"
NEW = OLD.replace("0", "1")


def test_a_line_is_named_in_a_file_that_was_renamed(project, repo, tmp_path):
    project.suite("import prices as p\nreturn [p.ONE, p.TWO][x - 1]", {**numbers(1, 2), "prices.py": OLD})
    project.write("docs/guide.md", "Not in the sparse checkout.")
    repo.commit().git("sparse-checkout", "set", "cases")
    repo.git("mv", "cases/s/prices.py", "cases/s/rates.py")
    renamed = project.write("cases/s/rates.py", NEW)
    edit(project, "cases/s/subject.py", "prices", "rates")
    answer = why("--scope=n/1", "--patch", tmp_path / "fix.patch")
    assert answer.causes == {"rates.py:3": ["n/2!"], "rates.py:1": ["n/1"]}
    assert "docs/guide.md" not in [hunk["file"] for hunk in answer.report["unnoticed"]]
    repo.git("apply", tmp_path / "fix.patch")
    assert renamed.read_text() == OLD.replace("10", "11")


def test_a_rename_is_the_cause_where_no_line_is(project, repo):
    project.suite("import os; return os.path.exists('prices.py')", {**numbers(1), "prices.py": OLD})
    repo.commit()
    (project.path / "cases/s/prices.py").unlink()
    project.write("cases/s/rates.py", NEW)
    assert why().causes == {"prices.py:1": ["n/1"]}


@pytest.mark.parametrize(("end", "is_program"), [("\r\n", False), ("\n", True), ("\r\n", True)])
def test_a_mode_and_line_ends_are_hunks_of_their_own(tmp_path, end, is_program):
    write_file(tmp_path / "old/f", File(OLD.encode()))
    write_file(tmp_path / "new/f", File(NEW.replace("\n", end).encode(), is_program=is_program))
    diff = Diff(tmp_path / "old", tmp_path / "new", ["f"])
    *wholes, first, last = diff.hunks
    assert (first.start, last.start) == (1, 3)
    mixed = OLD.replace("10", "11").replace("\n", end).encode()
    assert diff.undone([last]) == {"f": File(mixed, is_program=is_program)}
    assert diff.undone(wholes) == {"f": File(NEW.encode())}
    assert diff.undone(diff.hunks) == {"f": read_file(tmp_path / "old/f")}


def test_a_line_of_a_new_file_can_be_named_and_leads_back_to_the_file(tmp_path):
    write_file(tmp_path / "new/f", File(NEW.encode()))
    diff = Diff(tmp_path / "old", tmp_path / "new", ["f"])
    [whole] = diff.hunks
    assert whole.lines == (whole,)
    assert [line.place for line in whole.lines_to_name] == ["f:1", "f:2", "f:3"]
    assert diff.around(whole.lines_to_name[2:]) == [whole]
