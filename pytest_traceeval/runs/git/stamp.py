"""A stamp that identifies the code that a session ran: the commit, and a hash of uncommitted changes."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TypedDict

from ...errors import TraceevalError
from ...values.canonical import digest
from ...whole_files import is_report
from ..journal import fingerprint
from . import commands as git

_SOURCES = (
    "py pyx js jsx mjs cjs ts tsx sh rb pl php lua R awk sed jq sql toml yaml yml ini cfg csv "
    "c h cc cpp hpp go rs zig hs ml java kt cs swift"
)
_ENDINGS = tuple(f".{ending}" for ending in _SOURCES.split())
_LITTER = re.compile(r"(^|/)(\.|__pycache__/)|(\.log|~)$")
_MOST_FOLDERS = 2000
_LARGEST_READ = 2**28
"""A larger file counts by its size, or every session would wait for it."""


class Stamp(TypedDict):
    """Tells one state of a project's code from another."""

    commit: str | None
    changes: str | None
    """None where the working tree is as the commit has it."""


def stamp_of(rootdir: Path, snapshots: Path, commit: str | None = None) -> Stamp:
    """Stamp the working tree, as changes to `commit` or else to HEAD. Stores and reports are left out.

    An untracked file counts if it is source code, or lies in one of the project's folders. Other files do
    not, since any tool may leave a log or a report at the top, or in a folder of its own.
    """
    commit = commit or git.head(rootdir)
    stores = snapshots.resolve()
    try:
        top = git.top(rootdir) if commit else rootdir.resolve()
        old, untracked = _candidates(top, commit) if commit else ({}, list(_walk(top, stores)))
    except TraceevalError:
        return Stamp(commit=None, changes="unknown")
    in_stores = os.path.join(stores, "")
    untracked = [name for name in untracked if not os.path.normpath(f"{top}/{name}").startswith(in_stores)]
    names = {*old, *_of_the_project(top, rootdir.resolve(), untracked)}
    names = {name for name in names if not ((top / name).is_relative_to(stores) or is_report(top / name))}
    sizes = {name: os.path.getsize(top / name) for name in names if os.path.isfile(top / name)}
    now: dict[str, object] = {name: size for name, size in sizes.items() if size > _LARGEST_READ}
    # Hash as git would, so that a file which was only touched, or checked out with CRLF, is no change.
    files = [name for name in sizes if commit and name not in now and "\n" not in name]
    paths = b"".join(os.fsencode(f"./{name}\n") for name in files)
    said = git.ask(top, "hash-object", "--stdin-paths", stdin=paths) if files else None
    now |= dict(zip(files, (said or "").split(), strict=False))
    for name in names - now.keys():
        with suppress(OSError):
            is_submodule = os.path.exists(top / name / ".git")
            now[name] = stamp_of(top / name, snapshots) if is_submodule else fingerprint(top / name)
    changes = {name: one for name, one in now.items() if one != old.get(name)}
    return Stamp(commit=commit, changes=digest(changes) if changes else None)


def is_stamp(value: object) -> bool:
    """Whether a value that was read from a file has the shape of a stamp."""
    return isinstance(value, dict) and all(
        isinstance(value.get(key, 0), str | None) for key in Stamp.__annotations__
    )


def describe(stamp: Stamp) -> str:
    """Name the code in a message."""
    changes = (stamp["changes"] or "").removeprefix("sha256:")[:8]
    if not stamp["commit"]:
        return f"files in no commit ({changes})"
    return f"commit {stamp['commit'][:12]}" + (f" with uncommitted changes ({changes})" if changes else "")


def _candidates(top: Path, commit: str) -> tuple[dict[str, str], list[str]]:
    """Return the commit's id of each tracked file that may differ from it, and the untracked files."""
    rows = git.fields(top, "diff-index", "-z", "--end-of-options", commit, "--")
    others = git.fields(top, "ls-files", "-z", "--others", "--exclude-standard")
    return {name: row.split()[2] for row, name in zip(rows[::2], rows[1::2], strict=False)}, others


def _walk(top: Path, stores: Path) -> Iterator[str]:
    for folder, below, files in islice(os.walk(top), _MOST_FOLDERS):
        paths = (Path(folder, name) for name in sorted(below))
        below[:] = (path.name for path in paths if path != stores and not _is_installed(path))
        yield from (Path(folder, name).relative_to(top).as_posix() for name in files)


def _is_installed(folder: Path) -> bool:
    return folder.name[0] == "." or folder.name == "node_modules" or os.path.exists(folder / "pyvenv.cfg")


def _of_the_project(top: Path, rootdir: Path, untracked: list[str]) -> list[str]:
    @cache
    def is_ours(folder: Path) -> bool:
        return folder == top or (not _is_installed(folder) and is_ours(folder.parent))

    def outermost(name: str) -> Path:
        start = rootdir if (top / name).is_relative_to(rootdir) else top
        return start / os.path.relpath(top / name, start).partition(os.sep)[0]

    names = [name for name in untracked if is_ours((top / name).parent)]
    sources = {name for name in names if _is_source(top, name)}
    if others := [name for name in names if name not in sources and not _LITTER.search(name)]:
        tracked = (git.ask(top, "ls-files", "-z") or "").split("\0")
        folders = set(map(outermost, {*sources, *(os.path.dirname(name) for name in tracked)} - {""}))
        sources.update(name for name in others if outermost(name) in folders)
    return list(sources)


def _is_source(top: Path, name: str) -> bool:
    is_script = False
    if "." not in name.rpartition("/")[2] and os.path.isfile(top / name):
        with suppress(OSError), open(top / name, "rb") as file:
            is_script = file.read(2) == b"#!"
    return is_script or name.endswith(_ENDINGS)
