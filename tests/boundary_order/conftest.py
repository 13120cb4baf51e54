import shutil

import pytest

from tests.project import CHECKOUT

SUITE = "cases/boundary-order"


@pytest.fixture
def suite(project):
    """A project with a copy of the suite and its stored runs."""
    for folder in (SUITE, "snapshots/boundary-order"):
        shutil.copytree(CHECKOUT / folder, project.path / folder)
    project.write("pytest.ini", f"[pytest]\npythonpath = '{CHECKOUT}'\n")
    return project


@pytest.fixture
def trial(suite):
    """Runs some fixtures with a wrong candidate as their subject."""

    def run(candidate, *keys, flags=("--traceeval-repeat=1", "--traceeval-in-process")):
        with (suite.path / SUITE / "traceeval.toml").open("a") as settings:
            settings.write(
                f'\n[subjects.wrong]\npython = "tests.boundary_order.wrong_candidates:{candidate}"\n'
            )
        return suite.run(*(f"{SUITE}/{key}.json" for key in keys), "--traceeval-subject=wrong", *flags)

    return run
