"""`code:REF` gives the verdict of two fresh clones, or a refusal whose remedy leads to that verdict."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from pytest_traceeval.subjects.process.system import system
from tests.versions import matrix
from tests.versions.matrix import run

SAMPLE = [("installed", "source"), ("make", "conftest"), ("filters", "none")]
# Taken before a test is given another home folder.
RUSTUP = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))


def commit(top, layout, change):
    for name, text in matrix.files(layout, change).items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        if not (top / name).exists() or (top / name).read_bytes() != text.encode():
            (top / name).write_bytes(text.encode())
    for folder in [top / "engine"] * (layout == "submodule") + [top]:
        run(folder, "git", "add", "-A")
        run(folder, "git", "commit", "-q", "--allow-empty", "-m", "work")
    if layout == "submodule":
        run(top / "engine", "git", "push", "-q", "origin", "HEAD:refs/heads/all")


def gate(top, report):
    words = ["--traceeval-against=code:main", f"--traceeval-json={report}", "-p", "no:hypothesispytest"]
    done = subprocess.run([sys.executable, "-Bm", "pytest", *words], cwd=top, capture_output=True, text=True)
    [case] = json.loads(report.read_text())["cases"]
    return done.returncode, [one["name"] for one in case["findings"]], " ".join(done.stdout.split())


@pytest.mark.parametrize(
    ("layout", "change"),
    [pytest.param(*pair, marks=() if pair in SAMPLE else pytest.mark.slow) for pair in matrix.PAIRS],
)
def test_the_gate_agrees_with_two_fresh_clones(project, repo, monkeypatch, tmp_path, layout, change):
    if not shutil.which(matrix.NEEDS[layout]):
        pytest.skip(f"{matrix.NEEDS[layout]} is not installed")
    if layout == "npm" and not system.can_trace():
        pytest.skip("without strace, nothing shows what `node -p` runs")
    top, site = project.path, tmp_path / "site-packages"
    filters = '[filter "digits"]\nclean = tr 12 ab\nsmudge = tr ab 12\n'
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(project.write(tmp_path / "gitconfig", filters)))
    monkeypatch.setenv("RUSTUP_HOME", RUSTUP)
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "shared-target"))
    if layout == "submodule":
        run(tmp_path, "git", "init", "-q", "engine")
        run(tmp_path / "engine", "git", "commit", "-q", "--allow-empty", "-m", "start")
        repo.git("submodule", "add", tmp_path / "engine")
    commit(top, layout, None)
    if layout == "installed":
        matrix.install_copy(top, site)
    # A second worktree starts with the editable install of the first.
    paths = {"editable": top / "src", "worktree": top / "src", "installed": site}
    monkeypatch.setenv("PYTHONPATH", str(paths.get(layout, "")))
    if layout == "worktree":
        repo.git("worktree", "add", "-q", "-b", "work", top := tmp_path / "second")
    else:
        repo.git("checkout", "-q", "-b", "work")
    commit(top, layout, change)
    run(top, "sh", "install.sh")
    old, new = (matrix.by_hand(layout, project.path, ref, tmp_path / ref) for ref in ("main", "work"))
    assert (old == new) == (change == "none")

    for _ in range(3):
        code, found, said = gate(top, tmp_path / "report.json")
        if found != ["baseline-refused"]:
            break
        settings = top / "cases/s/traceeval.toml"
        if "install = [" in said:
            settings.write_text(f"{settings.read_text()}install = {json.dumps(matrix.INSTALL)}\n")
        elif 'lend = ["deps' in said:
            settings.write_text(f'{settings.read_text()}lend = ["deps"]\n')
        else:
            assert "Install the project again" in said
            matrix.install_copy(top, site)
            monkeypatch.setenv("PYTHONPATH", str(site if layout == "installed" else top / "src"))
    assert (code, found) == ((0, []) if old == new else (1, ["changed"])), said
