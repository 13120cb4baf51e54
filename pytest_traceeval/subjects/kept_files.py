"""Putting back the user's files that a subject rewrites: a case's input, or a file that its command names.

A copy lies in the user's cache during each call, so that not even a kill loses the file.
"""

import hashlib
import os
import stat
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from filelock import FileLock
from platformdirs import user_cache_path

from ..findings import Finding, Rejected
from ..whole_files import replacing
from .answer import Answer, Calls, Request, Subject
from .process import disk
from .spec import Launch


class _File(NamedTuple):
    data: bytes
    mode: int | None
    """None for a link, whose `data` is its target."""
    digest: bytes = b""


_Files: TypeAlias = dict[Path, _File]
_Known: TypeAlias = dict[Path, tuple[object, _File]]
"""Files that were read before, each with the status that it had then."""


class Guarded:
    """Wraps a subject. If a call changes one of the files, it restores the file and raises Rejected."""

    def __init__(self, subject: Subject, launch: Launch) -> None:
        self._subject, self._launch = subject, launch
        # A command may name a folder of many files, which are read and copied only once.
        self._known: _Known = {}
        self._idle: tuple[str, Path] | None = None
        """The copy that `_set_aside` has kept, after the hash of its paths and contents."""

    def call(self, request: Request, repeat: int) -> Calls:
        spec, named = self._launch.spec, self._launch.named_files
        gets_path = request.is_path or (request.whole_file and any("{file}" in one for one in spec.command))
        inputs = [request.file] if request.file and gets_path and spec.io != "cli" else []
        calls, before, after = self._call(request, repeat, inputs)
        if after == before:
            return calls
        changed = sorted(path for path in before | after if before.get(path) != after.get(path))
        # The user may edit a named file at any time. If a second call leaves it alone, that was the user.
        if set(changed) <= set(named) and self._call(request, 1, inputs)[2] == before:
            _restore(after, before)
            outcome, other = "It seems to be your own edit, which stays. The earlier contents are", before
        else:
            outcome, other = "It has been put back. What was there instead is", after
        copy = _save(_folder("replaced") / os.urandom(8).hex(), {p: other[p] for p in changed if p in other})
        message = f"{self._shown(changed[0])} changed while the subject ran. {outcome} in {copy}."
        remedy = (
            'Make the subject only read it. A command with io = "cli" gets a copy of each input to change. '
            "If the command is meant to write it, have git ignore it."
        )
        raise Rejected(Finding("invalid-output", message, remedy=remedy))

    def close(self) -> Answer | None:
        if self._idle:
            _discard(self._idle[1])
        return self._subject.close()

    def _call(self, request: Request, repeat: int, inputs: Sequence[Path]) -> tuple[Calls, _Files, _Files]:
        """Call the subject and restore the files. Returns the answers, and the files before and after it."""
        before: _Files = {}
        named = self._launch.named_files
        groups = [(paths, known) for paths, known in ((inputs, {}), (named, self._known)) if paths]
        with ExitStack() as locks:
            copies = []
            try:
                for paths, known in groups:
                    before |= (files := _read(paths, known))
                    copies.append(self._back_up(paths, known, files, locks))
                try:
                    calls = self._subject.call(request, repeat)
                except BaseException:
                    self._subject.close()  # Or it might write once more.
                    raise
            finally:
                after = before
                if len(copies) == len(groups):
                    after = _read([*inputs, *named, *before], dict(self._known), follow=False)
                    _restore(before, after)
                    if named:
                        self._set_aside(copies[-1])
                for copy in copies:
                    _discard(copy)
        return calls, before, after

    def _set_aside(self, copy: Path) -> None:
        """Keep a copy for the next call, renamed so that no other call takes it for one that is in use."""
        if self._idle:
            _discard(self._idle[1])
        with suppress(OSError):
            self._idle = copy.name.rpartition("-")[0], copy.rename(f"{copy}.idle")

    def _back_up(self, paths: Sequence[Path], known: _Known, files: _Files, locks: ExitStack) -> Path:
        """Copy the files into the cache. Raises Rejected if another call's copy of them differs."""
        of_path = _hash(list(map(os.path.abspath, paths)))
        same = (
            f"{of_path}-{_hash(sorted((str(one), file.digest or file.data) for one, file in files.items()))}"
        )
        copy, others = _folder("kept") / f"{same}-{os.urandom(8).hex()}", []
        # Without a cache, the copy in memory still serves.
        with suppress(OSError):
            locks.enter_context(FileLock(f"{copy}.lock"))
            if self._idle and self._idle[0] == same and self._idle[1].exists():
                self._idle[1].rename(copy)
            else:
                _save(copy, files)
            others = [one for one in copy.parent.glob(f"{of_path}-*") if one != copy and not one.suffix]
        differing = next((one for one in others if not one.name.startswith(same)), None)
        if differing or _read(paths, known) != files:
            _discard(copy)
            what = self._shown(paths[0]) if len(paths) == 1 else "A file that the command names"
            message = f"{what} has changed during a call that was killed, or that still runs."
            remedy = (
                f"What it held before is in {differing}. Copy that back if need be, and delete the folder."
            )
            raise Rejected(Finding("invalid-case", message, remedy=remedy if differing else "Run it again."))
        for other in others:
            # Its lock is free only if its call was killed.
            with suppress(OSError), FileLock(f"{other}.lock", timeout=0):
                _discard(other)
        return copy

    def _shown(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._launch.folder)).as_posix()


