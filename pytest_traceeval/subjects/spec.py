"""How a suite's settings describe a subject."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SubjectSpec:
    """Exactly one of `python`, `command`, `server` and `outputs` is set."""

    name: str
    python: str | None = None
    command: tuple[str, ...] = ()
    server: tuple[str, ...] = ()
    outputs: str | None = None
    call: str = "value"
    io: str = "json"
    start_timeout: float = 120
