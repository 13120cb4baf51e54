"""Writes a file atomically, or writes a report without overwriting any other file."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from .subjects.process import disk

PATCH_HEADING = b"Written by `traceeval why --patch`. git passes over this line.\n"
# How each report begins: a session's JSON, pending outputs, why's or check's JSON, Markdown, a page, a patch.
_REPORT = re.compile(
    rb'\{\s*"format": \d+,\s*"(verdict": "(passed|failed)"|suites": \[)'
    rb'|\{\s*"causes": \[(\],\s*"finished"|\s*\{\s*"cases")'
    rb'|\{\s*"finds": \[(\],\s*"finished"|\s*\{\s*"calls")|# traceeval check: '
    rb"|# traceeval: (passed|failed)\s|<!doctype html>.*<title>traceeval: |" + re.escape(PATCH_HEADING[:-1]),
    re.DOTALL,
)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path to write to, and rename it to `path` if the block ends without an error."""
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        yield (ready := Path(folder, "ready"))
        disk.replace(ready, path)


def is_report(path: Path) -> bool:
    """Whether the file is a report that this release or an earlier one wrote."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return bool(_REPORT.match(file.read(1024)))
    return False


def check_report_path(path: Path) -> None:
    """Raise FileExistsError if a report at this path would overwrite a file that is not a report."""
    if not os.path.isfile(path) or not path.stat().st_size or is_report(path):
        return
    # /dev/stdout is a plain file where the output is redirected to one.
    if not any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2)):
        cause = "a file is there that is no report of traceeval's; name another path, or delete it"
        raise FileExistsError(errno.EEXIST, cause, str(path))


def write_report(path: Path, data: bytes) -> None:
    """Write a report, and make its folder. Raises OSError if that fails, or another file is there."""
    check_report_path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
