"""The gate of a suite that another process, or an earlier one, has named."""

import os
from pathlib import Path

from ..suites.settings import read_suite
from ..suites.suite import Project
from .fixture_suite import Known, open_fixture_gate
from .gate import Gate
from .options import Options


def open_gate(settings: str, project: Project, options: Options, checks: Known | None = None) -> Gate:
    """`settings` is the path of its settings, from the rootdir. `checks` are for the fixture's suite."""
    if checks is not None:
        return open_fixture_gate(project, options, checks)
    return Gate(
        read_suite(Path(os.path.normpath(project.rootdir / settings)), project, options.root), options
    )
