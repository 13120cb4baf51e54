"""Protecting files that look like unused golden files, but that a suite still needs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...values.reading import Unreadable, decode, parse_toml
from ..settings.loading import with_files_of
from ..suite import Suite
from .file_trees import Disk
from .listing import could_be_golden, list_files, suite_files


def unused_by_any_suite(found: dict[str, Path], suite: Suite, source: Disk) -> dict[str, Path]:
    """Return the files that no suite uses as an input or golden file, directly or through a link.

    With golden = "{stem}.out", another suite's `a.err.out` looks as if the input `a.err` had been deleted.
    """
    if not found:
        return found
    needed: set[Path] = set()
    for one in (suite, *_other_suites(suite, source)):
        listing = list_files(one, source)
        paths = [*listing.keys, *listing.goldens.values()]
        # If a file fits two patterns, it belongs to the suite with the longer, more specific one.
        if len(Path(one.golden or "").name) > len(Path(suite.golden or "").name):
            paths += (path for path in found.values() if could_be_golden(one, path))
        needed.update(map(source.real, paths))
    return {key: path for key, path in found.items() if source.real(path) not in needed}


def _other_suites(suite: Suite, source: Disk) -> Iterator[Suite]:
    """Yield the project's other suites, reading only the settings that select files."""
    for path in suite_files(suite, source):
        if path != suite.path:
            with suppress(Unreadable, ValueError):
                settings = parse_toml(decode(source.require(path, suite.limits.file_bytes)))
                yield replace(with_files_of(suite, settings, path.parent), path=path)
