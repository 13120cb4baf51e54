"""Pieces of the commands that a report tells its reader to run."""

from typing import TYPE_CHECKING

from ..runs.stored import Stored
from ..values.canonical import digest
from ..values.text.one_line import command_line, printable

if TYPE_CHECKING:
    from .groups import Group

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


def scope_flags(group: "Group") -> str:
    """Returns the flags, quoted for a shell, under which the group's edits are all that may change."""
    return command_line(word for value in group.scope for word in ("--traceeval-scope", value))
