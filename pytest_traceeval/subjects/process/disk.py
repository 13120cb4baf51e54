"""What differs between systems in files and paths. Helper processes load it, so it avoids pathlib."""

from __future__ import annotations

import errno
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

_WINDOWS = sys.platform == "win32"
HAS_MODES = not _WINDOWS
"""Whether a file has an executable bit."""
HAS_CHANGE_TIME = not _WINDOWS
"""Whether every write shows in a file's status, even if its writer sets the time of modification back."""
MAY_LINK = not _WINDOWS
"""Whether any user may make a symbolic link."""
VIRTUAL_FOLDERS = ("\\\\.\\",) if _WINDOWS else ("/dev/", "/proc/", "/sys/")
"""How the paths of devices and the like begin."""
SYSTEM_FOLDERS = (
    (os.environ.get("SYSTEMROOT", "") + "\\",)
    if _WINDOWS
    else ("/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib", "/lib")
) + VIRTUAL_FOLDERS
"""How the paths of the system's own files begin."""
LITTER = ("__pycache__", ".DS_Store", ".git")
"""Names that tools create and remove by themselves, which would make an input look changed."""
_SLASH = r"[\\/]"
# Past this many files, one sync of the disk is quicker than one for each.
_SYNC_EACH = 200
# Windows cannot change a file that is open, as one is for a moment in a virus scanner or another worker.
_PAUSES = (0, 0.05, 0.2, 0.5, 1) if _WINDOWS else ()


def changed_at(facts: os.stat_result) -> int:
    """Return when a file last changed. On POSIX this time cannot be set back, as `cp -p` and `rsync` do."""
    return facts.st_ctime_ns if HAS_CHANGE_TIME else max(facts.st_ctime_ns, facts.st_mtime_ns)


def is_executable(facts: os.stat_result) -> bool:
    """Whether a file has its executable bit. On Windows, Python makes one up from the name's ending."""
    return HAS_MODES and bool(facts.st_mode & stat.S_IXUSR)


def set_time(path: Path, nanoseconds: int) -> None:
    """Set when a file was modified. A link's own time is set, where that can be done."""
    if not (_WINDOWS and path.is_symlink()):
        os.utime(path, ns=(nanoseconds, nanoseconds), follow_symlinks=_WINDOWS)


def replace(source: Path | str, target: Path) -> None:
    """Rename a file over another, even a read-only one."""
    _with_retries(lambda: os.replace(source, target), target)


def unlink(path: Path | str) -> None:
    """Delete a file, even a read-only one."""
    _with_retries(lambda: os.unlink(path), path)


def remove_tree(folder: Path | str) -> None:
    """Delete as much of a folder as can be, with read-only files such as git's."""
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
    if _WINDOWS and os.path.isdir(folder):
        # Unlike `os.walk`, `rmtree` follows no link or junction.
        def again(remove: Callable[[str], object], path: str, _: object) -> None:
            if remove in (os.unlink, os.rmdir):
                _with_retries(lambda: remove(path), path)

        with suppress(OSError):
            shutil.rmtree(folder, onerror=again)


def check_changeable(path: Path) -> None:
    """Raise OSError if Windows would refuse to write or delete the file: it is open, or its path too long."""
    if sys.platform == "win32":
        import _winapi
        import ctypes

        whole = os.path.abspath(path)
        if len(whole) >= 260 or len(os.path.dirname(whole)) >= 248:
            allowed = getattr(ctypes.windll.ntdll, "RtlAreLongPathsEnabled", lambda: 0)() & 0xFF
            if not allowed:
                cause = "a path in it is too long; turn on Windows's long paths, or move the project up"
                raise OSError(errno.ENAMETOOLONG, cause, whole)

        def open_alone() -> None:
            access = _winapi.GENERIC_READ
            _winapi.CloseHandle(_winapi.CreateFile(whole, access, 0, 0, _winapi.OPEN_EXISTING, 0, 0))

        try:
            if os.path.isfile(whole):
                _with_retries(open_alone)
        except PermissionError:
            raise PermissionError(errno.EACCES, f"{path.name} is open in another program", whole) from None


def sync(paths: Collection[Path]) -> None:
    """Have these files and folders written to the disk. Windows can do so only for a writable file."""
    if sys.platform != "win32" and len(paths) > _SYNC_EACH:
        os.sync()
        return
    for path in paths:
        if _WINDOWS and not (path.is_file() and os.access(path, os.W_OK)):
            continue
        descriptor = os.open(path, os.O_RDWR if _WINDOWS else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno != errno.EINVAL:  # Some file systems cannot sync a folder.
                raise
        finally:
            os.close(descriptor)


def relative(path: Path | str, start: Path | str = ".") -> str:
    """Return a path from `start`, with slashes. One on another of Windows's drives stays whole."""
    with suppress(ValueError):
        path = os.path.relpath(path, start)
    return str(path).replace(os.sep, "/")


def path_pattern(folder: Path) -> str:
    """Return a regular expression for a path that starts at the folder. Its one group has the rest."""
    start = re.escape(folder.as_posix())
    if _WINDOWS:
        return rf"""(?i:{start.replace("/", _SLASH)})((?:{_SLASH}[^\s;'"]*)?)"""
    return rf"""{start}((?:/[^\s:'"]*)?)"""


def with_slashes(text: str, folders: tuple[str, ...]) -> str:
    """Rewrite with forward slashes each path in the text that starts at one of the folders.

    The folders are given with forward slashes. On Windows the text may have backslashes, doubled ones as in
    JSON, and letters in either case.
    """
    if not (_WINDOWS and folders):
        return text
    pattern, spellings = _windows_paths(folders)

    def respell(found: re.Match[str]) -> str:
        assert found.lastindex
        folder, separator = spellings[found.lastindex - 1]
        return folder + found[found.lastindex].replace(separator, "/")

    return pattern.sub(respell, text)


def bytes_with_slashes(data: bytes, folders: tuple[str, ...]) -> bytes:
    """Do as `with_slashes` does, in UTF-8 that may have other bytes among it."""
    if not _WINDOWS:
        return data
    return with_slashes(data.decode("utf-8", "surrogateescape"), folders).encode("utf-8", "surrogateescape")


@lru_cache
def _windows_paths(folders: tuple[str, ...]) -> tuple[re.Pattern[str], list[tuple[str, str]]]:
    """Return a pattern with a group for what follows each spelling, and each one's folder and separator."""
    spellings = [
        (one, mark) for one in sorted(folders, key=len, reverse=True) for mark in ("\\", "\\\\", "/")
    ]
    either = (
        rf"{re.escape(one.replace('/', mark))}(?![\w-])((?:{re.escape(mark)}[^\s\\:*?\"'<>|]*)*)"
        for one, mark in spellings
    )
    return re.compile("|".join(either), re.IGNORECASE), spellings


def _with_retries(change: Callable[[], object], path: Path | str | None = None) -> None:
    """Make the change. If Windows refuses, make the file at `path` writable, and try again for a while."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            change()
            return
        with suppress(OSError):
            if path and not os.path.islink(path):
                os.chmod(path, stat.S_IWRITE)
        time.sleep(pause)
    change()
