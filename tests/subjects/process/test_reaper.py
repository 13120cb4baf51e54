import ctypes
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from pytest_traceeval.subjects.process import reaper

STARTS_A_GROUP = """
import subprocess
child = subprocess.Popen(["sleep", "30"], process_group=0)
print(flush=True)
child.wait()
"""


def proc_listallpids(buffer, size):
    """As macOS's libproc: fills a buffer of `size` bytes, and returns the number of processes."""
    ids = psutil.pids()[: size // ctypes.sizeof(ctypes.c_int)]
    buffer[: len(ids)] = ids
    return len(ids)


@pytest.mark.parametrize("platform", ["linux", "darwin", "freebsd"])
def test_a_child_in_a_group_of_its_own_dies_with_the_session(monkeypatch, platform):
    if platform == "linux" != sys.platform:
        pytest.skip("there is no /proc")
    command = [sys.executable, "-S", "-c", STARTS_A_GROUP]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as leader:
        leader.stdout.readline()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            if platform == "darwin":
                patch.setattr(ctypes, "CDLL", lambda _: SimpleNamespace(proc_listallpids=proc_listallpids))
                patch.delattr(subprocess, "run")
            reaper.kill_session(leader.pid)
        # The pipe ends only when the child, which holds it too, has.
        assert leader.communicate(timeout=20)[0] == b""
