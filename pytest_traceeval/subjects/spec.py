"""How a suite's settings describe a subject."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..values.limits import Limits
from .importing import ImportPath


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
    setup: str | None = None
    reset: str | None = None
    encode: str | None = None
    start_timeout: float | None = None
    processes: int | None = None
    build: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    def shares(self, repeat: int) -> list[int]:
        """How many of the calls each long-lived process makes."""
        processes = min(self.processes or repeat, (repeat + 1) // 2)
        each, odd = divmod(repeat, processes)
        return [each + 1] * odd + [each] * (processes - odd)


@dataclass(frozen=True, eq=False)
class Launch:
    """A subject, with what it takes from its suite."""

    spec: SubjectSpec
    imports: ImportPath
    timeout: float
    limits: Limits = field(default_factory=Limits)
    at_once: int | None = None
    """How many of its processes may work at a time, where it has only a share of the machine."""

    @property
    def folder(self) -> Path:
        return self.imports.folder

    def env(self, seed: int) -> dict[str, str]:
        return {**self.spec.env, "PYTHONHASHSEED": str(seed)}

    def python_settings(self) -> dict[str, Any]:
        named = {key: getattr(self.spec, key) for key in ("python", "call", "setup", "reset", "encode")}
        return named | {"max_nesting": self.limits.nesting}
