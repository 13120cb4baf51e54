"""The keys of syrupy's snapshots. One that no assertion has used gets a key from its file and name."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from ..findings import Rejected
from ..runs.syrupy_files import Place, SyrupyRun
from .check_keys import file_of, is_named_as_test, name_of

_NAME = re.compile(r"((?:\w+\.)*)(\D.*)", re.DOTALL)
_TEST_MODULE = re.compile(r"test_[\w-]*|[\w-]*_test")
_LONG = 240


def snapshot_key(test: str, index: int | str, has_checks: bool, is_taken: Callable[[str], bool]) -> str:
    """Return the key of a test's snapshot. `has_checks` says that the test uses `traceeval` as well.

    With two extensions, a test may have two snapshots of one index. The later one takes the next free key.
    """

    def key(more: int) -> str:
        if isinstance(index, int):
            label = str(index + more + 1) if index + more else ""
        else:
            label = re.sub(r"[^\w.-]", "_", _as_file_name(index)) + (f".{more + 1}" if more else "")
        label = ".".join(filter(None, ["snapshot" * has_checks, label]))
        return f"{test}#{label}" if label else test

    return next(one for one in map(key, count()) if not is_taken(one))


def other_snapshots(
    run: SyrupyRun,
    named: Mapping[str, Sequence[Any]],
    tests: Iterable[str],
    has_checks: Callable[[str], bool],
) -> dict[str, Place]:
    """Return the run's snapshots that are not in `named`, under new keys. `tests` are the known node ids."""
    taken = {(file, name) for file, name, *_ in named.values()}
    files = dict(_files(run, {key: Place(*place) for key, place in named.items()}))
    run.fetch(files)
    spellings = {one: name_of(test) for test in tests for one in (test, name_of(test))}
    known = {_as_file_name(one): name for one, name in spellings.items()} | spellings
    snapshots, endings = [], {".ambr", *(PurePosixPath(file).suffix for file, _ in taken)}
    for module, sample in files.values():
        # A file that cannot be listed counts as one snapshot, so that reading it reports the fault.
        names = [sample.name]
        with suppress(Rejected):
            names = run.names_in(sample)
        for name in (name for name in names if (sample.file, name) not in taken):
            test, index = _test_and_index(module, name, known)
            # Any other file is someone else's, such as a README.
            if PurePosixPath(sample.file).suffix in endings or test in known or is_named_as_test(test):
                snapshots.append((test, index, sample._replace(name=name)))
    rest: dict[str, Place] = {}
    for test, index, place in sorted(snapshots, key=lambda e: (str(e[1]), ".ambr" not in e[2].file, e[2])):
        rest[snapshot_key(test, index, has_checks(test), lambda key: key in rest or key in named)] = place
    return rest


def _files(run: SyrupyRun, named: Mapping[str, Place]) -> Iterator[tuple[str, tuple[str, Place]]]:
    """Yield (snapshot file, (test file, a place in it)). A later pair for one file overrides an earlier."""
    homes: dict[PurePosixPath, PurePosixPath] = {}
    for key, place in named.items():
        module, path = PurePosixPath(file_of(key)), PurePosixPath(place.file)
        # An extension may use a folder of its own. Other tests' files are laid out there in the same way.
        homes |= {home: module.parent for stem, home in _layouts(path) if stem == module.stem}
    for path in map(PurePosixPath, run.files()):
        for stem, home in _layouts(path):
            folder = home.parent if home.name == run.dirname else homes.get(home)
            if folder and (_TEST_MODULE.fullmatch(stem) or (run.folder / folder / f"{stem}.py").exists()):
                yield str(path), (str(folder / f"{stem}.py"), Place(str(path), path.stem))
    yield from ((place.file, (file_of(key), place)) for key, place in named.items())


def _layouts(path: PurePosixPath) -> list[tuple[str, PurePosixPath]]:
    """Return the possible (stem of the test file, folder of snapshots) for a snapshot file."""
    return [(path.parent.name, path.parent.parent), *[(path.stem, path.parent)] * (path.suffix == ".ambr")]


def _test_and_index(module: str, name: str, known: Mapping[str, str]) -> tuple[str, int | str]:
    """Split a snapshot's name, such as `TestA.test_b[x].1`, into a node id and an index.

    Brackets may hold parameters or a snapshot's `name=`. Only a `known` test shows which.
    """
    classes, rest = match.groups() if (match := _NAME.fullmatch(name)) else ("", name)
    start = f"{module}::{classes.replace('.', '::')}"
    readings: list[tuple[str, int | str]] = [(rest, 0)]
    if numbered := re.fullmatch(r"(.*)\.(\d+)", rest):
        readings = [(numbered[1], int(numbered[2]))]
    elif rest.endswith("]"):
        readings += [(rest[: one.start()], rest[one.end() : -1]) for one in re.finditer(r"\[", rest)]
    # An extension may add to a name, and syrupy cuts a file's name short.
    others = [(rest[: one.start()], rest[one.start() :]) for one in re.finditer(r"(?<=[\w\]])[^\w[]", rest)]
    others += [(one, "cut") for one in known if _as_file_name(one).startswith(rest)] if name[_LONG:] else []
    # A test of that name in another file or class may be this one, moved.
    for prefix in (start, ""):
        for test, index in (*readings, *others):
            if found := known.get(prefix + test) or known.get(_as_file_name(prefix + test)):
                return start + found, index
    test, index = next((one for one in readings[1:] if one[0].endswith("]")), readings[0])
    return start + test, index


def _as_file_name(text: str) -> str:
    """Leave out what syrupy leaves out of a file's name."""
    return re.sub(r'[\\/?*:|"<>]', "", text)
