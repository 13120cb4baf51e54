"""The gate's results as plain data. A case's result crosses from a worker to the controller as JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeAlias

from ..findings import Finding
from ..runs.stored import Raw, Stored
from ..values.canonical import Json
from ..values.wire import pack, unpack

Outcome: TypeAlias = Literal["passed", "failed", "skipped", "xfailed"]


@dataclass(frozen=True, slots=True)
class Proposal:
    """What approving a case's output would do to the approved run."""

    before: str | None
    """The hash of the approved output that it replaces."""
    input_before: str | None
    first: bool
    """Whether it changes no output that was ever approved, and so needs no reason."""
    moved_from: str | None = None
    tags: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
    """The known faults that the ledger is to record with it."""


@dataclass(slots=True, unsafe_hash=True)  # Never changed, but `frozen` would slow every case.
class Result:
    """All that is known of one case once it has run."""

    suite: str
    key: str
    outcome: Outcome
    findings: tuple[Finding, ...] = ()
    calls: int = 0
    unchecked: str = ""
    """What the calls could not show of determinism, and why."""
    reason: str = ""
    """Why the case was skipped or expected to fail."""
    metrics: Mapping[str, float] = field(default_factory=dict)
    places: Mapping[str, Json] = field(default_factory=dict)
    controls: Mapping[str, Json] = field(default_factory=dict)
    """For each frozen run: {"same": whether its output is this one, "metrics": {...}}."""
    input: str = ""
    """A short form of the input of a case that failed."""
    by_hand: str = ""
    """A shell line that runs a command with the case, if it failed."""
    printed: str = ""
    picture: str = ""
    stored: Stored | None = None
    """What a run would hold. It is left out where nothing can come of it."""
    other: Stored | None = None
    """What a live baseline gave, where a page will show it."""
    proposal: Proposal | None = None
    weakened: Json = None
    """The ledger's record of a `checks-weakened` that this session's update approves."""
    reached: Sequence[Sequence[Any]] = ()
    """Changed lines that this case first showed something of: a file, a number, and whether it was run."""
    explore: str = ""
    """With `reached`, the command that looks for an input which runs the others."""

    def encode(self) -> str:
        """Return it as one line of ASCII, since a lone surrogate would crash xdist's channel."""
        if not any(_details(self)):
            # Most results are of cases that simply passed, and this is five times as quick.
            names = f'"suite":{json.dumps(self.suite)},"key":{json.dumps(self.key)}'
            return f'{{{names},"outcome":"{self.outcome}","calls":{self.calls}}}'
        kept = {name: _plain(member) for name in Result.__slots__ if (member := getattr(self, name))}
        return pack(kept | {"key": self.key})

    @classmethod
    def decode(cls, text: str) -> "Result":
        """Read what `encode` wrote."""
        data = unpack(text)
        if "findings" in data:
            data["findings"] = tuple(
                Finding(**_tupled(f, "details", "paths", "known_as")) for f in data["findings"]
            )
        if stored := data.get("stored"):
            raw = stored.pop("raw", None)
            data["stored"] = Stored(**_tupled(stored, "parsed"), raw=raw and Raw(**_tupled(raw, "tags")))
        if other := data.get("other"):
            data["other"] = Stored(**_tupled(other, "parsed"))
        if proposal := data.get("proposal"):
            data["proposal"] = Proposal(**_tupled(proposal, "tags", "faults"))
        return cls(**data)


@dataclass(frozen=True)
class SuiteResults:
    """The results that a session gave for one suite's cases."""

    results: Sequence[Result]
    incomplete: str = ""
    """Why the results cannot be trusted to be exactly one for each selected case."""
    faults: Sequence[Finding] = ()
    """What the subject did wrong that is no one case's finding."""
    uncollected: frozenset[str] = frozenset()
    """The keys whose tests pytest did not collect, as in a module that was skipped whole."""
    beyond_reach: frozenset[str] = frozenset()
    """The keys with no result whose tests pytest does not collect even from its rootdir."""


class Write(NamedTuple):
    """What came of an update or a freeze."""

    action: str
    refused: bool
    message: str


@dataclass
class SuiteOutcome:
    """How a session ended for one suite: the suite's own findings, and what was written."""

    name: str
    findings: list[Finding] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    scopes: list[str] = field(default_factory=list)
    """The scopes that the branch's ledger entries declare, where they stand in for a committed one."""
    writes: list[Write] = field(default_factory=list)
    unused: list[Stored] = field(default_factory=list)
    """The approved outputs whose cases are gone, and which are still there."""
    unchecked: int = 0
    """How many approved outputs no call was compared with."""
    weakened: list[Json] = field(default_factory=list)
    """The ledger records that would approve the suite's own `checks-weakened` findings."""

    @property
    def fails(self) -> bool:
        """Whether the suite fails the session, whatever its cases did."""
        return any(finding.fails for finding in self.findings) or any(write.refused for write in self.writes)


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if is_dataclass(value):
        return {part.name: _plain(getattr(value, part.name)) for part in fields(value)}
    return value


def _tupled(data: dict[str, Any], *names: str) -> dict[str, Any]:
    return data | {name: tuple(data[name]) for name in names if name in data}


_details = attrgetter(*set(Result.__slots__) - {"suite", "key", "outcome", "calls"})
