import subprocess
import sys

import pytest

from pytest_traceeval.subjects.process import reaper

STARTS_A_GROUP = """
import subprocess
child = subprocess.Popen(["sleep", "30"], process_group=0)
print(flush=True)
child.wait()
"""


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_a_child_in_a_group_of_its_own_dies_with_the_session(monkeypatch, platform):
    if platform == "linux" != sys.platform:
        pytest.skip("there is no /proc")
    command = [sys.executable, "-S", "-c", STARTS_A_GROUP]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as leader:
        leader.stdout.readline()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            reaper.kill_session(leader.pid)
        # The pipe ends only when the child, which holds it too, has.
        assert leader.communicate(timeout=20)[0] == b""
