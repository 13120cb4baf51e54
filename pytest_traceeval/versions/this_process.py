"""What today's code uses when it runs in pytest's own process, as ordinary tests do."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from .folders import PREFIX, PrivateFolder
from .watch import SEEN, STARTUP, Seen, Watch, real_path

_EVENTS = {"open": 0, "sqlite3.connect": 0, "ctypes.dlopen": 0, "os.rename": 1}
"""Audit events, each with the place of the file among its arguments."""
_NO_READING = os.O_TRUNC | os.O_WRONLY


class ThisProcess:
    """Notes the files that this process, and the Pythons that it starts, read before they write them."""

    def __init__(self) -> None:
        self._seen: Seen = defaultdict(set)
        self._met: set[str] = set()
        self._loaded = 0
        self._children: Watch | None = None
        self.is_on = True
        sys.addaudithook(self._notice)

    def seen(self) -> Seen:
        """Return what has been used so far. Modules count even if they were imported before this began."""
        if self._loaded != len(sys.modules):
            self._loaded = len(sys.modules)
            # A subclass may be a lazy module, which reading an attribute would import.
            files = (vars(one).get("__file__") for one in list(sys.modules.values()) if type(one) is type(os))
            self._seen["used"] |= {real_path(file) for file in files if isinstance(file, str)}
        if self._children:
            self._seen["used"] |= self._children.take()["used"] - self._children.called["wrote"]
        return self._seen

    @contextmanager
    def with_children(self, root: Path) -> Iterator[None]:
        """Have each Python that is started meanwhile report too."""
        self._children = self._children or Watch(PrivateFolder(root), root)
        before = {name: os.environ.get(name) for name in ("PYTHONPATH", SEEN)}
        ours = {"PYTHONPATH": os.pathsep.join(filter(None, [str(STARTUP), before["PYTHONPATH"]]))}
        ours[SEEN] = self._children.variables[SEEN]
        os.environ.update(ours)
        try:
            yield
        finally:
            for name, value in before.items():
                if os.environ.get(name) == ours[name]:
                    del os.environ[name]
                    os.environ.update({} if value is None else {name: value})

    def _notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.is_on and event in _EVENTS:
            with suppress(OSError, TypeError, ValueError):
                path = os.path.abspath(os.fsdecode(arguments[_EVENTS[event]]))
                # The gate itself reads the old version's files.
                if path not in self._met and PREFIX not in path:
                    self._met.add(path)
                    is_written = event == "os.rename" or (event == "open" and arguments[2] & _NO_READING)
                    if not is_written and os.path.isfile(path):
                        self._seen["used"].add(real_path(path))


@cache
def this_process() -> ThisProcess:
    """Return the one watcher of this process, which starts when it is first asked for."""
    return ThisProcess()


def stop_watching() -> None:
    """Forget what was seen, which says nothing of a later session. An audit hook cannot be removed."""
    if this_process.cache_info().currsize:
        this_process().is_on = False
        this_process.cache_clear()
