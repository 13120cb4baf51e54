"""Pieces of the commands that a report tells its reader to run."""

from collections.abc import Iterable

from ..runs.stored import Stored
from ..values.canonical import digest
from ..values.text.one_line import command_line, printable

_PIN = 12


def approval_argument(suite: str, stored: Stored) -> str:
    """Returns the argument of `traceeval review` that approves just this output, or its removal."""
    return f"--case={case_name(suite, stored.key)}@{pin(stored)}"


def case_name(suite: str, key: str) -> str:
    """Returns the name that messages give a case, which `-k` and `traceeval review --case` take."""
    return printable(f"{suite}/{key}")


def pin(stored: Stored) -> str:
    """Returns a short hash of an output and its input, so that no other is approved in its place."""
    return digest([stored.input_hash, stored.output_hash]).removeprefix("sha256:")[:_PIN]


def scope_flags(scope: Iterable[str]) -> str:
    """Returns a --traceeval-scope flag for each value, quoted for a shell."""
    return command_line(word for value in scope for word in ("--traceeval-scope", value))
