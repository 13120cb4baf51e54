"""The guides to golden files and command-line tools, followed on the real releases that they name."""

import os
import shutil

import pytest

from tests.doc_blocks import examples, follow, text_of
from tests.releases import copy_release, programs, release

# Two lexers that 2.19.1 changes, and some that it does not.
LEXERS = ("csound", "control", "agda", "abnf", "ini", "toml")


@pytest.mark.slow
def test_pygments_own_files_pass_as_they_lie_and_one_approval_changes_one_of_them(project):
    old = release("pygments==2.18.0", sdist=True)
    shutil.copytree(old / "pygments", project.path / "pygments")
    for name in LEXERS:
        shutil.copytree(old / "tests/examplefiles" / name, project.path / "tests/examplefiles" / name)
    before = project.tree("tests")
    text = text_of("golden-files.md").replace("```toml\n", "```toml\nrepeat = 2\n")
    text = text.replace("645 passed", f"{len(before) // 2} passed").replace("17 failed", "2 failed")
    first, second = text.split("Now replace")
    follow(project, first)
    assert project.tree("tests") == before and not (project.path / "snapshots").exists()
    assert len(examples("golden-files.md", "python")[0].splitlines()) < 20
    shutil.rmtree(project.path / "pygments")
    copy_release(project.path, "pygments==2.19.1")
    follow(project, second)
    changed = [name for name, data in project.tree("tests").items() if data != before[name]]
    assert (changed, len(project.ledger("lexers"))) == (["examplefiles/csound/test.orc.output"], 1)


@pytest.mark.slow
def test_a_new_release_of_a_generator_shows_as_diffs_of_its_files_and_its_stderr(
    project, monkeypatch, tmp_path
):
    parts = text_of("commands.md").replace("```toml\n", "```toml\nrepeat = 1\n").split("Now upgrade")
    for version, part in zip(("0.25.9", "0.28.5"), parts, strict=True):
        site = release(f"datamodel-code-generator=={version}", "pydantic<2.10", dependencies=True)
        monkeypatch.setenv("PYTHONPATH", str(site))
        monkeypatch.setenv("PATH", str(programs(site, tmp_path)), prepend=os.pathsep)
        follow(project, part)
