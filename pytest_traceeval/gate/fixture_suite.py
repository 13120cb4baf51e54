"""The suite that ordinary tests' checks make up. Its cases are known only once the tests have run."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..findings import Rejected
from ..runs.store import Store
from ..runs.stored import Stored
from ..suites.case import Case
from ..suites.cases import Cases
from ..suites.check_keys import file_of, test_of
from ..suites.settings.tables import APPROVED
from ..suites.suite import Suite
from ..values.canonical import Json
from .options import Options
from .outputs import SessionVersions
from .state import OpenSuite


@dataclass(frozen=True)
class Known:
    """What a session learnt of the checks."""

    alive: dict[str, list[str]] = field(default_factory=dict)
    """The tags of each check that ran, or that is stored and not proven gone."""
    gone: dict[str, str] = field(default_factory=dict)
    """Each stored key whose check is proven gone, with the hash that its test's file had then."""


class FixtureCases(Cases):
    """The checks that a session knows of, each as a case."""

    knows_inputs = False

    def __init__(self, suite: Suite, known: Known) -> None:
        super().__init__(suite)
        self._known = known
        self._sources: dict[str, str] = {}

    def __iter__(self) -> Iterator[Case]:
        return (self.case(key, tags) for key, tags in sorted(self._known.alive.items()))

    def is_gone(self, key: str) -> bool:
        """Whether a session proved the check gone, and its test's file has not changed since."""
        return self._known.gone.get(key) == self.source(file_of(key))

    def to_remember(self) -> dict[str, Json]:
        """Return the arguments of `Known`."""
        return vars(self._known)

    def case(self, key: str, tags: Sequence[str] = ()) -> Case:
        """Make the case of one check."""
        # The key is the input too, so that no two checks pair as one that has moved.
        path = self.suite.root / file_of(key)
        return Case(key, key, path, 1, key, tuple(tags), written_fields={"source": self.source(file_of(key))})

    def source(self, file: str) -> str:
        """Return a hash of a test file, whatever its line ends."""
        if file not in self._sources:
            try:
                data = Path(self.suite.root, file).read_bytes().replace(b"\r\n", b"\n")
                self._sources[file] = hashlib.sha256(data).hexdigest()
            except OSError:
                self._sources[file] = "absent"
        return self._sources[file]


class FixtureSuite(OpenSuite):
    """The fixture's suite, opened. It knows of no check until `knowing` tells it."""

    cases: FixtureCases
    versions: SessionVersions

    def __init__(
        self, suite: Suite, options: Options, known: Known | None = None, store: Store | None = None
    ) -> None:
        cases = FixtureCases(suite, known or Known())
        super().__init__(suite, options, cases, store and store.knowing(cases.is_gone))

    def knowing(self, ran: Mapping[str, Sequence[str]], is_gone: Callable[[str], bool]) -> "FixtureSuite":
        """Return the suite with the checks that `ran`, each with its tags, and the stored ones not gone."""
        alive = {key: list(tags) for key, tags in ran.items()}
        gone = {}
        for key in self.stored_keys() - ran.keys():
            if is_gone(key):
                gone[key] = self.cases.source(file_of(key))
            else:
                alive[key] = []
        return FixtureSuite(self.suite, self.options, Known(alive, gone), self.store)

    def with_all_cases(self) -> "FixtureSuite":
        """Run today's tests to learn their checks. A test that fails before any stands for its first."""
        self.versions.today.run(None)
        seen = self.versions.today.recorded
        keys = {*seen.checks, *(seen.tags.keys() & seen.errors.keys())}
        known = self.knowing({key: seen.tags[test_of(key)] for key in keys}, lambda _: False)
        known.versions = self.versions
        return known

    def stored_keys(self) -> set[str]:
        """Return every key that a baseline or the ledger holds."""
        keys: set[str] = set()
        for run in {APPROVED, self.baselines.against.name, *self.rules.frozen_runs}:
            keys.update(one.key for one in self.store.run(run).others(()) if isinstance(one, Stored))
        with suppress(Rejected):
            keys.update(self.store.ledger.approved)
        return keys
