"""What `system.System` promises, tried on whichever system runs the tests."""

import ctypes
import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from pytest_traceeval.subjects.process.child import Child, exchange
from pytest_traceeval.subjects.process.system import system

on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows has batch files")
SLEEP = [sys.executable, "-ISc", "import time; time.sleep(100)"]
SPAWN = f"import subprocess, time; print(subprocess.Popen({SLEEP}).pid, flush=True); time.sleep(100)"
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
WORDS = ["a b", "", "x&echo>made", "%PATH%", "100%", "!PATH!", "^|<>()", 'say "a&b"', "end\\", "é,;=", '\\"']


def finished(argv, folder, data=b"", env=None):
    child = Child(argv, folder, env or {})
    child.send(data, last=True)
    while child.code is None:
        exchange([child])
    return child


def is_gone(pid):
    try:
        for _ in range(500):
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        return True
    psutil.Process(pid).kill()
    return False


def test_a_megabyte_of_any_bytes_goes_through_both_pipes_unchanged(tmp_path):
    data = bytes(range(256)) * 4096
    code = "import sys, shutil; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer, 999); sys.exit('end')"
    child = finished([sys.executable, "-ISc", code], tmp_path, data)
    assert (child.code, child.take_printed().strip()) == (1, "end")
    assert child.stdout == data


def test_input_that_is_never_read_blocks_nothing(tmp_path):
    assert finished([sys.executable, "-ISc", "pass"], tmp_path, b"x" * 2**20).code == 0


def test_killing_a_child_ends_its_own_child(tmp_path):
    child = Child([sys.executable, "-ISc", SPAWN], tmp_path, {})
    while not child.stdout.endswith(b"\n"):
        exchange([child])
    child.kill()
    assert is_gone(int(child.stdout))


def test_our_death_ends_a_grandchild_and_removes_the_folder_that_it_is_in(tmp_path):
    code = f"""
import pathlib, sys
from pytest_traceeval.subjects.process.child import Child, exchange
from pytest_traceeval.subjects.process.folders import TemporaryFolder
folder = TemporaryFolder(parent=sys.argv[1])
pathlib.Path(folder.name, "file").touch(0o444)
child = Child([sys.executable, "-ISc", {SPAWN!r}], pathlib.Path(folder.name), {{}})
while not child.stdout.endswith(b"\\n"):
    exchange([child])
print(int(child.stdout), flush=True)
input()
"""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], **pipes) as parent:
        grandchild = int(parent.stdout.readline())
        assert os.listdir(tmp_path)
        parent.kill()
    assert is_gone(grandchild)
    assert any(time.sleep(0.05) or not os.listdir(tmp_path) for _ in range(600))


def test_a_time_limit_wakes_a_sleep_and_leaves_no_timer():
    with pytest.raises(TimeoutError), system.time_limit(0.05, TimeoutError):
        time.sleep(30)
    with pytest.raises(KeyboardInterrupt), system.time_limit(30, TimeoutError):
        system.interrupt()
        time.sleep(30)


def test_a_program_is_looked_for_on_the_childs_own_path(tmp_path):
    name = os.path.basename(sys.executable).removesuffix(".exe")
    with pytest.raises(FileNotFoundError):
        Child([name], tmp_path, {"PATH": "nowhere"})


@on_windows
@pytest.mark.parametrize("word", WORDS)
def test_a_batch_file_is_found_and_its_arguments_stay_text(tmp_path, word):
    (folder := tmp_path / "a b").mkdir()
    (folder / "tool").write_text("#!/bin/sh\n")
    (folder / "echo.py").write_text(ECHO)
    (folder / "tool.cmd").write_text(f'@"{sys.executable}" -IS "%~dp0echo.py" %*\n')
    if "%" in word and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        with pytest.raises(OSError, match="would change a %"):
            Child(["tool", word], tmp_path, {"Path": "a b"})
        return
    child = finished(["tool", word, "last"], tmp_path, env={"Path": "a b"})
    assert json.loads(child.stdout) == [word, "last"], child.take_printed()
    assert os.listdir(tmp_path) == ["a b"]


@on_windows
@pytest.mark.parametrize(
    ("argv", "cause"), [(["./a.cmd", "1\n2"], "line break"), (["./a.py"], "interpreter")]
)
def test_what_windows_cannot_run_is_refused_with_the_cause(tmp_path, argv, cause):
    (tmp_path / argv[0]).touch()
    with pytest.raises(OSError, match=cause):
        Child(argv, tmp_path, {})
