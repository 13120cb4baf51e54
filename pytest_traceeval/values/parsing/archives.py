"""The members of a gzip, zip or tar file, without their times."""

import gzip
import io
import stat
import tarfile
import zipfile
from collections.abc import Iterator
from typing import IO, TypeAlias

from ..binary.blobs import text_or_blob
from ..canonical import Json
from ..limits import Limits
from ..reading import Unreadable

_Member: TypeAlias = tuple[str, str, IO[bytes]]
"""A member's name, its sort (such as "link", or empty for a plain file), and its content."""


def read_archive(data: bytes, limits: Limits) -> dict[str, Json]:
    """Return each member's content by its name. Unless it is a plain file, that is `{sort: content}`."""
    members: dict[str, Json] = {}
    room = limits.output_bytes
    try:
        for name, sort, file in _members(data, room):
            room -= len(content := _read_at_most(file, room))
            if name in members:
                raise Unreadable(f"it holds {name!r} twice")
            if len(members) == limits.files:
                raise Unreadable(f"it holds more than the limit of {limits.files:,} files; see [limits]")
            members[name] = {sort: text_or_blob(content, name)} if sort else text_or_blob(content, name)
    except Unreadable:
        raise
    except Exception as error:
        # Each format and each method of compression has errors of its own.
        raise Unreadable(f"it is no whole gzip, zip or tar file: {error}") from None
    return members


def _members(data: bytes, limit: int) -> Iterator[_Member]:
    if data.startswith((b"PK\3\4", b"PK\5\6")):
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            # zipfile reads only the last of two archives, and ignores what follows it.
            start = min((info.header_offset for info in zipped.infolist()), default=zipped.start_dir)
            if start or not data[: len(data) - len(zipped.comment)][-22:].startswith(b"PK\5\6"):
                raise Unreadable("it has more data before or after the zip file")
            for info in zipped.infolist():
                mode = info.external_attr >> 16
                sort = "folder" if info.is_dir() else "link" if stat.S_ISLNK(mode) else _sort_of_file(mode)
                yield info.filename, sort, zipped.open(info)
            if zipped.comment:
                yield "", "comment", io.BytesIO(zipped.comment)
        return
    if is_gzip := data.startswith(b"\x1f\x8b"):
        data = _read_at_most(gzip.open(io.BytesIO(data)), limit)  # type: ignore[arg-type]  # noqa: SIM115
    if data[257:262] != b"ustar":
        if not is_gzip:
            raise Unreadable("it is no gzip, zip or tar file")
        yield "content", "", io.BytesIO(data)
        return
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
        for one in tar:
            sorts = {
                "folder": one.isdir(),
                "link": one.issym(),
                "hard link": one.islnk(),
                "pipe": one.isfifo(),
                f"device {'c' if one.ischr() else 'b'} {one.devmajor},{one.devminor}": one.isdev(),
            }
            if sort := next(filter(sorts.get, sorts), ""):
                yield one.name, sort, io.BytesIO(one.linkname.encode(errors="surrogateescape"))
            else:
                yield one.name, _sort_of_file(one.mode), tar.extractfile(one) or io.BytesIO()
        # tarfile stops silently at a damaged header, and at the end of the first of two archives.
        if data[tar.offset :].strip(b"\0"):
            raise Unreadable("it is damaged, or has more data after the end of the tar file")


def _sort_of_file(mode: int) -> str:
    bits = {"setuid": stat.S_ISUID, "setgid": stat.S_ISGID, "executable": stat.S_IXUSR}
    return " ".join(name for name, bit in bits.items() if mode & bit)


def _read_at_most(file: IO[bytes], room: int) -> bytes:
    if len(content := file.read(room + 1)) > room:
        raise Unreadable("unpacked, it is larger than `output_bytes`; see [limits]")
    return content
