"""The gate of a suite that another process, or an earlier one, has named."""

import os
from pathlib import Path

from ..suites.settings import read_suite
from ..suites.suite import Project
from .gate import Gate
from .options import Options


def open_gate(settings: str, project: Project, options: Options) -> Gate:
    """`settings` is the path of its settings, from the rootdir."""
    return Gate(
        read_suite(Path(os.path.normpath(project.rootdir / settings)), project, options.root), options
    )
