"""The private checkout, against what git itself says."""

import os
import subprocess
import sys
import time
from contextlib import closing

import pytest

from pytest_traceeval.runs.git.tree import Tree
from pytest_traceeval.versions.checkout import Checkout
from pytest_traceeval.versions.files import File


def git(folder, *words):
    return subprocess.run(["git", *words], cwd=folder, capture_output=True, text=True, check=True).stdout


def head(project):
    return closing(Checkout(Tree(project.path, git(project.path, "rev-parse", "HEAD").strip())))


def test_it_has_history_tags_and_submodules_and_leaves_the_repository_alone(project, repo, tmp_path):
    project.write(tmp_path / "lib/price", "10")
    for words in (["init"], ["add", "."], ["commit", "-m", "first"], ["tag", "lib-1"]):
        git(tmp_path / "lib", *words)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(tmp_path / "lib"), "lib")
    repo.commit().git("tag", "v1")
    project.write("a.txt", "1")
    repo.commit()
    project.write("lib/price", "11")
    before = project.tree(".git")
    with head(project) as checkout:
        assert git(checkout.top, "describe", "--tags", "--dirty").startswith("v1-1-g")
        assert git(checkout.top, "status", "--porcelain") == ""
        assert git(checkout.top / "lib", "describe", "--tags") == "lib-1\n"
        assert ((checkout.top / "lib/price").read_text(), checkout.changed) == ("10", ["lib/price"])
        git(checkout.top, "commit", "--allow-empty", "-m", "private")
    assert project.tree(".git") == before
    assert not checkout.home.exists()


def test_an_unchanged_file_has_todays_bytes_and_no_flag_hides_a_change(project, repo):
    for name in ("same", "hidden"):
        (project.path / name).write_bytes(b"10\n")
    repo.commit().git("config", "core.autocrlf", "true")
    repo.git("update-index", "--assume-unchanged", "hidden")
    (project.path / "hidden").write_bytes(b"11\n")
    with head(project) as checkout:
        assert [(checkout.top / name).read_bytes() for name in ("same", "hidden")] == [b"10\n", b"10\r\n"]
        assert checkout.changed == ["hidden"]


def test_todays_checkout_has_uncommitted_work_and_only_what_differs_is_touched(project, repo):
    project.write(".gitignore", "built\n")
    project.write("gone", "")
    repo.commit()
    (project.path / "gone").unlink()
    for name in ("a", "b", "built"):
        project.write(name, "1")
    with closing(Checkout.of_today(project.path)) as checkout:
        assert {"a", "b", "built", "gone"}.intersection(os.listdir(checkout.top)) == {"a", "b"}
        before, checkout.built_at = (checkout.top / "a").stat().st_mtime_ns, time.time()
        assert checkout.put({"a": File(b"1"), "b": File(b"2")}) == ["b"]
        assert (checkout.top / "a").stat().st_mtime_ns == before
        assert int(checkout.built_at) < int((checkout.top / "b").stat().st_mtime) <= time.time()


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_it_is_removed_when_its_process_is_ended(project, repo, ending):
    repo.commit()
    code = (
        "import pathlib, pytest_traceeval.versions.checkout as c\n"
        "one = c.Checkout.of_today(pathlib.Path.cwd()); print(one.home, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=project.path, text=True, **pipes) as process:
        home = process.stdout.readline().strip()
        with head(project):
            assert os.path.exists(home), "a live process's checkout was swept"
        getattr(process, ending)()
        process.wait()
    deadline = time.time() + 20
    while os.path.exists(home) and time.time() < deadline:
        time.sleep(0.05)
    assert not os.path.exists(home)


def test_what_a_dead_process_left_is_swept(project, repo, tmp_path):
    repo.commit()
    left = project.write(tmp_path / "cache/pytest-traceeval/traceeval-version-x/locked", "").parent
    with head(project):
        assert not left.exists()


@pytest.mark.parametrize("option", ["--depth=2", "--filter=blob:none"])
def test_a_shallow_or_partial_clone_is_checked_out(project, repo, tmp_path, option):
    for price in ("9", "10", "11"):
        project.write("price", price)
        repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", option, project.path.as_uri(), top := tmp_path / "clone")
    with closing(Checkout(Tree(top, repo.git("rev-parse", "HEAD~1")))) as checkout:
        assert (checkout.top / "price").read_text() == "10"
        assert git(checkout.top, "log", "--format=%s").startswith("work")