def _read(paths: Sequence[Path], known: _Known, *, follow: bool = True) -> _Files:
    """Return the files at or under these paths, with each link and, if `follow`, what it leads to."""
    files: _Files = {}
    waiting, seen = list(paths), set()
    while waiting:
        if (path := waiting.pop()) in seen:
            continue
        seen.add(path)
        with suppress(OSError):
            if stat.S_ISLNK((facts := path.lstat()).st_mode):
                files[path] = _File(os.fsencode(os.readlink(path)), None)
                waiting += [Path(os.path.realpath(path))] if follow else []
            elif stat.S_ISDIR(facts.st_mode):
                waiting += (one for one in path.iterdir() if one.name not in disk.LITTER)
            elif stat.S_ISREG(facts.st_mode):
                status = facts.st_ino, facts.st_mode, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
                if path not in known or known[path][0] != status:
                    # A second write within one tick of the disk's clock would leave the same status.
                    is_settled = (
                        disk.HAS_CHANGE_TIME and time.time() - max(facts.st_mtime, facts.st_ctime) > 2
                    )
                    data = path.read_bytes()
                    file = _File(data, facts.st_mode & 0o7777, hashlib.sha256(data).digest())
                    known[path] = is_settled and status, file
                files[path] = known[path][1]
    return files


def _restore(wanted: _Files, found: _Files) -> None:
    for path in found.keys() - wanted.keys():
        with suppress(FileNotFoundError):
            disk.unlink(path)
    for path, file in wanted.items():
        if found.get(path) != file:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as ready:
                if file.mode is None:
                    ready.symlink_to(os.fsdecode(file.data))
                else:
                    ready.write_bytes(file.data)
                    ready.chmod(file.mode)


def _save(folder: Path, files: _Files) -> Path:
    """Write the files into `folder`, with paths relative to their common parent. Returns `folder`."""
    with suppress(OSError, ValueError):
        top = os.path.commonpath([os.path.abspath(path.parent) for path in files])
        for path, file in files.items():
            (copy := folder / os.path.relpath(path, top)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.data)
    return folder


def _discard(copy: Path) -> None:
    disk.remove_tree(copy)
    with suppress(OSError):
        os.unlink(f"{copy}.lock")


def _folder(name: str) -> Path:
    return user_cache_path("pytest-traceeval-files", appauthor=False) / name


def _hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
