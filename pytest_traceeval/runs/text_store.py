"""A text output kept verbatim in a file beside its entry, so that it reads well in a pull request."""

from ..values.canonical import Json
from ..values.reading import Unreadable

GITATTRIBUTES = b"# Stored text is exact in its line ends, whatever core.autocrlf says.\n*.txt -text\n"
_WHOLE, _STDOUT = "$", "$.stdout"


def name_beside(entry_name: str) -> str:
    return entry_name.removesuffix(".json") + ".txt"


def split(output: Json) -> tuple[dict[str, Json], bytes] | None:
    """The entry's fields and the text's bytes. None for an output that has no text to keep so."""
    fields: dict[str, Json]
    if isinstance(output, str):
        text, fields = output, {"output": None, "text": _WHOLE}
    elif isinstance(output, dict) and isinstance(output.get("stdout"), str):
        text, fields = output["stdout"], {"output": output | {"stdout": None}, "text": _STDOUT}
    else:
        return None
    try:
        data = text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return None
    return (fields, data) if data.decode("utf-8", "surrogateescape") == text else None


def join(document: dict[str, Json], data: bytes | None) -> Json:
    if data is None:
        raise Unreadable("the .txt file that holds its text is missing")
    text = data.decode("utf-8", "surrogateescape")
    if document["text"] == _WHOLE:
        return text
    if document["text"] != _STDOUT or not isinstance(document["output"], dict):
        raise Unreadable('its "text" names no place in its output', 1)
    return document["output"] | {"stdout": text}
