"""A path to the checkout that the program works out as it runs, which no rewriting can find."""

import py_compile
import sys

import pytest

from tests.versions.repository import AGAINST, branch, edit, numbers, script, traced
from tests.versions.test_redirect import CHANGED, command, raise_the_price


@pytest.fixture
def where(project, repo, tmp_path):
    """A file outside the checkout that holds its path."""
    return project.write(tmp_path / "where", str(project.path))


def refusal(project, key="n/1"):
    return project.run(AGAINST).finding(key, "baseline-refused")["message"]


@pytest.mark.parametrize(
    "use",
    [
        "print(open(top + '/shop.py').read()[6:8])",
        "import importlib.machinery as m; m.SourceFileLoader('shop', top + '/shop.py').load_module()",
        pytest.param(
            "import subprocess; subprocess.run(['grep', '-o', '1.', 'shop.py'], cwd=top)", marks=traced
        ),
        pytest.param("import os; os.system(f'grep -o 1. {top}/shop.py')", marks=traced),
    ],
    ids=["read", "bytecode", "working folder", "shell"],
)
def test_python_is_refused_when_it_uses_a_file_that_has_changed(project, repo, where, use):
    project.write("shop.py", "print(10)")
    project.write("cases/s/main.py", f"top = open('{where}').read()\n{use}")
    command(project, sys.executable, "main.py")
    repo.branch()
    edit(project, "shop.py", "10", "11")
    py_compile.compile(project.path / "shop.py")
    assert "used today's shop.py" in refusal(project)


def test_each_case_is_watched_and_a_file_that_has_not_changed_may_be_read(project, repo, where):
    project.suite(f"return open(open('{where}').read() + f'/{{x}}.txt').read()", numbers(1, 2))
    for name in ("1.txt", "2.txt"):
        project.write(name, "10")
    assert raise_the_price(project, repo, "2.txt") == {"n/2": ["baseline-refused"]}


@traced
@pytest.mark.parametrize("ignored", [False, True])
def test_any_other_program_is_traced(project, repo, where, ignored):
    project.write(".gitignore", "price\n" * ignored)
    script(project, "price", "echo 10")
    script(project, "cases/s/run", f'"$(cat {where})/price"')
    command(project, "./run")
    branch(project, repo)
    edit(project, "price", "10", "11")
    assert "used today's price" in refusal(project)


def test_a_script_that_asks_git_for_the_top_gets_the_copy(project, repo):
    script(project, "price", "echo 10")
    script(project, "cases/s/run", '"$(git rev-parse --show-toplevel)/price"')
    command(project, "./run")
    assert raise_the_price(project, repo, "price") == CHANGED
