"""The package, installed outside the checkout. Its dependencies are borrowed, so nothing is downloaded."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.project import CHECKOUT

WHERE = """
import pytest_traceeval
with open({log!r}, "a") as log:
    log.write(pytest_traceeval.__file__ + "\\n")
"""


def run(*command, cwd):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, CHECKOUT, cwd=folder)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if shutil.which("git") is None:
        pytest.skip("git is not installed")
    shutil.copytree(CHECKOUT / "pytest_traceeval", folder / "pytest_traceeval")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for words in (("init",), ("add", "."), (*author, "commit", "--no-verify", "-m", "Add the package")):
        run("git", *words, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.slow(sample=1)
@pytest.mark.parametrize("source", [wheel, git_url])
def test_init_then_pytest_passes_with_the_installed_copy(tmp_path, source):
    environment, work, log = tmp_path / "env", tmp_path / "work", tmp_path / "loaded"
    for folder in (work, tmp_path / "source"):
        folder.mkdir()
    venv.create(environment, symlinks=True)
    [site] = environment.glob("lib/*/site-packages")
    # A folder named in a .pth file has its own .pth files passed over, the editable install's among them.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = environment / "bin/python"
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--no-compile")
    run(python, "-m", "pip", "install", "--ignore-installed", *offline, source(tmp_path / "source"), cwd=work)

    run(environment / "bin/traceeval", "init", cwd=work)
    (work / "conftest.py").write_text(WHERE.format(log=str(log)))
    with open(work / "cases/example/subject.py", "a") as subject:
        subject.write(WHERE.format(log=str(log)))
    assert "3 passed" in run(python, "-P", "-m", "pytest", cwd=work)

    # pytest itself, and five helpers.
    assert log.read_text().splitlines() == [str(site / "pytest_traceeval/__init__.py")] * 6
    assert files(site) == files(CHECKOUT)


def files(folder):
    found = (path for path in (folder / "pytest_traceeval").rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}
