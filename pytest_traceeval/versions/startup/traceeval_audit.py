"""Python's audit events for side effects, for every audit hook that watches for them.

`traceeval_in_place.py` imports this as a top-level module, so it must import nothing of ours.
"""

import os

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
"""The flags with which the event `open` may change a file."""

_ON_ONE_PATH = "mkdir mkfifo mknod remove rmdir truncate utime chmod chown chflags setxattr removexattr"
FILE_CHANGES = {
    **{f"os.{name}": slice(1) for name in _ON_ONE_PATH.split()},
    **dict.fromkeys(("os.rename", "os.link", "_winapi.CopyFile2"), slice(2)),
    "os.symlink": slice(1, 2),
    "shutil.rmtree": slice(1),
}
"""The events that change files, each with the arguments that name those files."""

WINDOWS_FILES = {"_winapi.CreateFile": slice(1), "_winapi.CreateJunction": slice(1, 2)}
"""The same for the calls of Windows that open or make a file without the event `open`."""

PROCESS_STARTS = {
    *(f"os.{name}" for name in ("system", "exec", "fork", "forkpty", "spawn", "posix_spawn", "startfile")),
    *("subprocess.Popen", "webbrowser.open", "_winapi.CreateProcess"),
}
SIGNALS = {"os.kill", "os.killpg", "_winapi.OpenProcess", "resource.prlimit"}
"""The events that act on another process."""
