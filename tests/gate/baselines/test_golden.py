"""The git gate on golden files."""

import re
import shlex
import shutil
import subprocess

import pytest

from tests.gate.checkout import GATE, Checkout
from tests.runs.goldens import PATHS, UPDATE, Goldens

LEAK = "scope-leakage"
CHANGED = ["unapproved-change"]


@pytest.fixture
def checkout(project, monkeypatch):
    return Checkout(project, monkeypatch)


@pytest.fixture
def goldens(project, checkout):
    """On a branch of a project that has golden files and settings, but no ledger."""
    goldens = Goldens(project)
    checkout.branch()
    return goldens


def follow_the_remedy(goldens, run):
    """Run the command that the failure names, and require that the gate is then green."""
    assert run.ret == 1, run.out
    command = re.search(r"record it: pytest (.*)", run.out)[1]
    done, written = goldens.writes(*shlex.split(command))
    assert (done.ret, written) == (0, ["ledger"]), done.out
    assert goldens.run(GATE).ret == 0


def test_the_branch_that_adds_the_settings_is_held_to_the_golden_files_of_the_base(project, checkout):
    goldens = Goldens(project)
    goldens.file("traceeval.toml").unlink()
    checkout.branch()
    goldens.settings()
    done, written = goldens.writes(GATE)
    assert (done.ret, done.notes, written) == (0, {}, [])
    goldens.change("a.c")
    goldens.write("in/a.c.output", "A.C\n!")
    assert goldens.run().ret == 0
    assert goldens.run(GATE, "--traceeval-scope=in/b.c").failing == {"in/a.c": [LEAK]}
    done = goldens.run(GATE)
    assert done.failing == {"in/a.c": CHANGED}
    follow_the_remedy(goldens, done)


def test_the_scope_of_an_approval_binds_the_rest_of_the_branch(goldens):
    goldens.change("a.c")
    goldens.run(*UPDATE, "--traceeval-scope=in/a.c")
    assert goldens.run(GATE).ret == 0
    goldens.change("a.c", "b.c")
    goldens.write("in/b.c.output", "B.C\n!")
    done, written = goldens.writes(GATE, *UPDATE)
    assert (done.failing, written) == ({"in/b.c": [LEAK]}, [])


def test_an_input_that_is_edited_needs_approval_only_for_its_output_but_must_be_in_scope(goldens):
    goldens.write("in/a.c", "A.c\n")
    goldens.write("in/b.c", "new\n")
    assert goldens.run(GATE).failing == {"in/b.c": CHANGED}
    goldens.run(*UPDATE)
    assert goldens.run(GATE).ret == 0
    assert goldens.run(GATE, "--traceeval-scope=in/b.c").failing == {"in/a.c": [LEAK]}


def rename(goldens):
    for name in ("a.c", "a.c.output"):
        goldens.file(f"in/{name}").rename(goldens.file(f"in/sub/{name}"))


def delete(goldens):
    for name in ("a.c", "a.c.output"):
        goldens.file(f"in/{name}").unlink()


def exclude(goldens):
    goldens.settings(rest=PATHS.replace('"in/**/*"', '"in/**/*", "!in/a.c"'))


def point_elsewhere(goldens):
    goldens.change("a.c")
    goldens.settings(rest=PATHS.replace('"{file}.output"', '"new/{name}"'))
    for name, text in {"a.c": "A.C\n!", "b.c": "B.C\n", "c.h": "SUB/C.H\n"}.items():
        goldens.write(f"new/{name}", text)


@pytest.mark.parametrize("edit", [rename, delete, exclude, point_elsewhere])
def test_what_passes_here_after_an_edit_by_hand_fails_the_gate_until_it_is_recorded(goldens, edit):
    edit(goldens)
    assert goldens.run().ret == 0
    assert edit is rename or LEAK in goldens.run(GATE, "--traceeval-scope=in/b.c").out
    follow_the_remedy(goldens, goldens.run(GATE))


def test_a_removal_is_recorded_though_the_golden_name_does_not_tell_the_whole_key(project, checkout):
    goldens = Goldens(project)
    goldens.settings(rest=PATHS.replace("{file}.output", "out/{stem}"))
    goldens.run("--snapshot-update")
    shutil.rmtree(project.path / "snapshots")
    checkout.branch()
    goldens.file("in/sub/c.h").unlink()
    assert goldens.writes(*UPDATE)[1] == ["ledger", "out/c"]
    follow_the_remedy(goldens, goldens.run(GATE))


