"""The files of a commit and of the working tree. Nothing here writes to the repository."""

import os
import shutil
import stat
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..runs.git import commands as git
from ..whole_files import replacing

_SUBMODULE = b"160000"
_LONGEST_TEXT = 1_000_000


@dataclass(frozen=True)
class File:
    """What git keeps of a file: its bytes and whether it can be run, or where a link leads."""

    data: bytes
    is_link: bool = False
    is_program: bool = False


def read_file(path: Path) -> File | None:
    """Return the file or link at a path, or None if there is none."""
    if path.is_symlink():
        return File(os.fsencode(path.readlink()), is_link=True)
    if not path.is_file():
        return None
    return File(path.read_bytes(), is_program=bool(path.stat().st_mode & stat.S_IXUSR))


def write_file(path: Path, file: File | None) -> None:
    """Make a path hold the file, or nothing."""
    if path.is_symlink() or path.is_file():
        path.unlink()
        # Python would import an empty folder as a package.
        with suppress(OSError):
            os.removedirs(path.parent)
    if file is None:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if file.is_link:
        path.symlink_to(os.fsdecode(file.data))
    else:
        path.write_bytes(file.data)
        path.chmod(0o755 if file.is_program else 0o644)


def committed_files(top: Path, commit: str) -> list[str]:
    """Return the path of each file in a commit."""
    return _names(git.run(top, "ls-tree", "-r", "-z", "--name-only", commit))


def working_files(top: Path) -> list[str]:
    """Return the path of each file in the working tree that git does not ignore, submodules included."""
    found = []
    for name in _names(git.run(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")):
        path = top / name
        if path.is_symlink() or path.is_file():
            found.append(name)
        elif (path / ".git").exists():
            found += [f"{name.rstrip('/')}/{inner}" for inner in working_files(path)]
    return sorted(set(found))


def export(top: Path, commit: str, folder: Path) -> None:
    """Write a commit's files into a folder as a checkout would, with those of its submodules."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="traceeval-") as scratch:
        index = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        whole = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
        git.run(top, *whole, "read-tree", commit, env=index)
        git.run(top, *whole, "checkout-index", "--all", f"--prefix={folder}/", env=index)
    for row in git.run(top, "ls-tree", "-r", "-z", commit).split(b"\0"):
        if row.startswith(_SUBMODULE):
            facts, name = os.fsdecode(row).split("\t", 1)
            if (top / name / ".git").exists():
                export(top / name, facts.split()[2], folder / name)


def copy_file(source: Path, target: Path) -> None:
    """Copy a file with its mode, or a link as a link, and make the folders above it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    shutil.copy(source, target, follow_symlinks=False)


def read_text(path: Path) -> str:
    """Return a script or other text. It is empty for a file that is binary, very long or not to be read."""
    try:
        data = path.read_bytes() if path.is_file() and path.stat().st_size < _LONGEST_TEXT else b""
    except OSError:
        return ""
    return "" if b"\0" in data else os.fsdecode(data)


def write_program(path: Path, text: str) -> None:
    """Write a script unless it is there already. Another process never sees half of it."""
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as ready:
            ready.write_bytes(os.fsencode(text))
            ready.chmod(0o755)


def files_in(folder: Path) -> list[str]:
    """Return the path of each file and link under a folder."""
    found = []
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        found += [os.path.relpath(os.path.join(parent, name), folder) for name in (*files, *links)]
    return sorted(found)


def _names(listing: bytes) -> list[str]:
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]
