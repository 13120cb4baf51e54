"""What a session asks of the gate, apart from each suite's own settings."""

from collections.abc import Mapping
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
    """The very commit that `code:` stands for, in place of the merge base."""
    root: Path | None = None
    update: Literal["all", "new"] | None = None
    reason: str = ""
    keep_unused: bool = False
    allow_ci: bool = False
    freeze: str | None = None
    ignore_xfail: bool = False
    shard: tuple[int, int] | None = None
    session: str | None = None
    """What the xdist workers of one session have in common."""
    at_once: int | None = None
    """An xdist worker's share of the cores."""
    order_of: tuple[str, ...] = ()
    """The only cases that an order check is to call."""
    keep_outputs: bool = False
    """Whether the output of a case that has only notes is wanted for a report."""
    variables: Mapping[str, str] | None = None
    """The environment that pytest was started with. None outside pytest."""
    paths: tuple[Path, ...] | None = None
    """The files and folders that pytest was asked to collect."""
    pytest_arguments: tuple[str, ...] = ()
    """What `why` is to give each session of ordinary tests."""


@dataclass(frozen=True)
class TodaysSession:
    """How pytest was started, on which a skip may depend, and what it skipped."""

    arguments: tuple[str, ...]
    folder: Path
    excuses: Mapping[str, Mapping[str, tuple[str, str]]]
    """For each suite, how and why each was excused, by the key of a case or the node id of a test."""
