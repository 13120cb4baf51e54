"""A project in a git repository, with the cache of its old versions kept apart from the user's."""

import pytest

from pytest_traceeval.subjects.process.system import system
from tests.gate.checkout import Checkout

AGAINST = "--traceeval-against=code:main"
traced = pytest.mark.skipif(not system.can_trace(), reason="strace cannot be used here")


@pytest.fixture
def repo(project, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Checkout(project, monkeypatch)


def numbers(*inputs, **fields):
    """A file of cases whose keys are `n/1`, `n/2` and so on."""
    return {"n.json": [{"id": str(value), "input": value, **fields} for value in inputs]}


def edit(project, name, old, new):
    text = (project.path / name).read_text()
    assert old in text
    (project.path / name).write_text(text.replace(old, new))


def script(project, name, body):
    project.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)


def branch(project, repo):
    """Start a branch that differs from main in nothing that a program uses."""
    repo.branch()
    project.write("NOTES.md", "")
    repo.git("add", "NOTES.md")
