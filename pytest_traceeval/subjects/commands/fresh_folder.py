"""The folder that one call of a command-line tool runs in, and what the call did to it."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ...values.binary.blobs import text_or_blob
from ...values.canonical import Json
from ...values.file_modes import EMPTY_FOLDER, EXECUTABLE
from ...values.limits import Limits
from ..process import disk
from ..process.folders import TemporaryFolder


class TooMuch(Exception):
    """A call has written past a limit. The message says which."""


class FreshFolder:
    """A temporary folder that starts with the given files. `remove` deletes it."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._temporary = TemporaryFolder()
        # Its name is always the same, since tools such as `cargo init` write it into files.
        self.path = Path(self._temporary.name).resolve() / "work"
        self._given: Mapping[str, bytes | Path] = {}
        self._given_bytes = 0
        self._executable: set[str] = set()

    def fill(self, files: Mapping[str, bytes | Path]) -> None:
        """Make the folder with these files: contents, or files to copy. Raises OSError."""
        self._given = files
        self.path.mkdir()
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, bytes):
                path.write_bytes(content)
            else:
                shutil.copyfile(content, path)
                # Copy only the executable bit, as git does, so a read-only checkout acts like any other.
                path.chmod(0o755 if disk.is_executable(content.stat()) else 0o644)
            facts = path.stat()
            self._given_bytes += facts.st_size
            self._executable |= {name} if disk.is_executable(facts) else set()

    def listing(self) -> dict[str, os.stat_result]:
        """Return each file and empty folder. Raises TooMuch past a limit, before any file is read."""
        found, size = {}, 0
        # What it writes beside the folder counts too.
        for name, facts in _walk(self.path.parent):
            if name.rstrip("/") == self.path.name:
                continue
            top, _, rest = name.partition("/")
            name = rest if top == self.path.name else f"../{name}"
            found[name] = facts
            size += 0 if name.endswith("/") else facts.st_size
            self._check(len(found) - len(self._given), size - self._given_bytes)
        return found

    def changes(self, scrub: Callable[[bytes], bytes]) -> dict[str, Json]:
        """Return the output's `files` and any `executable`. Raises TooMuch or OSError."""
        listing = self.listing()
        changed: dict[str, Json] = dict.fromkeys(self._given.keys() - listing.keys())
        size, bits = 0, {}
        for name, facts in listing.items():
            path, shown = self.path / name, os.fsdecode(scrub(os.fsencode(name)))
            if stat.S_ISREG(facts.st_mode) and disk.is_executable(facts) != (name in self._executable):
                bits[shown] = name not in self._executable
            if name.endswith("/"):
                changed[shown] = dict(EMPTY_FOLDER)
            elif stat.S_ISLNK(facts.st_mode):
                changed[shown] = {
                    "link": os.fsdecode(scrub(os.fsencode(os.readlink(path).replace(os.sep, "/"))))
                }
            elif not stat.S_ISREG(facts.st_mode):
                changed[shown] = {"special": stat.filemode(facts.st_mode)[0]}
            elif (data := path.read_bytes()) != self._as_given(name):
                size += len(data)
                # A path of another length would damage a binary file.
                changed[shown] = text_or_blob(data if b"\0" in data else scrub(data), name)
            self._check(len(changed), size)
        return {"files": dict(sorted(changed.items()))} | ({EXECUTABLE: bits} if bits else {})

    def remove(self) -> None:
        """Delete the folder, and whatever the call left in it or beside it."""
        self._temporary.cleanup()

    def _as_given(self, name: str) -> bytes | None:
        content = self._given.get(name)
        return content.read_bytes() if isinstance(content, Path) else content

    def _check(self, files: int, size: int) -> None:
        limits = self._limits
        if files > limits.files:
            raise TooMuch(f"it wrote more than the limit of {limits.files:,} files; see [limits]")
        if size > limits.output_bytes:
            raise TooMuch(
                f"its files are larger than the limit of {limits.output_bytes:,} bytes; see [limits]"
            )


def _walk(top: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the name and status of each file and empty folder. No link is followed out of the folder."""
    waiting = [""] if top.is_dir() and not top.is_symlink() else []
    while waiting:
        start, child = waiting.pop(), None
        with os.scandir(top / start) as children:
            for child in children:
                if child.is_dir(follow_symlinks=False):
                    waiting.append(f"{start}{child.name}/")
                else:
                    yield start + child.name, child.stat(follow_symlinks=False)
        if start and child is None:
            yield start, (top / start).stat()
