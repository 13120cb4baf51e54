"""Where a suite's files are read from: the disk, or one commit."""

import errno
import os
import stat
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ...runs.git.tree import GitFile, Tree
from ...values.reading import Unreadable, check_size

_LINK = "120000"
_LINKS_IN_A_ROW = 40


class Disk:
    """The files as they are now."""

    def names_in(self, folder: Path) -> dict[str, bool]:
        """Return each name in a folder, with whether it is a folder. Raises OSError if that fails."""
        with os.scandir(folder) as found:
            return {child.name: os.path.isdir(child) for child in found}

    def read(self, path: Path, max_bytes: int) -> bytes | None:
        """Return a file's bytes, or None if it is absent. Raises Unreadable for any other trouble."""
        try:
            facts = os.stat(path)
            if not stat.S_ISREG(facts.st_mode):
                raise Unreadable("cannot be read: it is not a file")
            check_size(facts.st_size, max_bytes)
            with open(path, "rb") as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Unreadable(f"cannot be read: {error.strerror}") from None

    def real(self, path: Path) -> Path:
        """Return the path with every link in it followed."""
        return Path(os.path.realpath(path))

    def require(self, path: Path, max_bytes: int) -> bytes:
        """Like `read`, but an absent file is Unreadable too."""
        data = self.read(path, max_bytes)
        if data is None:
            raise Unreadable(f"cannot be read: {os.strerror(errno.ENOENT)}")
        return data


DISK = Disk()


class Commit(Disk):
    """The files as one commit has them, by the paths that they would have in the checkout."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._contents: dict[str, bytes] = {}

    def names_in(self, folder: Path) -> dict[str, bool]:
        """Return each name in a folder, with whether it is a folder."""
        real = self.real(folder)
        if real not in self._folders:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        names = self._folders[real]
        return {name: self._followed(real / name) in self._folders for name in names}

    def read(self, path: Path, max_bytes: int) -> bytes | None:
        """Return a file's bytes, or None if the commit does not have it."""
        data = self._content(self.real(path))
        check_size(len(data or b""), max_bytes)
        return data

    def real(self, path: Path) -> Path:
        """Return the path with the commit's links followed, and not those on disk."""
        if path in self._folders or path == path.parent:
            return path
        inside = self._followed(self.real(path.parent) / path.name)
        # A link that leads to the checkout is no part of the commit.
        return inside if inside.is_relative_to(self._tree.top) else inside.resolve()

    def fetch(self, paths: Iterable[Path]) -> None:
        """Read these files, and those in these folders, with one call of git instead of one for each."""
        waiting = [self.real(path) for path in paths]
        wanted = {}
        while waiting:
            path = waiting.pop()
            waiting += (path / name for name in self._folders.get(path, ()))
            if path in self._blobs and str(path) not in self._contents:
                wanted[str(path)] = self._blobs[path]
        self._contents |= self._tree.read(wanted) if wanted else {}

    def _content(self, path: Path) -> bytes | None:
        if path in self._blobs and str(path) not in self._contents:
            self._contents |= self._tree.read({str(path): self._blobs[path]})
        return self._contents.get(str(path))

    def _followed(self, path: Path) -> Path:
        """Follow the path while it is a link, which git stores as a file that holds the target."""
        for _ in range(_LINKS_IN_A_ROW):
            if path not in self._blobs or self._blobs[path].mode != _LINK:
                break
            path = Path(os.path.normpath(path.parent / os.fsdecode(self._content(path) or b"")))
        return path

    @cached_property
    def _blobs(self) -> dict[Path, GitFile]:
        top = self._tree.top
        return {top / name: blob for name, blob in self._tree.blobs(top).items()}

    @cached_property
    def _folders(self) -> dict[Path, set[str]]:
        folders: dict[Path, set[str]] = defaultdict(set)
        for path in self._blobs:
            while path != self._tree.top and path.name not in folders[path.parent]:
                folders[path.parent].add(path.name)
                path = path.parent
        return dict(folders)
