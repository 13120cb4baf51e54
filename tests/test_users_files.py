"""No report, variable or subject costs the user a file."""

import json

import pytest

from pytest_traceeval.whole_files import is_report
from tests.cli.calling import traceeval
from tests.gate.checkout import Checkout
from tests.untouched import untouched

CASES = {"x.json": [{"id": "a", "input": "a"}, {"id": "b", "input": "b"}]}


@pytest.mark.parametrize("flag", ["json", "markdown", "html"])
def test_pytest_replaces_its_own_report_and_no_other_file(project, flag):
    project.suite(files=CASES)
    before = project.tree("cases")
    run = project.pytester.runpytest_inprocess("--snapshot-update", f"--traceeval-{flag}", "cases/s/x.json")
    assert (run.ret, project.tree("cases"), project.tree()) == (pytest.ExitCode.USAGE_ERROR, before, {})
    assert "no report of traceeval's" in run.stderr.str()
    project.pytester.runpytest_inprocess(f"--traceeval-{flag}=report")
    assert is_report(project.path / "report")


def test_pending_outputs_replace_no_file_of_the_users(project):
    project.suite(files=CASES)
    mine = [project.write(f"out/{name}.json", ["mine"]) for name in ("pending-1-of-2", "pending")]
    assert "no report of traceeval's" in project.run("--traceeval-pending=out").out
    assert json.loads(mine.pop().read_text()) == ["mine"]
    (project.path / "out/pending.json").unlink()
    project.run("--traceeval-pending=out", writes=True)
    assert json.loads(mine.pop().read_text()) == ["mine"]


@pytest.mark.parametrize(
    "command",
    [
        pytest.param("merge shard.json -o", id="merge"),
        pytest.param("diff s approved approved --html", id="diff"),
        *(
            pytest.param(f"why --scope x/a --{flag}", id=flag, marks=pytest.mark.slow)
            for flag in ("json", "html", "patch")
        ),
    ],
)
def test_a_command_replaces_its_own_report_and_no_other_file(project, monkeypatch, command):
    project.suite(files=CASES)
    project.write("shard.json", project.approve("--traceeval-shard=1/1").report)
    Checkout(project, monkeypatch).commit()
    project.subject("return x + '!' * (x == 'b')")
    notes = project.write("notes.md", "# traceeval: my notes\n")
    assert "no report of traceeval's" in traceeval(*command.split(), notes).out
    assert notes.read_text() == "# traceeval: my notes\n"
    assert traceeval(*command.split(), "report").ret == 0
    assert is_report(project.path / "report")


@pytest.mark.parametrize("flag", ["--traceeval-html", "--traceeval-pending"])
def test_a_flags_value_never_moves_the_store(project, monkeypatch, flag):
    project.suite(files=CASES)
    (project.path / "inner").mkdir()
    for name in ("cases", "pytest.ini"):
        (project.path / name).rename(project.path / "inner" / name)
    monkeypatch.chdir("inner")
    (project.path / "out").touch() if "html" in flag else (project.path / "out").mkdir()
    run = project.run("--snapshot-update", flag, "../out")
    assert (run.ret, f"Write {flag}=../out" in run.out) == (pytest.ExitCode.USAGE_ERROR, True)
    project.approve(f"{flag}=../out")
    assert project.tree("inner/snapshots") and not project.tree()


@pytest.mark.parametrize("args", [(), ("--traceeval-in-process",)])
def test_a_hooks_variables_and_colour_switches_reach_a_subject_only_through_env(project, monkeypatch, args):
    names = ["GIT_INDEX_FILE", "GIT_DIR", "CLICOLOR_FORCE", "NO_COLOR", "MINE"]
    for name in names:
        monkeypatch.setenv(name, "1")
    project.suite(
        "import os\nreturn [name for name in x if name in os.environ]", {"a.json": {"input": names}}
    )
    with open(project.path / "cases/s/traceeval.toml", "a") as settings:
        settings.write('env = { NO_COLOR = "1" }\n')
    project.approve(*args)
    assert project.stored() == {"a": ["NO_COLOR", "MINE"]}


def test_review_says_that_git_ignores_what_it_approved(project, monkeypatch):
    project.suite(files=CASES)
    Checkout(project, monkeypatch)
    project.write(".gitignore", "snapshots/\n")
    project.run()
    assert "`snapshots/` at .gitignore:1" in traceeval("review", "--accept=*").out


@pytest.mark.parametrize("name", ["cases/s/x.json", "snapshots/s/new.json", ".git/index"])
def test_the_oracle_over_every_session_notices_a_write(project, name):
    project.suite(files=CASES)
    with pytest.raises(AssertionError, match=name), untouched(project.path, []):
        project.write(name, "written")
