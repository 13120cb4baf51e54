"""The files of a commit and of the working tree. Nothing here writes to the repository."""

import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..runs.git import commands as git
from ..subjects.commands.command import SCRIPTS
from ..subjects.process import disk

NO_SOURCES = re.compile(
    r"(^|/)(conftest\.py|test_\w+\.py|\w+_test\.py|pytest\.ini|traceeval\.toml|snapshots/|\.)|\.(md|rst)$"
)
"""Files that are never a program's source: tests, settings, snapshots, hidden files and documents."""
_COMPILED = "c h cc cpp cxx hpp go rs zig hs ml swift nim f90 java kt cs pyx tsx jsx so dylib class wasm"
_COMPILED += " exe dll pyd bat cmd ps1"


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
    return File(path.read_bytes(), is_program=disk.is_executable(path.stat()))


def write_file(path: Path, file: File | None) -> None:
    """Write a file or a link at a path. With None, delete what is there."""
    if path.is_symlink() or path.is_file():
        disk.unlink(path)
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


def working_files(top: Path) -> list[str]:
    """Return the path of each file in the working tree that git does not ignore, submodules included."""
    found = []
    for name in git.fields(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard"):
        path = top / name
        if path.is_symlink() or path.is_file():
            found.append(name)
        elif (path / ".git").exists():
            found += [f"{name.rstrip('/')}/{inner}" for inner in working_files(path)]
    return sorted(set(found))


def copy_file(source: Path, target: Path) -> None:
    """Copy a file with its mode, or a link as a link, and make the folders above it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        disk.unlink(target)
    shutil.copy(source, target, follow_symlinks=False)


def is_code(path: Path) -> bool:
    """Whether a file is a program, a library or the source of one."""
    if path.suffix in SCRIPTS or path.suffix[1:] in _COMPILED.split():
        return True
    with suppress(OSError), path.open("rb") as file:
        return (disk.HAS_MODES and os.access(path, os.X_OK)) or file.read(2) == b"#!"
    return False


def files_in(folder: Path) -> list[str]:
    """Return the path of each file and link under a folder."""
    found = []
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        found += [os.path.relpath(os.path.join(parent, name), folder) for name in (*files, *links)]
    return sorted(found)


def ignored_in(top: Path) -> list[Path]:
    """Return what git ignores in the working tree. A folder that is ignored whole stands for its files."""
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [top / name for name in git.fields(top, "ls-files", *options)]
