"""A text output kept verbatim in a file beside its document, so that it reads well in a pull request."""

from ..values.canonical import Json
from ..values.reading import Unreadable
from .real_files import MissingFile, exact_bytes

_WHOLE, _STDOUT = "$", "$.stdout"


def name_beside(document: str) -> str:
    """Return the name of the text file that belongs to the JSON document of this name."""
    return document.removesuffix(".json") + ".txt"


def split(output: Json) -> tuple[dict[str, Json], bytes] | None:
    """Return the document's fields and the text's bytes, or None if the output has no such text."""
    fields: dict[str, Json]
    if isinstance(output, str):
        text, fields = output, {"output": None, "text": _WHOLE}
    elif isinstance(output, dict) and isinstance(output.get("stdout"), str):
        text, fields = output["stdout"], {"output": output | {"stdout": None}, "text": _STDOUT}
    else:
        return None
    data = exact_bytes(text)
    return None if data is None else (fields, data)


def join(document: dict[str, Json], data: bytes | None) -> Json:
    """Return the document's output with its text, which is `data`, put back."""
    if data is None:
        raise MissingFile("the .txt file that holds its text is missing")
    text = data.decode("utf-8", "surrogateescape")
    if document["text"] == _WHOLE:
        return text
    if document["text"] != _STDOUT or not isinstance(document["output"], dict):
        raise Unreadable('its "text" names no place in its output', 1)
    return document["output"] | {"stdout": text}
