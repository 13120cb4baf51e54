"""A committed script that would take the old version to today's code."""

import os
import re
import shlex
import sys

import pytest

from pytest_traceeval.subjects.process.system import system
from tests.versions.repository import AGAINST, branch, edit, numbers, script
from tests.versions.test_redirect import CHANGED, REFUSED, command, raise_the_price

pytestmark = pytest.mark.skipif(not system.can_trace(), reason="strace cannot be used here")


@pytest.fixture
def installed(project, repo, monkeypatch, tmp_path):
    """A folder on PATH, and a subject that is the script `run`."""
    folder = tmp_path / "installed"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    command(project, "./run")
    return folder


@pytest.mark.parametrize("body", ["cd {top}; bin/price", "{installed}/link/bin/price", "launcher"])
def test_a_path_into_the_working_tree_is_refused(project, repo, installed, body):
    (installed / "link").symlink_to(project.path)
    script(project, "bin/price", "echo 10")
    script(project, installed / "launcher", f"exec {project.path}/bin/price")
    script(project, "cases/s/run", body.format(installed=installed, top=shlex.quote(str(project.path))))
    assert raise_the_price(project, repo, "bin/price") == REFUSED


@pytest.mark.parametrize("body", ["{installed}/price", "../../scripts/inner"])
def test_a_script_that_only_calls_an_installed_program_is_refused(project, repo, installed, body):
    project.write("main.c", "10")
    script(project, installed / "price", "echo 11")
    script(project, "scripts/inner", "price")
    script(project, "cases/s/run", body.format(installed=installed))
    repo.branch()
    edit(project, "main.c", "10", "11")
    said = project.run(AGAINST).finding("n/1", "baseline-refused")["message"]
    assert f"runs the same {installed}/price" in said


@pytest.mark.parametrize("source", ["price.c", "bin/price"])
def test_an_installed_program_with_a_source_files_name_is_refused(project, repo, installed, source):
    script(project, source, "echo 10 # source")
    project.write("cases/s/digit", "1")
    script(project, installed / "price", "echo 11")
    script(project, "cases/s/run", "cat digit; price")
    assert raise_the_price(project, repo, source) == REFUSED


@pytest.mark.parametrize(
    ("body", "changed"),
    [("tool ../../price", "price"), ("echo 10 # no tool", "cases/s/run"), ("echo 10 | tool", "cases/s/run")],
)
def test_an_installed_tool_may_be_used(project, repo, installed, body, changed):
    others = ("README.md", ".github/workflows/ci.yml", "tests/test_price.py")
    for name in ("price", *others):
        project.write(name, "10")
    script(project, installed / "tool", 'cat "$@"')
    script(project, "cases/s/run", body)
    repo.branch()
    for name in (changed, *others):
        edit(project, name, "10", "11")
    project.write("report.xml", "")
    assert project.run(AGAINST).failing == CHANGED


def test_a_tool_is_doubted_once_a_source_changes_and_the_remedy_clears_it(project, repo, installed):
    project.write("main.c", "10")
    script(project, installed / "tool", "cat")
    script(project, "cases/s/run", "echo 10 | $TOOL")
    edit(project, "cases/s/traceeval.toml", "command", 'env = { TOOL = "tool" }\ncommand')
    branch(project, repo)
    assert project.run(AGAINST).ret == 0
    edit(project, "main.c", "10", "11")
    said = project.run(AGAINST).finding("n/1", "baseline-refused")["message"]
    edit(project, "cases/s/traceeval.toml", "env = { ", re.search("(env = { .*) }", said)[1] + ", ")
    assert project.run(AGAINST).ret == 0
    # What the tool gave is not kept once it is replaced.
    script(project, installed / "tool", "tr 0 1")
    assert project.run(AGAINST).ret == 0


@pytest.mark.parametrize(
    ("source", "caller"), [("main.c", "command"), ("main.c", "python"), ("engine.sh", "command")]
)
def test_an_installed_build_under_another_name_is_refused_though_it_reads_the_commit(
    project, repo, installed, source, caller
):
    script(project, source, 'echo $(($(cat "$1") * 10))')
    script(project, installed / "pricer", 'echo $(($(cat "$1") * 11))' + " # built" * (source == "main.c"))
    project.write("cases/s/digit", "1")
    if caller == "python":
        project.write("cases/s/calling.py", "import os\ndef g(): return os.popen('pricer digit').read()")
        project.suite("import calling; return calling.g()", numbers(1))
    else:
        command(project, "pricer", "digit")
    repo.branch()
    edit(project, source, "10", "11")
    assert f"never opens {source}" in project.run(AGAINST).finding("n/1", "baseline-refused")["message"]


def test_an_installed_program_may_run_a_source_that_is_compiled(project, repo, installed):
    project.write("main.go", "10")
    script(project, installed / "runner", 'cat "$1/main.go"')
    command(project, "runner", "../..")
    assert raise_the_price(project, repo, "main.go") == CHANGED


@pytest.mark.parametrize(
    ("file", "text"), [("Makefile", "cc -o price 10.c"), ("Cargo.toml", 'name = "price" # 10')]
)
def test_an_installed_program_that_reads_a_committed_file_is_refused(project, repo, installed, file, text):
    project.write(file, text)
    project.write("cases/s/digit", "1")
    script(project, installed / "price", 'cat "$1"')
    command(project, "price", "digit")
    assert raise_the_price(project, repo, file) == REFUSED


@pytest.mark.parametrize("start", ["PYTHONPATH=. {}", "{} -I", "env -i {}"])
def test_a_python_that_cannot_be_led_to_the_old_code_is_seen_to_use_todays(project, repo, installed, start):
    project.write("shop.py", "print(10)")
    project.write("cases/s/main.py", "import sys; sys.path.append(sys.argv[1]); import shop")
    # No rewriting of the script's text finds this path.
    project.write(installed / "where", str(project.path))
    script(project, "cases/s/run", f'{start.format(sys.executable)} main.py "$(cat {installed}/where)"')
    assert raise_the_price(project, repo, "shop.py") == REFUSED


def test_a_script_that_the_program_prints_is_no_difference(project, repo):
    project.write("cases/s/template.sh", f"PYTHONPATH={project.path}/cases")
    project.suite("return open('template.sh').read()", numbers(1))
    branch(project, repo)
    assert project.run(AGAINST).ret == 0
