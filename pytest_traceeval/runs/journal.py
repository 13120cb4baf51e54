"""Changing many files at once, so that a kill at any moment leaves all of the change or none.

The new files are staged, then one rename commits a journal that lists them, then they are moved into
place. Whoever finds a committed journal completes it. The caller holds the store's lock.
"""

import errno
import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from ..values.reading import Unreadable
from . import extension

JOURNAL = ".journal"
STAGING = ".staging"
# Past this many files, one sync of the disk is quicker than one for each.
_SYNC_EACH = 200


def commit(folder: Path, writes: Mapping[str, bytes], removals: Collection[str]) -> None:
    """Raises OSError with nothing changed. After it returns, `complete` must follow."""
    staging = folder / STAGING
    shutil.rmtree(staging, ignore_errors=True)
    try:
        for parent in {os.path.dirname(name) for name in (*writes, *removals)}:
            _check_writable(folder / parent)
        staging.mkdir()
        staged = [staging / str(number) for number in range(len(writes))]
        for path, data in zip(staged, writes.values(), strict=True):
            extension.write_bytes(path, data)
        listing = extension.serialize({"writes": list(writes), "removals": sorted(removals)})
        extension.write_bytes(staging / JOURNAL, listing)
        _sync([*staged, staging / JOURNAL, staging])
    except BaseException:
        shutil.rmtree(staging, ignore_errors=True)
        raise
    os.replace(staging / JOURNAL, folder / JOURNAL)


def complete(folder: Path) -> None:
    """Apply the committed journal, if there is one. It is safe to repeat from any point."""
    journal = extension.read(folder / JOURNAL, writes=list, removals=list)
    if journal is not None:
        for name in (*journal["writes"], *journal["removals"]):
            if not isinstance(name, str) or not name or os.path.isabs(name) or ".." in name.split("/"):
                raise Unreadable(f"it names {name!r}, which is not in the store")
        _sync([folder])
        parents = {(folder / name).parent for name in journal["writes"]}
        for parent in parents:
            parent.mkdir(parents=True, exist_ok=True)
        for number, name in enumerate(journal["writes"]):
            if os.path.exists(staged := f"{folder}/{STAGING}/{number}") or not os.path.exists(folder / name):
                os.replace(staged, folder / name)
        _sync(parents)
        for name in journal["removals"]:
            (folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                os.removedirs((folder / name).parent)
        (folder / JOURNAL).unlink()
    shutil.rmtree(folder / STAGING, ignore_errors=True)


def _check_writable(folder: Path) -> None:
    """Find out now what would otherwise stop the change halfway."""
    while not os.path.lexists(folder):
        folder = folder.parent
    if not folder.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(folder))
    if not os.access(folder, os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(folder))


def _sync(paths: Collection[Path]) -> None:
    if os.name != "posix":
        return
    if len(paths) > _SYNC_EACH:
        os.sync()
        return
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno != errno.EINVAL:  # Some file systems cannot sync a folder.
                raise
        finally:
            os.close(descriptor)
