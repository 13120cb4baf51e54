"""Parts of an output that are kept as real files, in a folder beside its JSON document.

The document has null in each part's place, and lists the parts under "files".
"""

import hashlib
import posixpath
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, TypeAlias

from ..values.binary import blobs
from ..values.binary.blobs import Blob, Place
from ..values.canonical import Json
from ..values.pointers import POINTER_CAUSE, is_pointer
from ..values.reading import Unreadable
from . import json_files
from .names import real_name

Texts: TypeAlias = Literal["none", "lines", "cli"]
"""Which strings become files: none, those of several lines, or a command's streams and files."""

_OUTPUTS: tuple[Place, ...] = (("output",), ("raw", "output"))


class MissingFile(Unreadable):
    """A document is there, and a file that holds a part of its output is not."""


def take_out(
    document: dict[str, Json], texts: Texts, *, sealed: bool = False
) -> tuple[Json, dict[str, bytes]]:
    """Return the document as it is written, and its real files by name.

    With `sealed`, it records each file's hash, so that a frozen run's manifest covers the files too.
    """
    listed, files = [], {}
    taken: dict[str, str] = {}
    for place, part in _parts(document, texts):
        data = part.data if isinstance(part, Blob) else exact_bytes(part)
        # Text that is itself an LFS pointer stays in the document, or it would look unfetched.
        if data is None or (isinstance(part, str) and is_pointer(data)):
            continue
        name = real_name(_wanted_name(place, part, texts), taken)
        files[name] = data
        facts = {"at": list(place), "file": name, "as": part.hashed_by if isinstance(part, Blob) else "text"}
        if isinstance(part, Blob) and not name.lower().endswith(f".{part.extension}"):
            facts["extension"] = part.extension
        listed.append(facts | ({"hash": _hash(data)} if sealed else {}))
    if not listed:
        return document, {}
    plain = blobs.join(document, [(one["at"], None) for one in listed])
    return plain | {"format": max(document["format"], json_files.WITH_FILES), "files": listed}, files


def put_back(document: dict[str, Json], read: Callable[[str], bytes | None]) -> dict[str, Json]:
    """Undo `take_out`. `read` gives a real file by its name. Raises Unreadable for any fault."""
    if "files" not in document:
        return document
    try:
        parts = [(one["at"], _read_part(one, read)) for one in document["files"]]
        if not all(any(tuple(at[: len(start)]) == start for start in _OUTPUTS) for at, _ in parts):
            raise LookupError
        return dict(blobs.join(document, parts))
    except (LookupError, TypeError, AttributeError):
        raise Unreadable('its "files" do not name files and their places in its output', 1) from None


def count(output: Json, texts: Texts) -> int:
    """Return how many real files an output would be kept in."""
    if texts == "none":
        return len(blobs.blobs_in(output))
    return sum(1 for _ in _parts({"output": output}, texts))


def exact_bytes(text: str) -> bytes | None:
    """Return the text as UTF-8, or None if it would not be read back as it is."""
    try:
        data = text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return None
    return data if data.decode("utf-8", "surrogateescape") == text else None


def _read_part(facts: dict[str, Json], read: Callable[[str], bytes | None]) -> str | Blob:
    name = facts["file"]
    if facts["as"] not in ("text", "bytes", "pixels") or {"", ".."} & set(name.split("/")) or "\0" in name:
        raise LookupError(name)
    data = read(name)
    if data is None:
        raise MissingFile(f"its file {name} is missing")
    if is_pointer(data):
        raise Unreadable(f"its file {name} {POINTER_CAUSE}")
    if "hash" in facts and facts["hash"] != _hash(data):
        raise Unreadable(f"its file {name} was edited after the run was frozen")
    if facts["as"] == "text":
        return data.decode("utf-8", "surrogateescape")
    return Blob(data, facts.get("extension") or name.rpartition(".")[2], facts["as"])


def _parts(document: dict[str, Json], texts: Texts) -> Iterator[tuple[Place, str | Blob]]:
    for start in _OUTPUTS:
        holder = document if len(start) == 1 else document.get("raw", {})
        for place, part in _leaves(holder.get("output")):
            if isinstance(part, Blob) or _gets_own_file(place, part, texts):
                yield (*start, *place), part


def _gets_own_file(place: Place, text: str, texts: Texts) -> bool:
    if texts == "cli":
        return _is_written_file(place) or (place in (("stdout",), ("stderr",)) and text != "")
    return texts == "lines" and "\n" in text.removesuffix("\n")


def _is_written_file(place: Place) -> bool:
    return len(place) == 2 and place[0] == "files"


def _leaves(value: Json) -> Iterator[tuple[Place, str | Blob]]:
    waiting: list[tuple[Place, Json]] = [((), value)]
    while waiting:
        place, part = waiting.pop()
        if isinstance(part, str | Blob):
            yield place, part
        elif isinstance(part, dict | list):
            keys: Iterable[Json] = sorted(part) if isinstance(part, dict) else range(len(part))
            waiting += reversed([((*place, key), part[key]) for key in keys])


def _wanted_name(place: Place, part: str | Blob, texts: Texts) -> str:
    """Return the part's path in the output, with an extension. A file that a command wrote keeps its name."""
    start = next(start for start in _OUTPUTS if place[: len(start)] == start)
    within = place[len(start) :]
    name = "/".join(map(str, (*start[:-1], *(within or ("output",)))))
    if isinstance(part, Blob):
        return name if name.lower().endswith(f".{part.extension}") else f"{name}.{part.extension}"
    keeps_name = posixpath.splitext(name)[1] or (texts == "cli" and _is_written_file(within))
    return name if keeps_name else f"{name}.txt"


def _hash(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()
