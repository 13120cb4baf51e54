import shutil

import pytest

from tests.project import CHECKOUT

SUITE, STORE = "cases/boundary-order", "snapshots/boundary-order"


@pytest.fixture
def suite(project):
    """A project with a copy of the suite and its stored runs."""
    for folder in (SUITE, STORE):
        shutil.copytree(CHECKOUT / folder, project.path / folder)
    project.write("pytest.ini", f"[pytest]\npythonpath = '{CHECKOUT}'\n")
    return project


@pytest.fixture
def trial(project):
    """Runs some fixtures with another subject, against the two runs that can fail them."""

    def run(candidate, *keys, flags=("--traceeval-repeat=1", "--traceeval-in-process")):
        files = [f"{SUITE}/{key}.json" for key in keys]
        settings = (CHECKOUT / SUITE / "traceeval.toml").read_text()
        wrong = f'\n[subjects.wrong]\npython = "tests.boundary_order.wrong_candidates:{candidate}"\n'
        project.write(f"{SUITE}/traceeval.toml", settings + wrong)
        project.write("pytest.ini", f"[pytest]\npythonpath = '{CHECKOUT}'\n")
        for name in (*files, *(f"{STORE}/approved/{key}.json" for key in keys)):
            project.write(name, (CHECKOUT / name).read_bytes())
        shutil.copytree(CHECKOUT / STORE / "run02", project.path / STORE / "run02")
        return project.run(*files, "--traceeval-subject=wrong", *flags)

    return run
