"""The suite that ordinary tests' checks make up. Its cases are known only once the tests have run."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ..findings import Rejected
from ..runs.git.base import Base
from ..runs.names import file_name
from ..runs.run import ProjectRun
from ..runs.store import Store
from ..subjects.answer import Answer
from ..subjects.python.importing import ImportPath
from ..suites.case import Case
from ..suites.cases import Cases
from ..suites.check_keys import file_of, function_of, name_of, test_of
from ..suites.settings.tables import APPROVED
from ..suites.suite import Suite
from ..values.canonical import Json
from .options import Options
from .outputs import SessionVersions
from .results import Result
from .state import OpenSuite, open_store


@dataclass(frozen=True)
class Known:
    """What a session has learnt about the tests' checks."""

    alive: dict[str, list[str]] = field(default_factory=dict)
    """The tags of each check that ran, or that is stored and not proven gone."""
    gone: dict[str, str] = field(default_factory=dict)
    """Each stored key whose check is proven gone, with the hash that its test's file had then."""
    tests: dict[str, bool] = field(default_factory=dict)
    """Each collected test that may make checks, and whether it takes the fixture or only `snapshot`."""
    inputs: dict[str, Json] = field(default_factory=dict)
    """The parameters and arguments of each check that ran, where a scope may search them."""
    given: dict[str, str] = field(default_factory=dict)
    """The hash of each such check's parameters and arguments."""
    places: dict[str, Sequence[Any]] = field(default_factory=dict)
    """The `Place` of each of syrupy's snapshots that an assertion used."""
    syrupy_flags: dict[str, Json] = field(default_factory=dict)
    chosen: dict[str, bool] | None = None
    """Set if -k or node ids chose the tests: each function that ran, and False if a node id chose it."""


@dataclass(slots=True, unsafe_hash=True)
class RecordedAnswer(Answer):
    """A check's answer in another process, with its values for `Known.inputs` and `Known.places`."""

    input: Json = None
    place: Sequence[Any] | None = None


class FixtureCases(Cases):
    """The checks that a session knows of, each as a case."""

    knows_inputs = False

    def __init__(self, suite: Suite, known: Known, has_left: Callable[[str], bool] | None) -> None:
        """`has_left` is for use before the tests run: it says whether collection proves a test gone."""
        super().__init__(suite)
        self.known = known
        self._has_left = has_left
        self._sources: dict[str, str] = {}

    def __iter__(self) -> Iterator[Case]:
        return (self.case(key, tags) for key, tags in sorted(self.known.alive.items()))

    def is_gone(self, key: str) -> bool:
        """Whether a session proved the check gone, and its test's file has not changed since."""
        if self._has_left:
            return self._has_left(key)
        return self.known.gone.get(key) == self.source(file_of(key))

    def folders(self) -> set[Path]:
        """Return the folders of the test files."""
        return {case.file.parent for case in self}

    def to_remember(self) -> dict[str, Json]:
        """Return the fields of `Known`, with which another process can reopen the suite."""
        return vars(self.known)

    def old_keys(self, held: Collection[str]) -> dict[str, str]:
        """Return the old key of each check whose test has moved, by its new key.

        A test that is gone is paired with the nearest one that has its name and parameters, and no output.
        """
        keys, left = defaultdict(list), defaultdict(list)
        for key in held:
            keys[test_of(key)].append(key)
        functions = set(map(function_of, self.known.tests))
        for test, own in keys.items():
            if function_of(test) not in functions and any(map(self.is_gone, own)):
                left[name_of(test)].append(test)
        pairs = [(new, old) for new in self.known.tests if new not in keys for old in left[name_of(new)]]
        moves, paired = dict[str, str](), set[str]()
        for new, old in sorted(pairs, key=_distance):
            if paired.isdisjoint((new, old)):
                paired |= {new, old}
                moves |= {new + key.removeprefix(old): key for key in keys[old]}
        return {new: old for new, old in moves.items() if self._has_left or new in self.known.alive}

    def case(self, key: str, tags: Sequence[str] = ()) -> Case:
        return Case(
            key,
            self.known.inputs.get(key, []),
            self.suite.root / file_of(key),
            id=key,
            tags=tuple(tags),
            written_fields={"source": self.source(file_of(key))},
            stores_input=False,
            given=self.known.given.get(key, ""),
            is_cleaned=key not in self.known.places,
        )

    def source(self, file: str) -> str:
        """Return a hash of a test file, whatever its line ends."""
        if file not in self._sources:
            try:
                data = Path(self.suite.root, file).read_bytes().replace(b"\r\n", b"\n")
                self._sources[file] = hashlib.sha256(data).hexdigest()
            except OSError:
                self._sources[file] = "absent"
        return self._sources[file]


