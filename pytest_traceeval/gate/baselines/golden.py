"""Opening a suite's golden files as its approved run: as they are now, and as they were at a git base."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from ...errors import TraceevalError
from ...findings import Rejected
from ...runs import ledger
from ...runs.git.base import Base
from ...runs.golden import GoldenFiles, GoldenRun
from ...runs.store import Store
from ...runs.stored import Stored
from ...suites.reading.catalog import Catalog
from ...suites.reading.file_trees import Commit
from ...suites.reading.listing import golden_folder, golden_of_key, stray_goldens
from ...suites.reading.neighbours import unused_by_any_suite
from ...suites.settings.loading import with_files_of
from ...suites.suite import Suite
from ...values.canonical import Json

_UNKNOWN = "unknown"
"""Stands for the hash of an input that is gone."""


def golden_run(catalog: Catalog, store: Store, base: Base | None) -> GoldenRun | None:
    """Return the suite's golden files as they are now, or at a git base. None where it has none.

    At a base, that commit's settings name them. For a suite that is new on the branch, today's do.
    """
    suite = catalog.suite
    files = _at_base(catalog, base) if base else _Listed(catalog, lambda: store.ledger.approved, store.bases)
    if not (files and files.suite.golden):
        return None
    folder = golden_folder(files.suite)
    shown = base.approved.shown if base else suite.project.show(folder)
    return GoldenRun(files, folder, shown, suite.limits.nesting, suite.io)


def with_files_at(suite: Suite, base: Base) -> Suite:
    """Return the suite with the files that a git base's settings select, or today's if it is new there."""
    try:
        return with_files_of(suite, base.settings, base.folder) if base.settings else suite
    except ValueError as error:
        raise TraceevalError(f"{suite.shown} at {base.name}: {error}") from None


def _at_base(catalog: Catalog, base: Base) -> "_AtBase | None":
    if base.settings and "golden" not in base.settings:
        return None
    then = with_files_at(catalog.suite, base)
    return _AtBase(Catalog(then, Commit(base.tree)), catalog, base) if then.golden else None


def _same_lines(one: bytes | None, other: bytes | None) -> bool:
    return one is not None and other is not None and one.splitlines() == other.splitlines()


def _strays_of(catalog: Catalog) -> dict[str, Path]:
    suite, source = catalog.suite, catalog.source
    return unused_by_any_suite(stray_goldens(suite, catalog.listing, source), suite, source)


class _Listed(GoldenFiles):
    """The golden files of a catalog's cases."""

    def __init__(
        self,
        catalog: Catalog,
        recorded: Callable[[], Mapping[str, Json]],
        bases: Callable[[], list[Base]] = list,
    ) -> None:
        """`recorded` gives the ledger's last change of each case that has an approved output."""
        self._catalog = catalog
        self._recorded = recorded
        self._bases = bases
        self.suite = catalog.suite
        self.settings = catalog.suite.shown

    @cached_property
    def of_cases(self) -> Mapping[str, Path]:
        listing = self._catalog.listing
        return {listing.keys[path]: golden for path, golden in listing.goldens.items()}

    @cached_property
    def strays(self) -> Mapping[str, Path]:
        catalog = self._catalog
        found = _strays_of(catalog)
        # A golden file's name may not tell its case's whole key, which the ledger may know.
        known = {}
        with suppress(Rejected):
            gone = (key for key in self._recorded() if key not in self.of_cases) if found else ()
            known = {golden_of_key(catalog.suite, key): key for key in gone}
        return {known.get(path, key): path for key, path in found.items() if key not in self.of_cases}

    def had_a_case(self, stray: Stored) -> bool:
        approved = self._recorded().get(stray.key, {}).get("after")
        if approved == stray.output_hash:
            return True
        path = self.strays[stray.key]
        # A file edited since the base must not be deleted, because git could not restore the edit.
        return any(
            path in paths and _same_lines(then.read(path), self.read(path)) for then, paths in self._at_bases
        )

    @cached_property
    def _at_bases(self) -> list[tuple[GoldenFiles, set[Path]]]:
        """The golden files of each base, with the paths of those that had a case there."""
        found: list[tuple[GoldenFiles, set[Path]]] = []
        for base in self._bases():
            with suppress(TraceevalError):
                if files := _at_base(self._catalog, base):
                    found.append((files, set(files.of_cases.values())))
        return found

    def input_hash(self, key: str) -> str:
        return self._catalog.find(key).input_hash if key in self.of_cases else _UNKNOWN

    def form(self, key: str) -> str | None:
        with suppress(Rejected, KeyError):
            return str(self._recorded()[key].get("form", ""))
        return None

    def read(self, path: Path) -> bytes | None:
        return self._catalog.source.read(path, self._catalog.suite.limits.output_bytes)

    def show(self, path: Path) -> str:
        return self._catalog.suite.project.show(path)


class _AtBase(_Listed):
    """The golden files as a git base has them."""

    def __init__(self, catalog: Catalog, today: Catalog, base: Base) -> None:
        super().__init__(catalog, cache(lambda: ledger.last_changes(ledger.in_order(base.entries.values()))))
        self._today = today
        self._name = base.name

    @cached_property
    def of_cases(self) -> Mapping[str, Path]:
        listing, source = self._catalog.listing, self._catalog.source
        assert isinstance(source, Commit)
        goldens = {listing.keys[path]: golden for path, golden in listing.goldens.items()}
        goldens |= self._without_inputs
        source.fetch([*listing.goldens, *goldens.values()])
        return goldens

    @cached_property
    def strays(self) -> Mapping[str, Path]:
        used = set(self.of_cases.values())
        # The suite that owns a file may be new on the branch.
        found = unused_by_any_suite(_strays_of(self._catalog), self._today.suite, self._today.source)
        return {key: path for key, path in found.items() if key not in self.of_cases and path not in used}

    @cached_property
    def _without_inputs(self) -> dict[str, Path]:
        """Today's cases whose inputs the base lacks, as when a submodule or a script provides them."""
        then, now = self._catalog, self._today.listing
        keys = set(then.listing.keys.values())
        return {
            now.keys[path]: golden
            for path, golden in now.goldens.items()
            if now.keys[path] not in keys and golden not in then.by_golden
        }

    def input_hash(self, key: str) -> str:
        return self._today.find(key).input_hash if key in self._without_inputs else super().input_hash(key)

    def show(self, path: Path) -> str:
        return f"{self._name}:{super().show(path)}"
