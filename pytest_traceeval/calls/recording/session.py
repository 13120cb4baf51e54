"""Runs one version's tests with the recorder, and reads what it wrote."""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from ...subjects.process.child import Child, exchange
from ...subjects.process.system import system
from ...subjects.variables import inherited
from ...values.text.one_line import count
from ..package import Package
from ..replay.workers import search_path
from .variables import Secrets

SETTINGS = "TRACEEVAL_RECORDING"
_STALLED_SECONDS = 180


class RecordedTest(NamedTuple):
    """One test, as it ran on one version."""

    code_hash: str
    """A hash of the test's code and parameters."""
    has_passed: bool
    calls: Sequence[int]
    """Indexes into the recording's programs."""


@dataclass
class Recording:
    """The calls that one version's tests made."""

    programs: list[str] = field(default_factory=list)
    with_settings: set[str] = field(default_factory=set)
    """The programs that repeat another one, after steps that may set a global option of the package."""
    tests: dict[str, RecordedTest] = field(default_factory=dict)
    not_kept: Counter[str] = field(default_factory=Counter)
    """How many calls could not be kept, by the reason."""
    kept: int = 0
    """How many calls were kept, repeats included."""
    trouble: str = ""
    """The end of what pytest printed, if it did not run its tests to the end."""

    def read(self, line: bytes) -> None:
        """Take in one line of the recorder's log."""
        sort, *fields = json.loads(line)
        if sort != "test":
            self.programs += fields
            self.with_settings.update(fields if sort == "set" else ())
            return
        name, code_hash, has_passed, calls, kept, not_kept = fields
        self.not_kept.update(not_kept)
        self.kept += kept
        if name:
            self.tests[name] = RecordedTest(code_hash, has_passed, tuple(calls))


@dataclass(frozen=True)
class Version:
    """A version of the project, and how its tests are run."""

    package: Package
    top: Path
    folder: Path
    """Where pytest is started."""
    arguments: Sequence[str] = ()
    env: Mapping[str, str] | None = None
    """The whole environment. None for that of this process."""


def record(version: Version, progress: Callable[[str], None]) -> Recording:
    """Run a version's tests, and return the calls that they made."""
    recording, package = Recording(), version.package
    with tempfile.TemporaryDirectory(prefix="traceeval-") as home, Path(home, "log").open("w+b") as log:
        env = dict(version.env or {**inherited(), "PYTHONPATH": os.pathsep.join(search_path())})
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(package.root), env["PYTHONPATH"]]))
        unset = sorted(inherited().keys() - env.keys())
        env[SETTINGS] = json.dumps([package.name, str(package.root), log.name, str(version.top), unset])
        flags = [
            "-p",
            f"{__package__}.plugin",
            "--continue-on-collection-errors",
            "--assert=plain",
            "--tb=no",
        ]
        flags += ["-q", f"--basetemp={home}/tmp", "-o", f"cache_dir={home}/cache"]
        env |= {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1"}
        child = Child([sys.executable, "-m", "pytest", *flags, *version.arguments], version.folder, env)
        try:
            child.send(b"", last=True)
            last_line_at, rest = time.monotonic(), b""
            while child.code is None and time.monotonic() - last_line_at < _STALLED_SECONDS:
                exchange([child], 0.2)
                child.keep_printed(bytes(child.stdout))
                child.stdout.clear()
                *lines, rest = (rest + log.read()).split(b"\n")
                for line in lines:
                    recording.read(line)
                    last_line_at = time.monotonic()
                progress(f"recording: {count(len(recording.tests), 'test')}")
            if child.code is None:
                recording.trouble = f"No test ended for {_STALLED_SECONDS} seconds."
            elif child.code not in (0, 1) or not recording.tests:
                printed = filterfalse(Secrets().are_in, child.take_printed().strip().splitlines()[-8:])
                recording.trouble = "\n".join([*printed, f"pytest {system.ending(child.code)}."])
        finally:
            child.kill()
    return recording
