"""The variables and import path that a checkout's own `conftest.py` files would give a suite's subject."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..findings import Rejected
from ..subjects.build import run_step
from ..suites.settings.ini import options_in
from ..suites.suite import Suite
from .checkout import Checkout

REQUEST = "TRACEEVAL_PROBE"
"""The variable that tells `plugin/run/probe.py` which suite to set up, and where to answer."""


@dataclass(frozen=True)
class Start:
    """How a process was started, before any `conftest.py` or plugin could change it."""

    variables: Mapping[str, str]
    paths: Sequence[Path] | None = None
    """What pytest was asked to collect. None outside pytest, where no `conftest.py` is loaded."""
    arguments: Sequence[str] = ()
    """The command-line arguments for each session of ordinary tests."""


@dataclass(frozen=True)
class Inherited:
    """What a subject inherits from pytest's process."""

    variables: dict[str, str]
    path: list[str] | None = None
    """`sys.path`. None for that of this process."""
    by_key: dict[str, dict[str, str | None]] = field(default_factory=dict)
    """For each case, the variables that hooks have changed by the time that it is called."""

    def variables_for(self, key: str) -> dict[str, str]:
        """Return one case's variables. A case that the checkout lacks gets those of the first case."""
        changed = self.by_key.get(key, next(iter(self.by_key.values()), {}))
        return {name: value for name, value in (self.variables | changed).items() if value is not None}


def inherited_in(checkout: Checkout, suite: Suite, start: Start, env: dict[str, str]) -> Inherited:
    """Run pytest's set-up in the checkout, and return what a subject would inherit. Raises Rejected."""
    root, answer = checkout.moved(suite.project.rootdir), checkout.home / "setting.json"
    changed = (name for name, _ in os.environ.items() ^ start.variables.items())
    is_plain = (
        not any(os.path.basename(name) == "conftest.py" for name in checkout.names)
        and all(name.startswith("PYTEST_") for name in changed)
        and options_in(root) == options_in(suite.project.rootdir)
    )
    if start.paths is None or is_plain:
        return Inherited(env)
    paths = [str(path) for path in map(checkout.moved, start.paths) if path.exists()]
    folder = checkout.moved(suite.folder)
    request = {"paths": paths or [str(folder)], "folder": str(folder), "answer": str(answer)}
    command = (
        sys.executable,
        "-P",
        "-m",
        "pytest",
        "-p",
        "pytest_traceeval.plugin.run.probe",
        f"--rootdir={root}",
    )
    answer.unlink(missing_ok=True)
    try:
        run_step("set-up", (*command, *request["paths"]), root, env | {REQUEST: json.dumps(request)})
    except Rejected:
        if not answer.exists():
            raise
    return Inherited(**json.loads(answer.read_bytes()))
