"""Sees which files a version really uses. A Python logs its own, and the system traces any program's."""

import os
import tempfile
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from importlib.util import source_from_cache
from pathlib import Path

from ..subjects.process.child import TRACE
from ..subjects.process.system import system
from .folders import PrivateFolder

Seen = defaultdict[str, set[str]]
"""Real paths, under "ran", "used", "listed", "wrote" and "missed". "python" has each Python that reported."""
SEEN = "TRACEEVAL_SEEN"
"""The variable that names the log to which a Python reports."""
STARTUP = Path(__file__).with_name("startup")
"""The folder which, on PYTHONPATH, leads a Python's imports into a checkout and notes what it uses."""


class Watch:
    """The logs of one version's processes."""

    def __init__(self, private: PrivateFolder, folder: Path) -> None:
        """The logs are kept in `private`. `folder` is where the processes start."""
        self._private, self.folder = private, folder
        logs = tempfile.mkdtemp(dir=private.path)
        self.variables = {SEEN: os.path.join(logs, "python"), TRACE: os.path.join(logs, "system")}
        """A process is watched if it is started with these."""
        self._read = dict.fromkeys(self.variables.values(), 0)
        self.built: Seen = defaultdict(set)
        """All that was seen while the version was being set up."""
        self.called: Seen = defaultdict(set)
        """All that was seen in its calls."""

    def take(self, *, building: bool = False) -> Seen:
        """Return what was seen since this was last asked, and add it to `built` or `called`."""
        python, traced = (self._more(*pair) for pair in zip(self._read, (b"\0", b"\n"), strict=True))
        rows = [row.partition(" ")[::2] for row in os.fsdecode(python).split("\0")[:-1]]
        seen: Seen = defaultdict(set)
        for verb, path in {*rows, *system.read_trace(traced, self.folder)}:
            # Making or removing a link does not write to its target.
            folder, name = os.path.split(path.rstrip(os.sep))
            seen[verb].add(
                os.path.join(os.path.realpath(folder), name) if verb == "wrote" else real_path(path)
            )
        seen["used"] |= seen["ran"]
        for verb, paths in seen.items():
            (self.built if building else self.called)[verb] |= paths
        return seen

    def _more(self, log: str, end: bytes) -> bytes:
        """Return the whole rows that a log has gained."""
        with suppress(FileNotFoundError), open(log, "rb") as file:
            file.seek(self._read[log])
            data = file.read()
            data = data[: data.rfind(end) + 1]
            self._read[log] += len(data)
            return data
        return b""


@lru_cache(maxsize=2**14)
def real_path(path: str) -> str:
    """Return a path with its links resolved. A bytecode file counts as its source."""
    with suppress(ValueError):
        path = source_from_cache(path)
    return os.path.realpath(path)