def _distance(tests: tuple[str, str]) -> tuple[int, str, str]:
    """Count the folders, files and classes that only one of two node ids has."""
    new, old = (set(re.split("/|::", test)) for test in tests)
    return len(new ^ old), *tests


class FixtureSuite(OpenSuite):
    """The suite of ordinary tests, opened. It has no cases until `knowing` adds them."""

    cases: FixtureCases
    versions: SessionVersions

    def __init__(
        self,
        suite: Suite,
        options: Options,
        known: Known | None = None,
        store: Store | None = None,
        has_left: Callable[[str], bool] | None = None,
    ) -> None:
        cases = FixtureCases(suite, known or Known(), has_left)
        if store is None:
            store = open_store(suite, cases, partial(_syrupy_run, suite, cases.known))
        super().__init__(suite, options, cases, store.knowing(cases.is_gone))

    def knowing(self, ran: Mapping[str, Sequence[str]], is_gone: Callable[[str], bool]) -> "FixtureSuite":
        """Return the suite with the checks that `ran`, each with its tags, and the stored ones not gone."""
        alive = {key: list(tags) for key, tags in ran.items()}
        gone = {}
        moves = [pair for keys in self._held for pair in self.cases.old_keys(keys).items()]
        left = {old for _, old in moves}
        for key in {*self.stored_keys(), *dict(moves)} - ran.keys():
            if key in left or is_gone(key):
                gone[key] = self.cases.source(file_of(key))
            else:
                alive[key] = []
        return FixtureSuite(
            self.suite, self.options, replace(self.cases.known, alive=alive, gone=gone), self.store
        )

    def with_all_cases(self) -> "FixtureSuite":
        """Run today's tests to learn their checks. A test that fails before any check counts as its first."""
        self.versions.today.run(None)
        seen, known = self.versions.today.recorded, Known()
        known.tests.update(dict.fromkeys(seen.tags, False))
        for key, calls in seen.checks.items():
            assert isinstance(calls.first, RecordedAnswer)
            known.inputs[key] = calls.first.input
            known.places.update({key: calls.first.place} if calls.first.place else {})
        keys = {*seen.checks, *(seen.tags.keys() & seen.errors.keys())}
        opened = FixtureSuite(self.suite, self.options, known)
        opened = opened.knowing({key: seen.tags[test_of(key)] for key in keys}, lambda _: False)
        opened.versions = self.versions
        return opened

    def counts_as_run(self, case: Case, result: Result) -> bool:
        """Always: a test may be skipped or xfailed by a mark. The git gate reports new skips."""
        return True

    def stored_keys(self) -> set[str]:
        """Return every key that a baseline or the ledger holds."""
        keys = set[str]().union(*self._held)
        with suppress(Rejected):
            keys.update(self.store.ledger.approved)
        return keys

    @cached_property
    def _held(self) -> list[set[str]]:
        runs = map(self.store.run, {APPROVED, self.baselines.against.name, *self.rules.frozen_runs})
        return [set(run.by_key()) for run in runs]


def _syrupy_run(suite: Suite, known: Known, store: Store, base: Base | None) -> ProjectRun | None:
    """Return syrupy's files as they are now, or at a git base. None unless today's settings ask for it."""
    if not suite.settings["syrupy"]:
        return None
    from ..runs.syrupy_files import SyrupyRun
    from ..suites.syrupy_keys import other_snapshots

    def has_checks(test: str) -> bool:
        return known.tests.get(test, (store.folder / APPROVED / file_name(test)).exists())

    def tests() -> Iterator[str]:
        yield from known.tests
        with suppress(Rejected):
            yield from map(test_of, store.ledger.last_hashes)

    def load(name: str) -> Any:
        # An assertion in this process has left its class here, which may be one that cannot be imported.
        if name not in suite.kind_state:
            folder, _, reference = name.rpartition("::")
            imports = ImportPath(suite.root.resolve() / folder, suite.project.pythonpath)
            suite.kind_state[name] = imports.load(reference)
        return suite.kind_state[name]

    endings = {".ambr", *(Path(file).suffix for file, *_ in known.places.values())}

    def was_asked(key: str, file: str) -> bool:
        if (chosen := known.chosen) is None:
            return True
        # syrupy looks only with the extensions in use, and takes a node id for the test's first snapshot.
        return Path(file).suffix in endings and (
            key in chosen or chosen.get(function_of(test_of(key)), False)
        )

    return SyrupyRun(
        suite.root,
        base,
        known.places,
        lambda run: other_snapshots(run, known.places, tests(), has_checks),
        load,
        known.syrupy_flags,
        was_asked,
    )
