"""Projects with the stores that a release wrote."""

import shutil
from pathlib import Path

import pytest

IN_PROCESS = "--traceeval-in-process"


def project_with(name):
    """Return a `project` fixture that holds a copy of the folder of this name."""

    @pytest.fixture
    def project(project):
        shutil.copytree(Path(__file__).with_name(name), project.path, dirs_exist_ok=True)
        # Under their real name, the checkout's own pytest would collect them as suites.
        for settings in project.path.glob("cases/*/settings.toml"):
            settings.rename(settings.with_name("traceeval.toml"))
        return project

    return project
