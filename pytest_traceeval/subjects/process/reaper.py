"""Killing a POSIX session: a program with every process that it started.

This file also runs as a script, the reaper, which cleans up if we die without doing so. It imports little, to
start quickly. Each line of its stdin is one of these:
`123` or `-123` watches or forgets a session to kill. `+/HEX` or `-/HEX` watches or forgets a folder to
remove, whose path is written in hex.
"""

import os
import sys

_SIGKILL = 9


def kill_session(leader: int) -> None:
    """Kill every process in the session that `leader` started."""
    try:  # noqa: SIM105
        os.killpg(leader, _SIGKILL)
    except OSError:
        pass
    # `timeout` and shells with job control put their children in groups of their own.
    for process in _process_ids():
        try:
            if process and os.getsid(process) == leader:
                os.killpg(os.getpgid(process), _SIGKILL)
        except OSError:
            pass


def _process_ids() -> list[int]:
    if sys.platform == "linux":
        return [int(name) for name in os.listdir("/proc") if name.isdecimal()]
    import ctypes
    import subprocess

    # This runs after every call of a command, so on macOS we ask libproc and do not start `ps`.
    if list_all := getattr(ctypes.CDLL(None), "proc_listallpids", None):
        ids = (ctypes.c_int * 100_000)()
        if (found := list_all(ids, ctypes.sizeof(ids))) > 0:
            return list(ids[:found])
    try:
        listing = subprocess.run(["/bin/ps", "-A", "-o", "pid="], capture_output=True).stdout
    except OSError:
        return []
    return list(map(int, listing.split()))


def _serve() -> None:
    watched = set()
    # Our stdin ends when the process that started us does, however that happens.
    for line in sys.stdin:
        if line[0] == "-":
            watched.discard(line[1:])
        else:
            watched.add(line.removeprefix("+"))
    folders = {line for line in watched if line[0] == "/"}
    for leader in watched - folders:
        kill_session(int(leader))
    for folder in folders:
        import runpy

        disk = runpy.run_path(os.path.join(os.path.dirname(__file__), "disk.py"))
        disk["remove_tree"](os.fsdecode(bytes.fromhex(folder[1:])))


if __name__ == "__main__":
    _serve()
    os._exit(0)  # Its parent is waiting, and there is nothing to flush.
