"""`install` with the real package managers, and packages from files that the test makes."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.versions.repository import AGAINST, branch, edit, numbers, script
from tests.versions.test_redirect import CHANGED, REFUSED, command

slow = pytest.mark.slow
GUIDE = (Path(__file__).parents[2] / "docs/guides/why.md").read_text("utf-8")
RECIPES = re.findall(r"^install = (\[.*\])", GUIDE, re.MULTILINE)
UV = shutil.which("uv", path=sysconfig.get_path("scripts")) or shutil.which("uv")
needs_node = pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")


def run(*words):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True)


@pytest.fixture
def upgraded(project, repo, monkeypatch, tmp_path):
    """A project that runs pytest from its own `.venv`, on a branch that takes `dep` from 1 to 2."""
    if not UV:
        pytest.skip("uv is not installed")
    (wheels := tmp_path / "wheels").mkdir()
    for version in "12":
        info = f"dep-{version}.dist-info"
        files = {
            "dep.py": f"N = {version}",
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: dep\nVersion: {version}\n",
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in (*files, f"{info}/RECORD"))
        with zipfile.ZipFile(wheels / f"dep-{version}-py3-none-any.whl", "w") as wheel:
            for name, text in files.items():
                wheel.writestr(name, text)
    venv.create(project.path / ".venv", symlinks=True)
    site = next(project.path.glob(".venv/lib/*/site-packages"))
    project.write(site / "outer.pth", f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
    (project.path / ".venv/bin/uv").symlink_to(UV)
    offline = {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1", "PIP_FIND_LINKS": wheels, "UV_FIND_LINKS": wheels}
    for name, value in offline.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("VIRTUAL_ENV", str(project.path / ".venv"))
    monkeypatch.setenv("PATH", f"{project.path}/.venv/bin{os.pathsep}{os.environ['PATH']}")
    project.write(".gitignore", ".venv\n__pycache__\n")
    project.write("requirements.txt", "dep==1\n")
    project.write(
        "pyproject.toml",
        f'[project]\nname = "shop"\nversion = "1"\nrequires-python = "=={sys.version.split()[0]}"\n'
        'dependencies = ["dep==1"]\n',
    )
    project.suite("import dep; return dep.N", numbers(1))
    project.write("test_dep.py", "import dep\ndef test_n(traceeval): traceeval.check(dep.N)")
    repo.branch()
    for name in ("requirements.txt", "pyproject.toml"):
        edit(project, name, "dep==1", "dep==2")
    assert run("uv", "pip", "install", "--link-mode=copy", "dep==2").returncode == 0
    yield project
    assert (site / "dep.py").read_text() == "N = 2"
    assert [one.name for one in site.glob("*.dist-info")] == ["dep-2.dist-info"]


def gate(*words):
    return " ".join(
        run("python", "-Bm", "pytest", "-p", "no:hypothesispytest", AGAINST, *words).stdout.split()
    )


@slow
@pytest.mark.parametrize(
    "install",
    [
        *(one for one in RECIPES if "npm" not in one),
        '["uv", "pip", "install", "-r", "../../requirements.txt"]',
        '["sh", "-c", "cd ../.. && python -m venv .venv && .venv/bin/pip install -r requirements.txt"]',
    ],
)
def test_a_python_recipe_gives_the_old_side_its_own_package_and_leaves_todays(upgraded, install):
    upgraded.settings(f"install = {install}")
    assert "1 -> 2" in (said := gate("cases")), said


@slow
def test_an_install_into_the_users_environment_is_refused_and_removes_nothing(upgraded):
    upgraded.settings(f'install = ["{upgraded.path}/.venv/bin/python", "-m", "pip", "install", "dep==1"]')
    assert "may not write to today's files or packages" in (said := gate("cases")), said


@slow
def test_ordinary_tests_get_the_old_package_or_are_refused(upgraded):
    assert run("python", "-Bm", "pytest", "test_dep.py", "--snapshot-update").returncode == 0
    assert "uses today's dep" in gate("test_dep.py")
    upgraded.write("traceeval-tests.toml", 'install = ["uv", "sync"]')
    said = gate("test_dep.py")
    assert "baseline-refused" in said and "No module named pytest" in said, said
    upgraded.write("traceeval-tests.toml", 'install = ["pip", "install", "-r", "requirements.txt"]')
    assert "1 -> 2" in (said := gate("test_dep.py")), said


@slow
@needs_node
def test_npm_ci_gives_the_old_side_its_own_package(project, repo, monkeypatch, tmp_path):
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm-cache"))
    monkeypatch.setenv("npm_config_offline", "true")
    project.write(".gitignore", "node_modules\n")
    project.write("package.json", {"name": "shop"})
    project.write("cases/s/main.js", "console.log(require('dep'))")
    command(project, "node", "main.js")
    for version in "12":
        project.write(tmp_path / "package/package.json", {"name": "dep", "version": f"{version}.0.0"})
        project.write(tmp_path / "package/index.js", f"module.exports = {version}")
        shutil.make_archive(f"vendor/dep-{version}", "gztar", tmp_path, "package")
        assert run("npm", "install", f"./vendor/dep-{version}.tar.gz").returncode == 0
        version == "1" and repo.branch()
    assert project.run(AGAINST).failing == REFUSED
    recipe = next(one for one in RECIPES if "npm" in one)
    edit(project, "cases/s/traceeval.toml", "command", f"install = {recipe}\ncommand")
    assert "1 -> 2" in project.run(AGAINST).finding("n/1", "changed")["message"]
    assert run("node", "cases/s/main.js").stdout == "2\n"


@needs_node
@pytest.mark.parametrize(
    ("source", "package"),
    [("patches/@my+dep+1.0.0.patch", "@my/dep"), pytest.param("schema.prisma", ".prisma/client", marks=slow)],
)
def test_node_modules_that_the_project_itself_changes_are_not_shared(project, repo, source, package):
    project.write(".gitignore", "node_modules\n")
    project.write(source, "10")
    project.write(f"node_modules/{package}/package.json", json.dumps({"version": "1.0.0"}))
    project.write(f"node_modules/{package}/index.js", "module.exports = 11")
    project.write("cases/s/main.js", f"console.log(require('{package}'))")
    command(project, "node", "main.js")
    repo.branch()
    edit(project, source, "10", "11")
    assert project.run(AGAINST).failing == REFUSED


@slow
def test_an_environment_that_a_script_names_can_be_lent(project, repo):
    venv.create(project.path / ".venv", symlinks=True)
    project.write(next(project.path.glob(".venv/lib/*/site-packages")) / "dep.py", "N = 1")
    project.write(".gitignore", ".venv\n")
    project.write("cases/s/main.py", "import dep; print(dep.N + 10)")
    script(project, "cases/s/run", "exec ../../.venv/bin/python main.py")
    command(project, "./run")
    branch(project, repo)
    run = project.run(AGAINST)
    assert 'lend = [".venv"]' in run.out or "need strace" in run.out
    edit(project, "cases/s/traceeval.toml", "command", 'lend = [".venv"]\ncommand')
    assert project.run(AGAINST).ret == 0
    edit(project, "cases/s/main.py", "10", "11")
    assert project.run(AGAINST).failing == CHANGED
