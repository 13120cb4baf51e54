"""Reading and writing a store's files. Only writing needs syrupy's extension, which is slow to import."""

from pathlib import Path

from ..values.canonical import Json
from ..values.reading import MAX_NESTING, Unreadable, decode, parse
from .stored import WHOLE

FORMAT = 1
WITH_FILES = 2
"""The first format with real files, and that of a journal that leaves the store."""


def serialize(document: dict[str, Json]) -> bytes:
    """Return the bytes of a document's file. It has format 1 unless it says otherwise."""
    from .extension import StoreExtension

    return StoreExtension().serialize({"format": FORMAT, **document})


def write_bytes(path: Path, data: bytes) -> None:
    """Write a file in a folder that exists."""
    from .extension import StoreExtension

    StoreExtension().write_file(path, data)


def read_bytes(path: Path | str) -> bytes | None:
    """Return a file's bytes, or None where there is no such file."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}") from None


def deserialize(data: bytes, max_nesting: int = MAX_NESTING, **shape: type) -> dict[str, Json]:
    """Return the document in `data`, which must have these keys with these types."""
    # An output at the limit lies two levels further down in its file.
    document = parse(decode(data), max_nesting=max_nesting + 2)
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise Unreadable('it has no "format", so it is not a file of this store', 1)
    if document["format"] not in (FORMAT, WITH_FILES, WHOLE):
        raise Unreadable(f"it has format {document['format']}; upgrade pytest-traceeval to read it", 1)
    for key, wanted in shape.items():
        if key not in document or not isinstance(document[key], wanted):
            raise Unreadable(f'its "{key}" is missing or of the wrong type', 1)
    return document


def read(path: Path, /, **shape: type) -> dict[str, Json] | None:
    """Return the document in a file, or None where there is no such file."""
    data = read_bytes(path)
    return None if data is None else deserialize(data, MAX_NESTING, **shape)
