"""A case whose input is a file or a folder: `input = "$file"` or `"$dir"`."""

import hashlib
import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...subjects.answer import path_from
from ...subjects.process.disk import LITTER
from ...values.binary.blobs import text_or_blob
from ...values.canonical import digest
from ...values.reading import Unreadable, refuse_pointer
from ..case import Case, OnDisk
from ..suite import Suite
from .file_trees import DISK, Disk


def case_on_disk(suite: Suite, path: Path, key: str, source: Disk, golden: Path | None) -> Case:
    """Make the case of a file or a folder. Raises Unreadable if it cannot be read or is over a limit."""
    if suite.input_form == "$file":
        on_disk = OnDisk(_hash_of(source.require(path, suite.limits.file_bytes)))
    else:
        on_disk = _folder(suite, path, source, golden)
    given = path_from(suite.folder, path)
    return Case(key, given, path, id=path.name, variants=suite.variants, whole_file=True, on_disk=on_disk)


def is_intact(suite: Suite, path: Path, on_disk: OnDisk) -> bool:
    """Whether the files of an input still hold what they held when its case was read."""
    limit = suite.limits.file_bytes
    try:
        if on_disk.members is None:
            return _hash_of(DISK.require(path, limit)) == on_disk.hash
        return _hash_of_all(path, on_disk.members, DISK, limit) == on_disk.hash
    except Unreadable:
        return False


def _folder(suite: Suite, path: Path, source: Disk, golden: Path | None) -> OnDisk:
    limits = suite.limits
    members: list[str] = []
    for name in _files_in(path, source):
        if path / name != golden:
            members.append(name)
        if len(members) > limits.files:
            raise Unreadable(f"it holds more than the limit of {limits.files:,} files; see [limits]")
    return OnDisk(_hash_of_all(path, members, source, limits.file_bytes), tuple(members))


def _hash_of_all(folder: Path, members: Iterable[str], source: Disk, limit: int) -> str:
    hashes = {}
    for name in members:
        try:
            data = source.require(folder / name, limit)
            hashes[unicodedata.normalize("NFC", name)] = _hash_of(data)
        except Unreadable as error:
            raise Unreadable(error.at(name)) from None
    return digest(hashes)


def _files_in(folder: Path, source: Disk, above: tuple[str, ...] = ()) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in above:
        raise Unreadable(f"the link {folder.name} leads to a folder that holds it")
    try:
        names = source.names_in(folder)
    except OSError as error:
        raise Unreadable(f"{folder.name} cannot be listed: {error.strerror}") from None
    for name, is_folder in sorted(names.items()):
        if name in LITTER:
            continue
        if is_folder:
            yield from (f"{name}/{below}" for below in _files_in(folder / name, source, (*above, real)))
        else:
            yield name


def _hash_of(data: bytes) -> str:
    """Text is hashed as `$text` hashes it, so a checkout with CRLF line ends holds the same cases."""
    content = text_or_blob(data)
    if not isinstance(content, str):
        return "sha256:" + hashlib.sha256(data).hexdigest()
    refuse_pointer(content)
    return digest(content.replace("\r\n", "\n"))
