"""Run pytest on copies of a project, killing it one file operation later in each, until it lives.

Usage: killing.py PROJECT COPIES ARGUMENTS... Each run is a fork, which spares it the imports.
"""

import itertools
import os
import shutil
import signal
import sys

import pytest
import syrupy  # noqa: F401
import xdist.plugin  # noqa: F401

import tests.gate.scene  # noqa: F401

CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "os.link", "os.symlink"}


def die_at(step):
    """Count from the first change to the store. Opening a file to write counts twice: before, and after."""
    taken = 0

    def hook(event, arguments):
        nonlocal taken
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        path = str(arguments[0]) if writes or event in CHANGES else None
        if path is None or taken < 0 or not ("snapshots" in path or (taken and not writes)):
            return
        taken += 1
        if writes and taken + 1 == step:
            taken = -1
            os.close(os.open(path, arguments[2]))
        if taken in (step, -1):
            os.kill(os.getpid(), signal.SIGKILL)
        taken += bool(writes)

    sys.addaudithook(hook)


def main(project, copies, *arguments):
    for step in itertools.count(1):
        copy = shutil.copytree(project, f"{copies}/{step:03}")
        if (child := os.fork()) == 0:
            os.chdir(copy)
            die_at(step)
            os._exit(pytest.main([*arguments, "-p", "no:hypothesispytest", "-p", "no:cacheprovider"]))
        if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            return code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
