"""What looks like the old version, or like today's, and is not."""

import shutil
import subprocess
import sys

import pytest

from tests.versions.repository import AGAINST, branch, edit, numbers
from tests.versions.test_private import refusal
from tests.versions.test_redirect import CHANGED, command

slow = pytest.mark.slow
TEST = "test_shop.py::test_it"


def test_a_file_that_git_does_not_track_makes_no_second_version(project, repo):
    project.suite("return x", numbers(1))
    repo.commit()
    project.write("junit.xml", "")
    assert "code:HEAD~1" in (said := refusal(project)) and "junit.xml" in said
    repo.git("add", "junit.xml")
    assert project.run(AGAINST).ret == 0


def test_code_that_has_moved_into_a_new_suite_is_no_adapter(project, repo):
    project.write("pytest.ini", "[pytest]\npythonpath = .\n")
    project.write("util.py", "def tidy(x): return abs(x)")
    project.write("app.py", "from util import tidy\ndef price(x):\n    return tidy(x) * 10\n")
    repo.branch()
    project.write("app.py", "from core import price")
    core = "from util import tidy\ndef price(x):\n    return tidy(x) * 11\n"
    project.suite("import core; return core.price(x)", {**numbers(1), "core.py": core})
    repo.commit()
    assert "needs cases/s/core.py, which is new" in refusal(project)
    project.subject("import app; return app.price(x)")
    assert project.run(AGAINST).failing == CHANGED


@slow
def test_a_new_suite_in_the_programs_folder_brings_none_of_the_program(project, repo):
    project.write("cases/s/app.py", "import glob\ndef rules(): return glob.glob('*.rule')")
    repo.branch()
    project.suite("import app; return app.rules()", {**numbers(1), "new.rule": ""})
    repo.commit()
    assert project.run(AGAINST).failing == CHANGED


def test_a_new_file_that_a_case_names_is_its_input(project, repo):
    project.suite("return open('data/' + x).read()", {"n.json": [], "data/a.txt": "a"})
    repo.branch()
    project.write("cases/s/n.json", [{"id": "1", "input": "b.txt"}])
    project.write("cases/s/data/b.txt", "b")
    assert project.run(AGAINST).ret == 0


@pytest.mark.parametrize("kept", [pytest.param("", marks=slow), "a.csv"])
def test_an_ignored_file_that_is_found_by_listing_its_folder_is_named(project, repo, kept):
    project.write(".gitignore", "__pycache__\n*.local.csv\n")
    for name in filter(None, (kept, "b.local.csv")):
        project.write(f"rates/{name}", "1")
    project.suite("import glob; return [open(one).read() for one in glob.glob('../../rates/*')]", numbers(1))
    branch(project, repo)
    lend = f'lend = ["rates{kept and "/b.local.csv"}"]'
    assert lend in refusal(project)
    project.settings(lend)
    assert project.run(AGAINST).ret == 0


@slow
def test_a_module_from_another_clone_is_neither_version(project, repo, monkeypatch, tmp_path):
    project.write("src/shop.py", "PRICE = 9")
    project.suite("import shop; return shop.PRICE", numbers(1))
    repo.commit().git("clone", "-q", ".", tmp_path / "other")
    monkeypatch.syspath_prepend(tmp_path / "other/src")
    edit(project, "src/shop.py", "9", "10")
    repo.branch()
    edit(project, "src/shop.py", "10", "11")
    assert "other/src/shop.py" in refusal(project)


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_a_build_tool_runs_the_old_project_where_nothing_can_be_traced(project, repo, monkeypatch):
    monkeypatch.setattr("pytest_traceeval.subjects.process.posix.tracing._strace", lambda: "")
    project.write("cases/s/Makefile", "price:\n\t@echo 10\n")
    command(project, "make", "-s")
    branch(project, repo)
    run = project.run(AGAINST)
    assert (run.ret, "need strace" in run.out) == (0, True)
    edit(project, "cases/s/Makefile", "10", "11")
    assert project.run(AGAINST).failing == CHANGED


@pytest.fixture
def checking(project, repo, monkeypatch):
    """Write a test that checks the value of an expression."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest")
    start = "import subprocess, sys, shop\ndef test_it(traceeval):"
    return lambda value: project.write("test_shop.py", f"{start} traceeval.check({value})")


@slow
def test_todays_tests_may_not_answer_from_a_cache_in_the_users_home(
    project, repo, checking, monkeypatch, tmp_path
):
    cached = "import pathlib\nfile = pathlib.Path.home() / 'price'\nfile.exists() or file.write_text('10')\n"
    project.write("shop.py", f"{cached}PRICE = file.read_text()")
    checking("shop.PRICE")
    repo.branch()
    edit(project, "shop.py", "10", "11")
    project.write(tmp_path / "home/price", "10")
    for home, finding in (("home", "baseline-refused"), ("empty", "changed")):
        (tmp_path / home).mkdir(exist_ok=True)
        monkeypatch.setenv("HOME", str(tmp_path / home))
        done = subprocess.run([sys.executable, "-m", "pytest", AGAINST], capture_output=True, text=True)
        assert finding in done.stdout and ("HOME=$(mktemp -d)" in done.stdout) == (home == "home"), (
            done.stdout
        )


@slow
def test_a_python_that_todays_test_starts_may_not_run_a_stale_install(
    project, repo, checking, monkeypatch, tmp_path
):
    project.write("shop.py", "")
    project.write("src/tool/__main__.py", "print(10)")
    project.write("src/tool/__init__.py", "")
    shutil.copytree(project.path / "src", tmp_path / "site-packages")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    checking("subprocess.check_output([sys.executable, '-m', 'tool'], text=True)")
    repo.branch()
    edit(project, "src/tool/__main__.py", "10", "11")
    assert project.run(AGAINST, process=True).failing == {TEST: ["baseline-refused"]}
    monkeypatch.setenv("PYTHONPATH", str(project.path / "src"))
    assert project.run(AGAINST, process=True).failing == {TEST: ["changed"]}


@slow
def test_a_new_input_of_a_test_is_given_to_the_old_code(project, repo, checking):
    project.write("shop.py", "RATE = 10")
    checking("shop.RATE * int(open('tests/data/new.txt').read())")
    repo.branch()
    project.write("tests/data/new.txt", "2")
    edit(project, "shop.py", "10", "11")
    assert project.run(AGAINST, process=True).failing == {TEST: ["changed"]}


def test_the_summary_says_what_is_not_watched_in_pytests_own_process(project, repo):
    project.suite("return x", numbers(1))
    branch(project, repo)
    run = project.run(AGAINST, "--traceeval-in-process")
    assert (run.ret, "that today's subject starts" in " ".join(run.out.split())) == (0, True)
