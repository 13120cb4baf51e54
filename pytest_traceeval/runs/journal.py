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
    """Stage a change and commit it. Raises OSError with nothing changed. `complete` must follow.

    The names are from `folder`. Only those of the project's own files lead out of it.
    """
    staging = folder / STAGING
    shutil.rmtree(staging, ignore_errors=True)
    try:
        _check_room(folder, writes, removals)
        staging.mkdir()
        staged = [staging / str(number) for number in range(len(writes))]
        for path, (name, data) in zip(staged, writes.items(), strict=True):
            extension.write_bytes(path, data)
            if _leads_out(name) and os.path.isfile(folder / name):
                shutil.copymode(folder / name, path)
        listing: dict[str, object] = {"writes": list(writes), "removals": sorted(removals)}
        if any(map(_leads_out, (*writes, *removals))):
            listing["format"] = extension.WITH_FILES
        extension.write_bytes(staging / JOURNAL, extension.serialize(listing))
        _sync([*staged, staging / JOURNAL, staging])
    except BaseException:
        shutil.rmtree(staging, ignore_errors=True)
        raise
    os.replace(staging / JOURNAL, folder / JOURNAL)


def complete(folder: Path, project_folder: Path | None = None) -> None:
    """Apply the committed journal, if there is one. It is safe to repeat from any point.

    Outside `folder`, the journal may name only files under `project_folder`.
    """
    journal = extension.read(folder / JOURNAL, writes=list, removals=list)
    if journal is not None:
        for name in (*journal["writes"], *journal["removals"]):
            if not _is_ours(name, folder, project_folder):
                raise Unreadable(f"it names {name!r}, which is not in the store")
        _sync([folder])
        staged = {name: f"{folder}/{STAGING}/{number}" for number, name in enumerate(journal["writes"])}
        moved = {
            name for name, path in staged.items() if not os.path.exists(path) and (folder / name).exists()
        }
        # Removals come first, since a new file may take the place of an old folder, or the other way round.
        # On a disk that ignores case, an old name may by now be that of a new file.
        in_place = {name.casefold() for name in moved}
        for name in journal["removals"]:
            if name.casefold() not in in_place:
                _remove(folder / name)
        parents = {(folder / name).parent for name in staged}
        for parent in parents:
            parent.mkdir(parents=True, exist_ok=True)
        for name, path in staged.items():
            if name not in moved:
                _move(path, folder / name)
        _sync(parents)
        (folder / JOURNAL).unlink()
    shutil.rmtree(folder / STAGING, ignore_errors=True)


def holds(path: Path, data: bytes) -> bool:
    """Whether the file already has these bytes."""
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _leads_out(name: str) -> bool:
    return ".." in name.split("/")


def _is_ours(name: object, folder: Path, project_folder: Path | None) -> bool:
    if not isinstance(name, str) or not name or os.path.isabs(name):
        return False
    if not _leads_out(name):
        return True
    path = Path(os.path.normpath(folder.resolve() / name))
    return project_folder is not None and path.is_relative_to(project_folder)


def _move(staged: str, path: Path) -> None:
    try:
        os.replace(staged, path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # The project's files may be on another disk. The file stays staged until its copy is whole.
        path.unlink(missing_ok=True)
        shutil.copy(staged, path)
        _sync([path])
        os.unlink(staged)


def _remove(path: Path) -> None:
    if os.path.lexists(path) and not path.is_dir():
        path.unlink()
    with suppress(OSError):
        os.removedirs(path.parent)


def _check_room(folder: Path, writes: Collection[str], removals: Collection[str]) -> None:
    """Raise OSError now for a folder or a permission that would stop the change halfway."""
    removed = {folder / name for name in removals}
    for parent in {os.path.dirname(name) for name in (*writes, *removals)}:
        path = folder / parent
        while not os.path.lexists(path) or path in removed:
            path = path.parent
        if not path.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(path))
        if not os.access(path, os.W_OK | os.X_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    for name in writes:
        if os.path.isdir(path := folder / name):
            emptied = {above for one in removed for above in (one, *one.parents)}
            if not emptied.issuperset([path, *path.rglob("*")]):
                raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))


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
