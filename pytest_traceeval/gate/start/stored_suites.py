"""Finds the suites that have approved outputs, even those that pytest does not collect."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...errors import TraceevalError
from ...runs.git import commands as git
from ...runs.names import IN_PROJECT, SUITE_FILE
from ...suites.project import Project
from ...suites.settings.ini import options_in
from ...values.reading import Unreadable, parse_toml, read_text
from ..options import Options


def stored_suites(project: Project, options: Options) -> list[Path]:
    """Return the settings of each suite that has a store.

    Under a scope or a baseline, also return the suites that have only golden files or spans.
    """
    found = set(filter(None, project.stored_suites().values()))
    if options.against or options.scope:
        found.update(_with_golden_files(project.rootdir))
    return sorted(found)


def _with_golden_files(rootdir: Path) -> Iterator[Path]:
    for name in (git.ask(rootdir, "ls-files", "-z") or "").split("\0"):
        if name.rpartition("/")[2] == SUITE_FILE:
            with suppress(Unreadable, TraceevalError):
                # A folder with a pytest configuration of its own is another project.
                is_ours = all(options_in(rootdir / above) is None for above in Path(name).parents[:-1])
                if is_ours and IN_PROJECT & parse_toml(read_text(rootdir / name)).keys():
                    yield rootdir / name
