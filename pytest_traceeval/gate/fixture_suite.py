"""The suite that ordinary tests' checks make up. Its cases are known only once the tests have run."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..findings import Finding, Rejected
from ..runs.stored import Stored
from ..suites.case import Case
from ..suites.catalog import Catalog
from ..suites.listing import Listing
from ..suites.settings import read_tests_suite
from ..suites.suite import APPROVED, Project, Suite
from .comparison import compare
from .gate import Gate
from .options import Options
from .result import Result

NAME = r"[\w.-]+"
_SUFFIX = re.compile(rf"#{NAME}$")


def test_of(key: str) -> str:
    """The node id in a key, which is the node id, then `#name` for any but a test's first check."""
    return _SUFFIX.sub("", key)


def file_of(key: str) -> str:
    return key.partition("::")[0]


@dataclass
class Known:
    """What a session learnt of the checks."""

    alive: dict[str, list[str]] = field(default_factory=dict)
    """The tags of each check that ran, or may well exist."""
    gone: dict[str, str] = field(default_factory=dict)
    """Each stored key whose check is proven gone, with the hash that its test's file had then."""


class Checks(Catalog):
    def __init__(self, suite: Suite, known: Known) -> None:
        super().__init__(suite)
        self.known = known
        self._sources: dict[str, str] = {}

    def case(self, key: str, tags: Sequence[str] = (), line: int = 1) -> Case:
        # The key is the input too, so that no two checks pair as one that has moved.
        path = self.suite.root / file_of(key)
        return Case(key, key, path, line, key, tuple(tags), terms={"source": self.source(file_of(key))})

    def source(self, file: str) -> str:
        if file not in self._sources:
            try:
                data = Path(self.suite.root, file).read_bytes().replace(b"\r\n", b"\n")
                self._sources[file] = hashlib.sha256(data).hexdigest()
            except OSError:
                self._sources[file] = "absent"
        return self._sources[file]

    @cached_property
    def listing(self) -> Listing:
        return Listing({}, (), {})

    @cached_property
    def fileless(self) -> list[Case]:
        return [self.case(key, tags) for key, tags in sorted(self.known.alive.items())]

    def is_gone(self, key: str) -> bool:
        return self.known.gone.get(key) == self.source(file_of(key))


def open_fixture_gate(project: Project, options: Options, known: Known) -> Gate:
    suite = read_tests_suite(project)
    return Gate(suite, options, Checks(suite, known))


def learn(gate: Gate, ran: Mapping[str, Sequence[str]], is_gone: Callable[[str], bool]) -> None:
    """Tell a gate that has judged nothing which checks ran. Any other lives unless it is proven gone."""
    checks = gate.catalog
    assert isinstance(checks, Checks)
    checks.known.alive.update({key: list(tags) for key, tags in ran.items()})
    for key in stored_keys(gate) - ran.keys():
        if is_gone(key):
            checks.known.gone[key] = checks.source(file_of(key))
        else:
            checks.known.alive[key] = []


def unreached(gate: Gate, case: Case, ended: str) -> Result:
    """The result of a check whose test "skipped", "xfailed", "failed" or "crashed" before it."""
    if ended == "skipped":
        return gate.skipped(case, "its test was skipped")
    name = "subject-crash" if ended == "crashed" else "case-aborted"
    findings = compare(gate.history, case, Stored(case.key, case.input_hash, None, name)).findings
    if ended == "xfailed" and not any(finding.fails for finding in findings):
        return Result(gate.suite.name, case.key, "xfailed", tuple(findings), reason="its test xfailed")
    message = (
        "The pytest worker that ran its test died."
        if ended == "crashed"
        else f"Its test {ended} before it came to this check."
    )
    return Result(gate.suite.name, case.key, "failed", (Finding(name, message), *findings))


def stored_keys(gate: Gate) -> set[str]:
    def keys() -> Iterator[str]:
        for run in {APPROVED, gate.history.against, *gate.history.frozen_runs}:
            yield from (one.key for one in gate.store.run(run).others(()) if isinstance(one, Stored))
        with suppress(Rejected):
            yield from gate.store.ledger.approved

    return set(keys())
