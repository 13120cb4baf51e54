"""Finding the project and its suites as pytest would, without starting pytest."""

import argparse
import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import TraceevalError, suggest
from ..runs.names import SUITE_FILE, TESTS_SUITE
from ..suites.project import Project
from ..suites.settings.ini import options_in, pythonpath_of
from ..suites.settings.loading import read_suite, read_tests_suite
from ..suites.suite import Suite
from ..values.reading import read_text


def add_rootdir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rootdir", type=Path, metavar="DIR", help="pytest's rootdir, if you give pytest one"
    )


def find_project(rootdir: Path | None = None, start: Path | None = None) -> Project:
    """Return the project as pytest would find it from `start`, or from the working folder."""
    found, ini = configuration(Path(os.path.abspath(start or rootdir or ".")))
    root = Path(os.path.abspath(rootdir)) if rootdir else found
    snapshots = Path(os.path.normpath(root / ini.get("traceeval_snapshots", "snapshots")))
    cache_dir = ini.get("cache_dir", os.path.join(os.environ.get("TOX_ENV_DIR", ""), ".pytest_cache"))
    cache = root / os.path.expandvars(os.path.expanduser(cache_dir))
    return Project(root, snapshots, tuple(found / path for path in pythonpath_of(ini)), cache)


def find_suite(given: str, rootdir: Path | None = None) -> Suite:
    """Return the suite with this folder, settings file or name."""
    path = Path(os.path.abspath(given))
    settings = path if path.name == SUITE_FILE else path / SUITE_FILE
    if os.path.isfile(settings):
        return read_suite(settings, find_project(rootdir, settings.parent))
    project = find_project(rootdir)
    if given == TESTS_SUITE:
        return read_tests_suite(project)
    names = {path: _name(path) for path in settings_files(project)}
    chosen = [path for path, name in names.items() if name == given]
    if len(chosen) > 1:
        raise TraceevalError(
            f"{' and '.join(map(project.show, chosen))} are both named {given!r}. Give a folder."
        )
    if not chosen:
        hint = suggest(given, set(names.values()))
        raise TraceevalError(
            f"{given!r} is neither a folder with a {SUITE_FILE} nor the name of a suite. {hint}"
        )
    return read_suite(chosen[0], project)


def all_suites(rootdir: Path | None = None) -> list[Suite]:
    """Return every suite of case files in the project."""
    project = find_project(rootdir)
    return [read_suite(path, project) for path in settings_files(project)]


def settings_files(project: Project) -> Iterator[Path]:
    """Yield the `traceeval.toml` of each suite in the project."""
    for folder, below, files in os.walk(project.rootdir):
        if "pyvenv.cfg" in files or Path(folder) == project.snapshots:
            below.clear()
            continue
        below[:] = sorted(name for name in below if name[0] != "." and name != "node_modules")
        linked = [Path(folder, name) for name in below if os.path.islink(os.path.join(folder, name))]
        yield from (one / SUITE_FILE for one in (Path(folder), *linked) if os.path.isfile(one / SUITE_FILE))


def _name(settings: Path) -> str:
    try:
        return str(tomllib.loads(read_text(settings)).get("name", settings.parent.name))
    except ValueError:
        return settings.parent.name


def configuration(start: Path) -> tuple[Path, dict[str, Any]]:
    """Return the rootdir and the ini options, found by pytest's documented rules."""
    folders = [start, *start.parents]
    for folder in folders:
        if (ini := options_in(folder)) is not None:
            return folder, ini
    for marker in ("pyproject.toml", "setup.py"):
        if found := next((folder for folder in folders if (folder / marker).is_file()), None):
            return found, {}
    common = Path(os.path.commonpath([Path.cwd(), start]))
    return start if common == common.parent else common, {}
