"""Stops a call that would write outside its folder, open a socket or start a process."""

import os
import sys
import tempfile
from collections.abc import Callable, Collection
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from traceback import walk_stack
from typing import Any

from ...subjects.process.system import system
from ...versions.startup.traceeval_audit import FILE_CHANGES, PROCESS_STARTS, SIGNALS, WINDOWS_FILES, WRITING

WRITES, CONNECTS, STARTS = "would write outside their folder", "would open a socket", "would start a process"
STOPS = "traceeval stops calls that"
_OURS = tuple(str(Path(__file__).parents[2] / name) for name in ("versions", "subjects"))
_PATHS = FILE_CHANGES | {"sqlite3.connect": slice(1), "dbm.open": slice(1)}
"""The events that are allowed inside a call's folder, unless they are among `_REFUSED`."""
_REFUSED = {
    # Through a link, a later write inside the folder would land outside it.
    **dict.fromkeys(("os.link", "os.symlink", "shm_open", "syslog.syslog"), WRITES),
    **dict.fromkeys(PROCESS_STARTS, STARTS),
    **dict.fromkeys(SIGNALS, "would signal a process"),
    **dict.fromkeys((*WINDOWS_FILES, "_winapi.CreateNamedPipe"), WRITES),
    **{f"winreg.{name}": WRITES for name in ("CreateKey", "DeleteKey", "DeleteValue", "SaveKey", "SetValue")},
    "resource.setrlimit": "would lift their limits",
}
# Python raises no audit event for these.
_UNAUDITED = {
    ("os", "mkfifo"): "os.mkfifo",
    ("os", "mknod"): "os.mknod",
    ("_posixsubprocess", "fork_exec"): "subprocess.Popen",
    ("_posixshmem", "shm_open"): "shm_open",
    ("_posixshmem", "shm_unlink"): "shm_open",
    ("_dbm", "open"): "dbm.open",
    ("_gdbm", "open"): "dbm.open",
}


class Guard:
    """An audit hook, which is active while `folders` is not empty. Python cannot remove a hook."""

    def __init__(self, descriptors: Collection[int] = ()) -> None:
        """`descriptors` are the worker's own file descriptors, which a call must not open."""
        self.folders: tuple[str, ...] = ()
        """The real paths of the folders inside which a call may write."""
        self.stopped = ""
        """Why a call was stopped. It stays set even if the call catches the error."""
        self.has_written = False
        self._descriptors = {0, 1, 2, *descriptors}
        for (module, name), event in _UNAUDITED.items():
            with suppress(ImportError, AttributeError):
                holder = import_module(module)
                setattr(holder, name, _audited(getattr(holder, name), event))
        sys.addaudithook(self._on_event)

    def _on_event(self, event: str, args: tuple[Any, ...]) -> None:
        if self.folders and (harm := self._harm(event, args)):
            caller = sys._getframe(1)
            while caller.f_back and caller.f_globals is vars(os):
                caller = caller.f_back
            # Our own code is exempt: it forks and limits the worker, and under `code:REF` writes logs.
            if caller.f_code.co_filename.startswith(_OURS):
                return
            self.stopped = harm
            raise PermissionError(f"{STOPS} {harm}")

    def _harm(self, event: str, args: tuple[Any, ...]) -> str:
        """Return why an audit event must be stopped, or "" if it is harmless."""
        if event in _REFUSED:
            return _REFUSED[event]
        if event == "open":
            path, mode, flags = args
            if isinstance(path, int):
                return WRITES if path in self._descriptors else ""
            # Opening a folder counts too: names relative to its descriptor could not be checked.
            if (flags & WRITING and path != os.devnull) or (mode is None and os.path.isdir(path)):
                # A temporary file without a name is made by opening its folder.
                return "" if path in self.folders else self._outside(path)
        elif event in _PATHS and args[0] != ":memory:":
            is_address = event == "sqlite3.connect" and os.fsdecode(args[0]).startswith("file:")
            return WRITES if is_address else max(map(self._outside, args[_PATHS[event]]))
        elif event in ("os.scandir", "os.listdir") and args[0] in ("/", b"/"):
            return "would walk the whole disk"
        elif event.startswith("socket.") and event != "socket.gethostname":
            # An event loop wakes itself through a pair of sockets that lead only to each other.
            callers = {
                (one.f_globals.get("__package__"), one.f_code.co_name)
                for one, _ in walk_stack(sys._getframe())
            }
            return "" if ("asyncio", "_make_self_pipe") in callers else CONNECTS
        return ""

    def _outside(self, path: Any) -> str:
        if isinstance(path, int) or os.pardir in os.fsdecode(path).split(os.sep):
            return WRITES
        self.has_written = True
        real = os.path.realpath(os.fsdecode(path))
        return "" if any(real.startswith(folder + os.sep) for folder in self.folders) else WRITES


def hide_variables(folder: str) -> None:
    """Empty the environment, so that no call can show a variable. HOME and TMPDIR become `folder`."""
    kept = {name: os.environ[name] for name in os.environ.keys() & {"SYSTEMROOT"}}
    os.environ.clear()
    os.environ.update(kept | {system.HOME: folder}, HOME=folder, TMPDIR=folder, PATH=os.defpath)
    tempfile.tempdir = folder


def _audited(function: Callable[..., object], event: str) -> Callable[..., object]:
    def audited(*args: Any, **kwargs: Any) -> object:
        sys.audit(event, *args, kwargs.get("path"))
        return function(*args, **kwargs)

    return audited