@pytest.mark.parametrize("form", ["$file", "$dir"])
def test_an_update_removes_the_golden_files_that_had_a_case_at_the_base_and_no_others(
    project, checkout, form
):
    names = ("kept", "committed", "staged", "deleted", "edited", "untracked")
    settings = f'files = "in/*"\ngolden = "../../out/{{name}}"\nfields.input = "{form}"'
    project.suite("return 'a'", {f"in/{name}{'/f' * (form == '$dir')}": "" for name in names}, settings)
    for name in (*names[:-1], "notes"):
        project.write(f"out/{name}", "a")
    checkout.commit().git("rm", "-r", "cases/s/in/committed", "cases/s/in/untracked")
    checkout.commit().git("rm", "-r", "cases/s/in/staged", "cases/s/in/deleted", "cases/s/in/edited")
    checkout.git("reset", "--", "cases/s/in/deleted")
    project.write("out/untracked", "mine")
    project.write("out/edited", "mine")
    assert project.run("--traceeval-in-process", *UPDATE).of_suites == ["unused-snapshot"]
    assert sorted(project.tree("out")) == ["committed", "edited", "kept", "notes", "untracked"]
    project.run("--traceeval-in-process", "--traceeval-against=git:HEAD~1", "--traceeval-scope=*", *UPDATE)
    assert sorted(project.tree("out")) == ["edited", "kept", "notes", "untracked"]


@pytest.mark.parametrize("committed", [False, True])
def test_deleting_a_golden_file_does_not_make_its_case_new(goldens, checkout, committed):
    goldens.file("in/b.c.output").unlink()
    goldens.write("in/new.c", "new")
    if committed:
        checkout.commit()
    goldens.change("b.c")
    run, written = goldens.writes("--traceeval-scope=in/a.c", *UPDATE)
    assert (run.failing, written) == ({"in/b.c": [LEAK]}, [])
    run, written = goldens.writes("--snapshot-update")
    assert "needs --traceeval-reason" in run.out and written == []
    goldens.change()
    assert goldens.writes("--snapshot-update")[1] == ["in/b.c.output", "in/new.c.output", "ledger"]


def test_a_suite_that_moves_with_its_golden_files_is_held_to_them(goldens, checkout):
    checkout.git("mv", "cases", "moved")
    assert goldens.run(GATE).ret == 0
    (checkout.path / "moved/s/in/a.c.output").write_text("other")
    assert goldens.run(GATE, "--traceeval-scope=in/b.c").failing == {"in/a.c": [LEAK]}


def test_links_and_inputs_that_git_does_not_hold_are_no_change(project, checkout):
    goldens = Goldens(project)
    goldens.file("in/link.c").symlink_to("a.c")
    goldens.file("in/link.c.output").symlink_to("a.c.output")
    goldens.file("in/again").symlink_to("sub")
    goldens.write(".gitignore", "b.c\n")
    checkout.branch()
    done = goldens.run(GATE, "--traceeval-scope=in/a.c")
    assert (done.ret, len(done.cases), done.notes) == (0, 5, {})


def test_deleting_the_settings_does_not_pass_for_want_of_a_store(goldens):
    goldens.file("traceeval.toml").unlink()
    assert goldens.run(GATE).of_suites == CHANGED


def test_two_branches_that_approved_one_file_are_joined_by_an_update(goldens, checkout):
    goldens.change("a.c")
    goldens.run(*UPDATE)
    checkout.commit().git("checkout", "-q", "main")
    goldens.write("in/a.c", "other\n")
    goldens.run(*UPDATE)
    checkout.commit().git("checkout", "-q", "work")
    subprocess.run(["git", "merge", "main"], cwd=checkout.path, capture_output=True, check=False)
    assert "<<<<<<<" in goldens.file("in/a.c.output").read_text()
    assert goldens.run(*UPDATE).ret == 0
    checkout.commit()
    assert goldens.file("in/a.c.output").read_text() == "OTHER\n!"
    assert goldens.run(GATE).ret == 0


def test_a_suite_never_removes_the_golden_files_of_another(project, checkout):
    for name in ("x", "y"):
        for ending, content in {"c": name, "out": "out", "err.out": "err.out"}.items():
            project.write(f"t/{name}.{ending}", content)
    checkout.branch()
    for name, ending in {"a": "out", "b": "err.out"}.items():
        settings = f'root = "../../t"\nfiles = "*.c"\ngolden = "{{stem}}.{ending}"\nfields.input = "$file"'
        project.suite(f"return {ending!r}", settings=settings, name=name)

    def left_after(*args):
        done = project.run("--traceeval-in-process", *args)
        assert done.ret == 0, done.out
        return sorted(project.tree("t"))

    assert len(left_after(GATE)) == len(left_after("cases/a", *UPDATE)) == 6
    (project.path / "t/y.c").unlink()
    assert left_after("cases/a", *UPDATE) == ["x.c", "x.err.out", "x.out", "y.err.out"]
    assert left_after(*UPDATE) == left_after(GATE) == ["x.c", "x.err.out", "x.out"]
