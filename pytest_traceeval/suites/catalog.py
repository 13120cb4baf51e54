"""All the cases of a suite, read a file at a time as they are asked for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..findings import Rejected
from ..runs.names import SUITE_FILE
from .case import Case
from .case_file import invalid_case, read_case_file
from .guard import guarded
from .listing import Listing, list_files
from .suite import Suite


class Catalog:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self._raw: dict[Path, list[Case]] = {}
        self._checked: dict[Path, list[Case]] = {}
        self._indexed: set[Path] = set()
        self._index: dict[str, Case] = {}

    @cached_property
    def listing(self) -> Listing:
        return Listing({}, (), {}) if self.suite.kind.read_cases else list_files(self.suite)

    def in_file(self, path: Path) -> list[Case]:
        if path not in self._checked:
            cases = self._read(path)
            rivals = {case.key: case for other in self._rivals(path) for case in self._read(other)}
            self._checked[path] = [self._clash(c, rivals[c.key]) if c.key in rivals else c for c in cases]
        return self._checked[path]

    @cached_property
    def fileless(self) -> list[Case]:
        """The cases that no case file holds: the kind's own, and one for each folder that cannot be read."""
        suite = self.suite
        if not suite.kind.read_cases:
            return [
                Case(
                    folder.relative_to(suite.root).as_posix(),
                    None,
                    suite.path,
                    problem=invalid_case(f"{suite.project.show(folder)}: cannot be listed: {cause}"),
                )
                for folder, cause in self.listing.unreadable.items()
            ]
        cases: dict[str, Case] = {}
        try:
            with guarded("read_cases"):
                for case in suite.kind.read_cases(suite):
                    cases[case.key] = self._clash(cases[case.key], case) if case.key in cases else case
        except Rejected as rejected:
            return [*cases.values(), Case(SUITE_FILE, None, suite.path, problem=rejected.finding)]
        return list(cases.values())

    def __iter__(self) -> Iterator[Case]:
        for path in self.listing.keys:
            yield from self.in_file(path)
        yield from self.fileless

    @cached_property
    def by_key(self) -> dict[str, Case]:
        return {case.key: case for case in self}

    def find(self, key: str) -> Case:
        """A case that is known to be there, without reading the files that cannot hold it."""
        paths = [path for start in _starts(key) for path in self._files_by_key[0].get(start, ())]
        for path in paths:
            if path not in self._indexed:
                self._indexed.add(path)
                self._index.update((case.key, case) for case in self.in_file(path))
        return self._index.get(key) or self.by_key[key]

    def is_gone(self, key: str) -> bool:
        """Whether no case has this key, and every file that might hold one was read in full."""
        return (
            key not in self.by_key and self._doubtful is not None and self._doubtful.isdisjoint(_starts(key))
        )

    @cached_property
    def _doubtful(self) -> set[str] | None:
        """The keys of the files that were not read in full. None where no file can be vouched for."""
        if not self.by_key or self.listing.unmatched or any(case.problem for case in self.fileless):
            return None
        return {key for path, key in self.listing.keys.items() if any(c.problem for c in self.in_file(path))}

    def _read(self, path: Path) -> list[Case]:
        if path not in self._raw:
            key = self.listing.keys[path]
            try:
                with guarded("reading of a case"):
                    self._raw[path] = read_case_file(self.suite, path, key)
            except Rejected as rejected:
                self._raw[path] = [Case(key, None, path, id=path.stem, problem=rejected.finding)]
        return self._raw[path]

    def _rivals(self, path: Path) -> list[Path]:
        """The other files that could yield one of this file's keys, such as `a.json` for `a/b.json`."""
        exact, below = self._files_by_key
        key = self.listing.keys[path]
        above = [other for start in _starts(key) for other in exact.get(start, ())]
        return [other for other in (*above, *below.get(key, ())) if other != path]

    @cached_property
    def _files_by_key(self) -> tuple[dict[str, list[Path]], dict[str, list[Path]]]:
        exact, below = defaultdict(list), defaultdict(list)
        for path, key in self.listing.keys.items():
            exact[key].append(path)
            for start in _starts(key)[:-1]:
                below[start].append(path)
        return exact, below

    def _clash(self, case: Case, rival: Case) -> Case:
        here, there = (f"{self.suite.project.show(one.file)}:{one.line}" for one in (case, rival))
        problem = invalid_case(f"{here}: the key {case.key!r} is also that of {there}")
        return replace(case, problem=replace(problem, remedy="Rename one of the two."))


def _starts(key: str) -> list[str]:
    """ "a", "a/b" and "a/b/c" for "a/b/c"."""
    parts = key.split("/")
    return ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
