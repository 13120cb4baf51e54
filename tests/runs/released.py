"""Projects with the stores that a release wrote."""

import shutil
from pathlib import Path


def with_release(project, name):
    shutil.copytree(Path(__file__).with_name(name), project.path, dirs_exist_ok=True)
    # Under their real name, the checkout's own pytest would collect them as suites.
    for settings in project.path.glob("cases/*/settings.toml"):
        settings.rename(settings.with_name("traceeval.toml"))
    return project
