"""Run pytest on a project, killing it one file operation later each time, until it lives.

Usage: killing.py PROJECT COPIES ARGUMENTS... What each run leaves is kept as a folder in COPIES. The runs are
forks of one session, made as it first changes the store, which spares them all that comes before.
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

import filelock
import pytest

CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "os.link", "os.symlink"}


def die_at_each_step(copies):
    """Count from the first change to the store. Opening a file to write counts twice: before, and after."""
    taken = step = 0

    def begin():
        nonlocal taken, step
        if not step:
            taken = -1
            step, taken = fork_for_each_step(copies), 0

    def lock(*arguments, make=filelock.FileLock, **options):
        # A lock cannot be taken in a fork of the process that made it.
        begin()
        return make(*arguments, **options)

    def hook(event, arguments):
        nonlocal taken
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        path = str(arguments[0]) if writes or event in CHANGES else None
        if path is None or taken < 0 or not ("snapshots" in path or (taken and not writes)):
            return
        begin()
        taken += 1
        if writes and taken + 1 == step:
            taken = -1
            os.close(os.open(path, arguments[2]))
        if taken in (step, -1):
            os.kill(os.getpid(), signal.SIGKILL)
        taken += bool(writes)

    filelock.FileLock = lock
    sys.addaudithook(hook)


def fork_for_each_step(copies):
    """Returns only in a child, with the step that it is to die at. The parent exits as the last child did."""
    start = shutil.copytree(".", f"{copies}/.start")
    for step in itertools.count(1):
        if (child := os.fork()) == 0:
            return step
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        os.mkdir(copy := f"{copies}/{step:03}")
        for path in list(Path().iterdir()):
            path.rename(Path(copy, path))
        if code != -signal.SIGKILL:
            os._exit(code)
        shutil.copytree(start, ".", dirs_exist_ok=True)


def main(project, copies, *arguments):
    os.chdir(shutil.copytree(project, f"{copies}/.work"))
    die_at_each_step(copies)
    return pytest.main([*arguments, "-s", "-p", "no:hypothesispytest", "-p", "no:cacheprovider"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
