import pytest

from tests.gate.checkout import Checkout
from tests.gate.scene import Scene, quickly


@pytest.fixture
def repo(project, monkeypatch):
    return Checkout(project, monkeypatch)


@pytest.fixture
def scene(project, repo):
    """Four approved cases on main, and a branch that has changed nothing yet."""
    scene = Scene(project).approve()
    repo.branch()
    return scene


@pytest.fixture
def quick(project, monkeypatch):
    """For tests in which it does not matter how the subject is called."""
    run = project.run
    monkeypatch.setattr(project, "run", lambda *args, **options: run(*quickly(args), **options))
