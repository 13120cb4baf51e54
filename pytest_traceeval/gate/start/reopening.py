"""Opens a suite of either sort, from its settings or from the path that another process gave."""

import os
from pathlib import Path

from ...suites.project import Project
from ...suites.settings.loading import read_suite, read_tests_suite
from ...suites.suite import PytestSuite, Suite
from ...values.canonical import Json
from ..fixture_suite import FixtureSuite, Known
from ..options import Options
from ..state import OpenSuite


def open_suite(suite: Suite, options: Options) -> OpenSuite:
    """Open a suite of case files or of ordinary tests."""
    return (FixtureSuite if isinstance(suite, PytestSuite) else OpenSuite)(suite, options)


def reopen(
    settings: str, project: Project, options: Options, remembered: dict[str, Json] | None = None
) -> OpenSuite:
    """Open the suite whose settings are at this path from the rootdir.

    `remembered` is what `Cases.to_remember` returned. It is None except for the suite of ordinary tests.
    """
    if remembered is not None:
        return FixtureSuite(read_tests_suite(project), options, Known(**remembered))
    return OpenSuite(
        read_suite(Path(os.path.normpath(project.rootdir / settings)), project, options.root), options
    )
