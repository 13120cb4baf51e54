"""The text and the name of a case file, and writing one without replacing any file."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from ..errors import TraceevalError
from ..suites.reading.listing import FOUND
from ..values.canonical import Json, digest, dumps

_WIDTH = 100


def found_file(label: str, content: str) -> str:
    """Return the path of a find's file from its suite's folder. The same content gets the same name."""
    return f"{FOUND}/{label}-{digest(content).removeprefix('sha256:')[:10]}.json"


def write_new(path: Path, text: str, shown: str) -> bool:
    """Write a file and return True, or return False if one is there. Raises TraceevalError."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(path):
            return False
        with path.open("xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise TraceevalError(f"{shown} cannot be written: {error.strerror}") from None
    return True


def json_text(value: Json) -> str:
    """Return `json_lines` as the text of a file."""
    return "".join(f"{line}\n" for line in json_lines(value))


def json_lines(value: Json) -> Iterator[str]:
    """Yield a value as lines of JSON. A part that fits on one line is not split."""
    waiting: list[str | tuple[str, str, Json, str]] = [("", "", value, "")]
    while waiting:
        if isinstance(item := waiting.pop(), str):
            yield item
            continue
        indent, label, part, comma = item
        text = json_line(part)
        if len(indent + label + text) <= _WIDTH or not part or not isinstance(part, dict | list):
            yield indent + label + text + comma
            continue
        yield indent + label + text[0]
        waiting.append(indent + text[-1] + comma)
        keys = [f"{json_line(key)}: " for key in part] if isinstance(part, dict) else None
        for index, member in reversed(list(enumerate(part.values() if isinstance(part, dict) else part))):
            waiting.append(
                (f"{indent}  ", keys[index] if keys else "", member, "," * (index < len(part) - 1))
            )


def json_line(value: Json) -> str:
    """Return a value as one line of JSON. Unprintable characters are escaped, so that it can be pasted."""
    text = dumps(value, ensure_ascii=False)
    return (
        text if text.isprintable() else "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
    )
