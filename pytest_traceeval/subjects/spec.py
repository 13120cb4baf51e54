"""How a suite's settings describe a subject."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..values.limits import Limits
from .process.child import UNSET
from .python.importing import ImportPath
from .surroundings import Surroundings, free_to_vary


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
    in_a_row: bool = False
    build: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    interpreter: str | None = None
    vary: tuple[str, ...] = ()
    # These two only set up another version, so specs that differ in them are the same subject.
    lend: tuple[str, ...] = field(default=(), compare=False)
    install: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def varied(self) -> frozenset[str]:
        """The variations that its processes get: those of `vary` that `env` does not pin."""
        return free_to_vary(self.vary, self.env)

    def runs_in_process(self, *, asked: bool, debugging: bool) -> bool:
        """Whether it is called in pytest's own process. `asked` says whether the user has asked for that."""
        if not (asked and self.python) or self.interpreter:
            return False
        # In pytest's process, an imported library would go on using the modules that PYTHONPATH replaces.
        return debugging or "PYTHONPATH" not in self.env

    def shares(self, repeat: int) -> list[int]:
        """Split `repeat` calls among the long-lived processes, and return how many each makes."""
        processes = min(self.processes or repeat, (repeat + 1) // 2)
        each, odd = divmod(repeat, processes)
        shares = [each + 1] * odd + [each] * (processes - odd)
        return [repeat, *shares[1:]] if self.in_a_row else shares


@dataclass
class BuildState:
    """Whether a subject's `build` has run, and how it went."""

    failure: list[str] | None = None
    """None before the build, and empty after a good one. Otherwise how it ended, then what it printed."""


@dataclass(frozen=True, eq=False)
class Launch:
    """All that is needed to start a subject: its own settings, and its suite's imports and limits."""

    spec: SubjectSpec
    imports: ImportPath
    timeout: float
    limits: Limits = field(default_factory=Limits)
    at_once: int | None = None
    """How many of its processes may work at a time. Set under xdist, where workers share the cores."""
    only: Surroundings | None = None
    """The surroundings for every process, in an experiment. Otherwise each process has different ones."""
    gets_paths: bool = False
    """Whether it is given the paths of the user's own case files."""
    named_files: tuple[Path, ...] = ()
    """The project's files that its command names. Like case files, they are put back if it changes them."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """Variables that replace inherited ones. The subject's `env` and `vary` override them."""
    startup: str = ""
    """A folder that stays first on PYTHONPATH, whoever sets that."""
    first_variables: Mapping[str, str] = field(default_factory=dict)
    """Variables that only process 1 gets."""
    path: Sequence[str] | None = None
    """A Python subject's `sys.path`, in place of this process's."""
    is_measured: bool = True
    """Whether it counts for coverage, as only today's code does."""
    build: BuildState = field(default_factory=BuildState, init=False)
    """Shared by all subjects that are opened from this launch, so that they build once."""

    @property
    def folder(self) -> Path:
        """The suite's folder, where its processes start."""
        return self.imports.folder

    @cached_property
    def own_imports(self) -> ImportPath:
        """Where a Python subject's imports look: in its PYTHONPATH, and then where the suite's do."""
        if not (given := self.spec.env.get("PYTHONPATH")):
            return self.imports
        first = [os.path.normpath(self.folder / one) for one in given.split(os.pathsep)]
        return ImportPath(self.folder, self.imports.pythonpath, first)

    def surroundings(self, number: int) -> Surroundings:
        """Return the surroundings of process `number`. Process 1 gives the output, so it is not varied."""
        return self.only or Surroundings(number, self.spec.varied if number > 1 else frozenset(), number % 2)

    def env(self, number: int) -> dict[str, str]:
        """Return the variables that are set for process `number`, counted from 1."""
        return self.with_variables(
            {**self.surroundings(number).env(self.spec.env), **(self.first_variables if number == 1 else {})}
        )

    def with_variables(self, own: Mapping[str, str]) -> dict[str, str]:
        """Return the subject's own variables on top of `variables`."""
        env = {**self.variables, **own}
        if self.startup:
            given = env.get("PYTHONPATH", os.environ.get("PYTHONPATH", "")).split(os.pathsep)
            others = (one for one in given if one not in ("", UNSET, self.startup))
            env["PYTHONPATH"] = os.pathsep.join([self.startup, *others])
        return env

    def umask(self, number: int) -> int:
        """Return the umask of process `number`, or -1 to leave it."""
        return self.surroundings(number).umask

    def python_settings(self) -> dict[str, Any]:
        """Return the settings that `Invocation` takes."""
        named = {key: getattr(self.spec, key) for key in ("python", "call", "setup", "reset", "encode")}
        return named | {"max_nesting": self.limits.nesting, "output_bytes": self.limits.output_bytes}
