"""Reading the lines that helpers and servers answer with."""

import re

from ..values.canonical import canonical
from ..values.paths import path_of
from ..values.reading import Unreadable, parse
from ..values.wire import unpack
from .answer import Answer, too_large

_ANSWER_KEYS = frozenset({"output", "error", "unsupported"})
_LEVELS = frozenset({"level", "levelname", "severity"})
# Logging libraries write "error" beside these too, but never "output".
_OTHER_LEVELS = frozenset({"lvl", "levelno", "loglevel", "log_level", "log.level", "@level", "@l"})
# `working...{"output": 1}` is an answer after a print with no newline. `sent: {"output": 1}` is a log line.
_AFTER_A_PRINT = re.compile(rb'[^{]*[^{\s:=>"\'\[(](?=\{\s*"(?:output|error|unsupported)"\s*:)')
_LOOKS_LIKE_AN_OUTPUT = re.compile(rb'\{\s*"output"\s*:')


def from_helper(line: bytes | str, limit: int | None = None) -> Answer:
    """Return the answer in a line that an Invocation wrote. A line longer than `limit` is invalid."""
    if limit is not None and len(line) > limit:
        return too_large(limit)
    reply = unpack(line)
    if "output" in reply:
        return Answer("output", reply["output"], has_arrays="arrays" in reply)
    if "over" in reply:
        return too_large(reply["over"])
    if "invalid" in reply:
        return Answer("invalid", message=reply["invalid"], path=path_of(reply["location"]))
    status = next(iter(reply))
    return Answer(status, None, reply[status], reply.get("trace", ""), tuple(reply.get("classes", ())))


def from_server(line: bytes, max_nesting: int) -> Answer | None:
    """Return the answer in a server's line, or None for a line that it only printed."""
    line = line.removeprefix(b"\xef\xbb\xbf").strip()
    if not line.startswith(b"{"):
        if not (glued := _AFTER_A_PRINT.match(line)):
            return None
        line = line[glued.end() :]
    try:
        reply = parse(line.decode("utf-8"), max_nesting=max_nesting + 1)
    except (Unreadable, UnicodeDecodeError) as error:
        cause = error.cause if isinstance(error, Unreadable) else "it is not UTF-8"
        # The answer's own object is no part of the output.
        cause = cause.replace(f"of {max_nesting + 1} levels", f"of {max_nesting} levels")
        return Answer("invalid", message=cause, path="$") if _LOOKS_LIKE_AN_OUTPUT.match(line) else None
    if _is_a_log_line(reply):
        return None
    # Typed languages write every field of a struct, the unused ones as null, false or "".
    unused = ("null", "false", '""') if "output" in reply else ("null", "false")
    given = [key for key in ("error", "unsupported") if canonical(reply.get(key)) not in unused]
    if not given:
        return Answer("output", reply["output"]) if "output" in reply else None
    if len(given) > 1 or reply.get("output") is not None:
        keys = " and ".join(sorted(reply.keys() & _ANSWER_KEYS))
        return Answer("invalid", message=f"one answer has {keys} at once", path="$")
    message = reply[given[0]]
    message = message if isinstance(message, str) else canonical(message)
    return Answer("error" if given == ["error"] else "unsupported", message=message)


def _is_a_log_line(reply: dict[str, object]) -> bool:
    keys = {key for key, value in reply.items() if value not in (None, "")}
    if "output" in reply:
        return bool(keys & _LEVELS)
    return bool({key.lower() for key in keys} & (_LEVELS | _OTHER_LEVELS))
