"""How a suite's settings describe a subject."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..values.reading import MAX_BYTES, MAX_NESTING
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
    start_timeout: float = 120


@dataclass(frozen=True)
class Launch:
    """A subject, with what it takes from its suite."""

    spec: SubjectSpec
    imports: ImportPath
    timeout: float
    max_bytes: int = MAX_BYTES
    max_nesting: int = MAX_NESTING

    @property
    def folder(self) -> Path:
        return self.imports.folder

    def env(self, seed: int) -> dict[str, str]:
        return {"PYTHONHASHSEED": str(seed)}

    def python_settings(self) -> dict[str, Any]:
        return {"python": self.spec.python, "call": self.spec.call, "max_nesting": self.max_nesting}
