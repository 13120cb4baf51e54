"""The subject of the suites that `traceeval record` and `traceeval check --save` write."""

import contextlib
import functools
import os
import sys
import tempfile
import warnings
from collections.abc import Sequence

from ..errors import Unsupported
from .replay.guard import STOPS, Guard, hide_variables
from .replay.views import CASE_VIEWS, run

_guard = functools.cache(Guard)  # One for each process, since Python cannot remove an audit hook.


def replay(lines: str | Sequence[str]) -> dict[str, str]:
    """Run a program in an empty folder and with no variables, and describe what its last line gives.

    Raises Unsupported if it would write outside that folder, open a socket or start a process.
    """
    guard, writes_no_bytecode = _guard(), sys.dont_write_bytecode
    with (
        tempfile.TemporaryDirectory() as empty,
        contextlib.chdir(empty),
        warnings.catch_warnings(action="ignore"),
    ):
        folder, variables, scratch = os.getcwd(), dict(os.environ), tempfile.tempdir
        hide_variables(folder)
        guard.stopped, guard.folders, sys.dont_write_bytecode = "", (folder,), True
        try:
            views, *_ = run(
                lines if isinstance(lines, str) else "\n".join(lines), {}, CASE_VIEWS, {folder: "<folder>"}
            )
        finally:
            guard.folders, sys.dont_write_bytecode = (), writes_no_bytecode
            os.environ.clear()
            os.environ.update(variables)
            tempfile.tempdir = scratch
    if guard.stopped:
        raise Unsupported(f"{STOPS} {guard.stopped}")
    return views
