"""Which files of a repository a program may be made from."""

import os
import re
from pathlib import Path

from ..subjects.commands.command import SCRIPTS
from ..suites.suite import Suite
from .commit import CommittedSubject
from .copy import Copy
from .files import read_text

COMPILED = tuple(f".{end}" for end in "c h cc cpp cxx hpp go rs zig hs ml swift nim f90".split())  # noqa: SIM905
_NO_SOURCES = re.compile(
    r"(\.md|\.rst|\.gitignore|pytest\.ini|conftest\.py|traceeval\.toml|_test\.py|(^|/)test_\w+\.py)$"
    r"|^\.(github/|gitlab-ci|pre-commit)"
)


def is_code(path: Path) -> bool:
    """Whether a file is a program, a library or the source of one."""
    if path.name.endswith((*SCRIPTS, *COMPILED, ".so", ".dylib", ".class", ".wasm")):
        return True
    return path.is_file() and (os.access(path, os.X_OK) or read_text(path).startswith("#!"))


def changed_sources(suite: Suite, old: CommittedSubject, copy: Copy) -> list[str]:
    """Return the files that differ today, less prose, tests, snapshots and new files that are not code."""
    snapshots, folder = suite.project.snapshots.resolve(), suite.folder.resolve()

    def is_source(name: str) -> bool:
        today, then = copy.checkout / name, copy.top / name
        if _NO_SOURCES.search(name) or today.is_relative_to(snapshots):
            return False
        may_be_case = today.is_relative_to(folder)
        return copy.differs(name) and (is_code(today) or is_code(then) or (then.exists() and not may_be_case))

    return list(filter(is_source, old.names))
