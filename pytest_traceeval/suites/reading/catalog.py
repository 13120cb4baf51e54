"""All the cases of a suite, read a file at a time as they are asked for."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ...findings import Finding, Rejected
from ...runs.names import SUITE_FILE
from ..case import Case
from ..cases import Cases
from ..guard import guarded
from ..suite import Suite
from .case_file import invalid_case, read_case_file
from .file_trees import DISK, Disk
from .listing import Listing, list_files


class Catalog(Cases):
    """The cases of a suite that has case files, or whose kind supplies the cases."""

    def __init__(self, suite: Suite, source: Disk = DISK) -> None:
        super().__init__(suite)
        self.source = source
        self._raw: dict[Path, list[Case]] = {}
        self._checked: dict[Path, list[Case]] = {}
        self._indexed: set[Path] = set()
        self._index: dict[str, Case] = {}

    @cached_property
    def listing(self) -> Listing:
        """The suite's case files."""
        return Listing({}, (), {}) if self.suite.kind.read_cases else list_files(self.suite, self.source)

    def in_file(self, path: Path) -> list[Case]:
        """Return the cases of one file. A case whose key is also in another file has `problem` set."""
        if path not in self._checked:
            cases = self._read(path)
            rivals = {case.key: case for other in self._rivals(path) for case in self._read(other)}
            cases = [self._clash(c, rivals[c.key]) if c.key in rivals else c for c in cases]
            if problem := self._golden_clash(path):
                cases = [replace(case, problem=problem) for case in cases]
            self._checked[path] = cases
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

    def in_files(self, is_wanted: Callable[[Path], bool]) -> Iterator[Case]:
        """Yield the cases of the files that `is_wanted` accepts, and read no other file."""
        return (case for path in filter(is_wanted, self.listing.keys) for case in self.in_file(path))

    def find(self, key: str) -> Case:
        """Return the case with this key, which must exist. Only the files that may hold it are read."""
        paths = [path for start in _prefixes(key) for path in self._files_by_key[0].get(start, ())]
        for path in paths:
            if path not in self._indexed:
                self._indexed.add(path)
                self._index.update((case.key, case) for case in self.in_file(path))
        return self._index.get(key) or self.by_key[key]

    def is_gone(self, key: str) -> bool:
        """Whether no case has this key, and every file that might hold one was read in full."""
        return (
            key not in self.by_key
            and self._partly_read is not None
            and self._partly_read.isdisjoint(_prefixes(key))
        )

    def faults(self) -> Iterator[Finding]:
        """Yield a finding if there is no case, a glob matches no file, or a name in `[fields]` is unused."""
        suite = self.suite
        root = suite.project.show(suite.root)
        remedy = f"Add cases, or correct `root` and `files` in {suite.shown}. No output is removed meanwhile."
        if unmatched := self.listing.unmatched:
            yield Finding(
                "empty-suite", f"No file under {root} matches {', '.join(unmatched)}", remedy=remedy
            )
        elif not self.by_key:
            yield Finding("empty-suite", f"There is no case under {root}", remedy=remedy)
        mapped = [str(name) for ours, name in (suite.fields or {}).items() if ours in ("expected", "any_of")]
        if mapped and self.by_key and not any(case.expectation or case.problem for case in self):
            message = (
                f"{suite.shown}: [fields] takes expectations from {' and '.join(mapped)}, which no case has."
            )
            yield Finding("invalid-case", message, remedy="Correct the name.")

    @cached_property
    def _partly_read(self) -> set[str] | None:
        """The keys of the files that were not read in full. None if any case at all may be missing."""
        if not self.by_key or self.listing.unmatched or any(case.problem for case in self.fileless):
            return None
        return {key for path, key in self.listing.keys.items() if any(c.problem for c in self.in_file(path))}

    def _read(self, path: Path) -> list[Case]:
        if path not in self._raw:
            key = self.listing.keys[path]
            try:
                with guarded("reading of a case"):
                    self._raw[path] = read_case_file(
                        self.suite, path, key, self.source, self.listing.goldens.get(path)
                    )
            except Rejected as rejected:
                self._raw[path] = [Case(key, None, path, id=path.stem, problem=rejected.finding)]
        return self._raw[path]

    def _rivals(self, path: Path) -> list[Path]:
        """Return the other files that could hold one of this file's keys, such as `a.json` for `a/b.json`."""
        exact, below = self._files_by_key
        key = self.listing.keys[path]
        above = [other for start in _prefixes(key) for other in exact.get(start, ())]
        return [other for other in (*above, *below.get(key, ())) if other != path]

    @cached_property
    def _files_by_key(self) -> tuple[dict[str, list[Path]], dict[str, list[Path]]]:
        exact, below = defaultdict(list), defaultdict(list)
        for path, key in self.listing.keys.items():
            exact[key].append(path)
            for start in _prefixes(key)[:-1]:
                below[start].append(path)
        return exact, below

    @cached_property
    def by_golden(self) -> dict[Path, list[Path]]:
        """The case files that each golden file belongs to. More than one is a fault."""
        owners = defaultdict(list)
        for path, golden in self.listing.goldens.items():
            owners[golden].append(path)
        return dict(owners)

    def is_golden(self, path: Path) -> bool:
        """Whether the path is that of a case's golden file."""
        return bool(self.suite.golden) and path in self.by_golden and path not in self.listing.keys

    def is_case_folder(self, path: Path) -> bool:
        """Whether the path is a folder that is one case."""
        return self.suite.input_form == "$dir" and path in self.listing.keys and path.is_dir()

    def _golden_clash(self, path: Path) -> Finding | None:
        golden, show = self.listing.goldens.get(path), self.suite.project.show
        if golden is None:
            return None
        if golden == path:
            cause = "it would be its own golden file"
        elif other := next((one for one in self.by_golden[golden] if one != path), None):
            cause = f"its golden file, {show(golden)}, is also that of {show(other)}"
        else:
            return None
        remedy = (
            f'Give each case a file of its own in {self.suite.shown}, as golden = "{{file}}.output" does.'
        )
        return Finding("invalid-case", f"{show(path)}: {cause}", remedy=remedy)

    def _clash(self, case: Case, rival: Case) -> Case:
        here, there = (f"{self.suite.project.show(one.file)}:{one.line}" for one in (case, rival))
        problem = invalid_case(f"{here}: the key {case.key!r} is also that of {there}")
        return replace(case, problem=replace(problem, remedy="Rename one of the two."))


def _prefixes(key: str) -> list[str]:
    """Return a key's prefixes: "a", "a/b" and "a/b/c" for "a/b/c"."""
    parts = key.split("/")
    return ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
