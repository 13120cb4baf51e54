"""All that is known of one case once it has run. It crosses from a worker to the controller as JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from ..checks.xfail import Outcome
from ..findings import Finding
from ..runs.stored import Raw, Stored
from ..values.canonical import Json, compact


@dataclass(frozen=True, slots=True)
class Proposal:
    """That the case's output become the approved one."""

    before: str | None
    """The hash of the approved output that it replaces."""
    input_before: str | None
    first: bool
    """Whether it changes no output that was ever approved, and so needs no reason."""
    moved_from: str | None = None
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Result:
    suite: str
    key: str
    outcome: Outcome
    findings: tuple[Finding, ...] = ()
    calls: int = 0
    unchecked: str = ""
    """What the calls could not show of determinism, and why."""
    reason: str = ""
    """Of a skip or an xfail."""
    metrics: Mapping[str, float] = field(default_factory=dict)
    places: Mapping[str, Json] = field(default_factory=dict)
    controls: Mapping[str, Json] = field(default_factory=dict)
    """For each frozen run: {"same": whether its output is this one, "metrics": {...}}."""
    printed: str = ""
    picture: str = ""
    entry: Stored | None = None
    """What a run would hold. It is left out where nothing can come of it."""
    proposal: Proposal | None = None

    def encode(self) -> str:
        """ASCII, since a lone surrogate would crash xdist's channel."""
        kept = {name: member for name in Result.__slots__ if (member := getattr(self, name))}
        kept["key"] = self.key
        # Most results are of cases that simply passed, and hold nothing but text and numbers.
        return compact(kept) if kept.keys() <= _SCALARS else _ENCODER.encode(kept)

    @classmethod
    def decode(cls, text: str) -> "Result":
        return cls.from_json(json.loads(text))

    @classmethod
    def from_json(cls, data: dict[str, Json]) -> "Result":
        if "findings" in data:
            data["findings"] = tuple(Finding(**_tupled(f, "details", "paths")) for f in data["findings"])
        if entry := data.get("entry"):
            raw = entry.pop("raw", None)
            data["entry"] = Stored(**entry, raw=raw and Raw(**_tupled(raw, "tags")))
        if proposal := data.get("proposal"):
            data["proposal"] = Proposal(**_tupled(proposal, "tags"))
        return cls(**data)


def _members(value: Any) -> dict[str, Any]:
    if is_dataclass(value):
        return {part.name: getattr(value, part.name) for part in fields(value)}
    raise TypeError(f"{type(value).__name__} is not JSON")


def _tupled(data: dict[str, Any], *names: str) -> dict[str, Any]:
    return data | {name: tuple(data[name]) for name in names}


_SCALARS = frozenset({"suite", "key", "outcome", "calls", "unchecked", "reason"})
_ENCODER = json.JSONEncoder(default=_members, separators=(",", ":"), allow_nan=False, check_circular=False)
