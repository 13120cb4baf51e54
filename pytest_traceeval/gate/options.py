"""What a session asks of the gate, apart from each suite's own settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..runs.git.tree import Tree


@dataclass(frozen=True)
class Options:
    """The flags of one session, in a form that needs no pytest."""

    subject: str | None = None
    repeat: int | None = None
    in_process: bool = False
    debugging: bool = False
    """No call is timed, since it may stop at a breakpoint."""
    scope: tuple[str, ...] = ()
    against: str | None = None
    since: Tree | None = None
    """The exact commit that `code:` stands for, in place of the merge base."""
    root: Path | None = None
    update: Literal["all", "new"] | None = None
    reason: str = ""
    keep_unused: bool = False
    allow_ci: bool = False
    freeze: str | None = None
    ignore_xfail: bool = False
    shard: tuple[int, int] | None = None
    session: str | None = None
    """An id that the xdist workers of one session share."""
    at_once: int | None = None
    """An xdist worker's share of the cores."""
    order_of: tuple[str, ...] = ()
    """The only cases that an order check is to call."""
    keep_outputs: bool = False
    """Whether a report needs the output of a case that has only notes."""
    variables: Mapping[str, str] | None = None
    """The environment that pytest was started with. None outside pytest."""
    paths: tuple[Path, ...] | None = None
    """The files and folders that pytest was asked to collect."""
    pytest_arguments: tuple[str, ...] = ()
    """Further arguments for each session of ordinary tests that `why` starts."""


@dataclass(frozen=True)
class TodaysSession:
    """How pytest was started and what it skipped, so that the git base can be run in the same way."""

    arguments: tuple[str, ...]
    folder: Path
    excuses: Mapping[str, Mapping[str, tuple[str, str]]]
    """For each suite, how and why each item was skipped or xfailed, by case key or test node id."""
    answers: Sequence[tuple[str, str, bytes]]
    """Each command that the project's code ran, after its test and before its pickled answer."""
    basetemp: str | None
    """pytest's `--basetemp`, whose paths may differ between sessions."""
