"""The Run seam holds for a run in which many cases share one file. The gate knows nothing of this one."""

import json
from functools import cached_property

import pytest
from filelock import FileLock

from pytest_traceeval.runs.run import Batch, ProjectRun
from pytest_traceeval.runs.stored import Stored
from tests.cli.calling import traceeval
from tests.gate.checkout import GATE, Checkout
from tests.gate.scene import UPDATE, quickly

FILE = "cases/s/expected.txt"
BEFORE = "a=A\nb=B\nc=C\n"


class Lines(ProjectRun):
    """A line `key=output` for each key of one letter. Like any real one, it parses its file once."""

    kept_in = "lines"
    shown = FILE

    def __init__(self, catalog, store, base):
        self.folder = catalog.suite.folder
        self._path, self._catalog, self._base = self.folder / "expected.txt", catalog, base

    @cached_property
    def _lines(self):
        data = self._base.tree.file(self._path) if self._base else self._path.read_bytes()
        return dict(line.split("=") for line in data.decode().splitlines())

    def refresh(self):
        vars(self).pop("_lines", None)

    def project_file(self, key):
        return self._path if len(key) == 1 else None

    def shown_file(self, key):
        return FILE

    def get(self, key):
        case = self._catalog.by_key.get(key)
        return Stored(key, case.input_hash if case else "", self._lines[key]) if key in self._lines else None

    def others(self, keys):
        return (self.get(key) for key in self._lines if key not in keys)

    def prepare(self, outputs, removed):
        lines = self._lines | {one.key: one.output for one in outputs}
        text = "".join(f"{key}={output}\n" for key, output in lines.items() if key not in removed)
        return Batch({self._path: text.encode()}, set())


def add_cases(project, *keys):
    for key in keys:
        project.write(f"cases/s/{key}.json", {"input": key})


def change(project, *keys):
    project.subject(f"return x.upper() + '!' * (x in {keys!r})")


@pytest.fixture
def file(project, monkeypatch):
    monkeypatch.setattr("pytest_traceeval.gate.state.golden_run", Lines)
    project.suite("return x.upper()")
    add_cases(project, *"abc")
    return project.write(FILE, BEFORE)


def test_one_approval_changes_adds_and_removes_lines_and_stores_the_other_cases(project, file):
    change(project, "a")
    add_cases(project, "d", "long")
    (project.path / "cases/s/b.json").unlink()
    run = project.run(*quickly())
    assert (sorted(run.failing), run.of_suites) == (["a", "d", "long"], ["unused-snapshot"])
    project.approve(*quickly())
    assert (file.read_text(), project.stored()) == ("a=A!\nc=C\nd=D\n", {"long": "LONG"})
    (entry,) = project.ledger()
    assert [one["case"] for one in entry["changes"]] == ["a", "b", "d", "long"]
    assert project.run(*quickly()).ret == 0


def test_a_leak_keeps_the_whole_file_from_being_written(project, file):
    change(project, "a", "b")
    run = project.run(*quickly([*UPDATE, "--traceeval-scope=a"]))
    assert "scope-leakage" in run.failing["b"]
    assert file.read_text() == BEFORE


def test_a_line_that_another_process_writes_during_the_session_is_kept(project, file):
    edit = f"open({str(file)!r}, 'w').write('a=A\\nb=theirs\\nc=C\\n')"
    project.subject(f"x == 'c' and {edit}\nreturn x.upper() + '!' * (x == 'a')")
    project.approve(*quickly())
    assert file.read_text() == "a=A!\nb=theirs\nc=C\n"


def test_review_approves_one_line(project, file):
    change(project, "a", "b")
    assert project.run(*quickly()).ret == 1
    done = traceeval("review", "--accept=a", "--reason=meant")
    assert file.read_text() == "a=A!\nb=B\nc=C\n", done


def test_the_git_gate_passes_an_approved_line_and_fails_one_edited_by_hand(project, file, monkeypatch):
    Checkout(project, monkeypatch).branch()
    change(project, "a")
    project.approve(*quickly())
    assert project.run(*quickly([GATE])).ret == 0
    change(project, "a", "b")
    file.write_text("a=A!\nb=B!\nc=C\n")
    assert list(project.run(*quickly([GATE])).failing) == ["b"]


def test_the_next_reader_completes_a_write_that_was_interrupted(project, file):
    change(project, "a", "c")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pytest_traceeval.runs.journal.complete", lambda *_: None)
        project.run(*quickly(UPDATE))
    assert json.loads((project.path / "snapshots/s/.journal").read_text())["writes"]
    assert file.read_text() == BEFORE
    assert project.run(*quickly()).ret == 0
    assert file.read_text() == "a=A!\nb=B\nc=C!\n"


def test_retiring_the_suite_leaves_the_projects_file(project, file):
    change(project, "a")
    project.approve(*quickly())
    assert traceeval("retire", "s", "--reason=done").ret == 0
    assert project.ledger()[-1]["action"] == "retire"
    assert file.read_text() == "a=A!\nb=B\nc=C\n"


def test_only_an_edit_of_the_projects_own_file_can_be_recorded_afterwards(project, file, monkeypatch):
    add_cases(project, "long")
    project.approve(*quickly())
    Checkout(project, monkeypatch).branch()
    change(project, "a")
    file.write_text("a=A!\nb=B\nc=C\n")
    project.approve(*quickly([GATE]))
    assert project.run(*quickly([GATE])).ret == 0
    change(project, "a", "long")
    stored = project.path / "snapshots/s/approved/long.json"
    stored.write_text(stored.read_text().replace("LONG", "LONG!"))
    run = project.run(*quickly([GATE, *UPDATE]))
    assert list(run.failing) == ["long"]
    assert "approved/long.json" in run.out


def test_an_edit_of_the_file_after_it_was_read_for_the_approval_is_kept(project, file, monkeypatch):
    def prepare(self, outputs, removed, real=Lines.prepare):
        batch = real(self, outputs, removed)
        file.write_text(BEFORE + "z=saved in an editor\n")
        return batch

    monkeypatch.setattr(Lines, "prepare", prepare)
    change(project, "a")
    run = project.run(*quickly(UPDATE))
    assert (run.ret, file.read_text(), project.ledger()) == (1, BEFORE + "z=saved in an editor\n", [])
    assert f"{FILE} was edited while it was being approved" in run.out


def test_a_write_to_the_projects_file_waits_for_another_suites_write(project, file, monkeypatch):
    monkeypatch.setattr("pytest_traceeval.runs.store._LOCK_SECONDS", 0.1)
    change(project, "a")
    with FileLock(project.write("snapshots/other/.lock", "")):
        assert "Another process has held" in project.run(*quickly(UPDATE)).out
    assert file.read_text() == BEFORE
