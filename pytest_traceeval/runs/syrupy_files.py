"""An approved run kept in syrupy's snapshot files, which syrupy's extensions read and write."""

import json
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from inspect import getattr_static
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from syrupy.data import Snapshot, SnapshotCollection
from syrupy.exceptions import TaintedSnapshotError
from syrupy.extensions.amber import AmberSnapshotExtension
from syrupy.extensions.json import JSONSnapshotExtension
from syrupy.extensions.single_file import SingleFileSnapshotExtension

from ..findings import UNUSED, Finding
from ..subjects.process import disk
from ..values.amber import read_amber, write_amber
from ..values.binary.blobs import Blob, text_or_blob
from ..values.canonical import Json, digest
from ..values.reading import Unreadable, parse
from ..values.text.one_line import count
from .git.base import Base
from .run import Batch, ProjectRun, read_each
from .stored import Stored, invalid_snapshot

_STOCK = (AmberSnapshotExtension, SingleFileSnapshotExtension, JSONSnapshotExtension)
_STORAGE = (
    *("read_snapshot_collection", "read_snapshot_data_from_location", "write_snapshot_collection"),
    *("delete_snapshots", "serializer_class", "_write_mode", "get_write_encoding"),
)
_NOT_SEARCHED = frozenset({"__pycache__", "node_modules", "site-packages", "venv", "build", "dist"})


class Place(NamedTuple):
    """Where syrupy keeps one snapshot."""

    file: str
    """Its path from the rootdir."""
    name: str
    extension: str = ""
    """The name of the syrupy extension that reads and writes the file. Empty if no assertion has used it."""
    is_bytes: bool = False


def name_of_extension(extension: type, rootdir: Path) -> str:
    """Return a name by which another process can load the class.

    A class that stores its files as one of syrupy's own does gets that one's name, and need not be imported.
    """
    for stock in _STOCK:
        if all(getattr_static(extension, one, None) is getattr_static(stock, one, None) for one in _STORAGE):
            return stock.__name__
    module = Path(getattr(sys.modules.get(extension.__module__), "__file__", None) or rootdir)
    folder = module.parents[extension.__module__.count(".") + (module.stem == "__init__")]
    return f"{disk.relative(folder, rootdir)}::{extension.__module__}:{extension.__qualname__}"


def as_output(data: str | bytes, file: str) -> Json:
    """Return a snapshot as an output: a tree where that loses nothing, or else its text or bytes."""
    text = data if isinstance(data, str) else text_or_blob(data)
    if not isinstance(text, str):
        return Blob(text.data, Path(file).suffix[1:], "bytes")
    with suppress(Unreadable, TypeError):
        tree = parse(text) if file.endswith(".json") else None
        if isinstance(tree, dict | list) and _as_text(tree, file) == text:
            return tree
    return read_amber(text) if file.endswith(".ambr") else text


def _as_text(output: Json, file: str) -> str:
    if file.endswith(".ambr"):
        return write_amber(output)
    if isinstance(output, str):
        return output
    return json.dumps(output, indent=2, ensure_ascii=False, sort_keys=True) + "\n"


class SyrupyRun(ProjectRun):
    """Holds the output of each `assert value == snapshot` in that snapshot."""

    kept_in = "snapshots in syrupy's files"

    def __init__(
        self,
        rootdir: Path,
        base: Base | None,
        places: Mapping[str, Sequence[Any]],
        find_rest: Callable[["SyrupyRun"], dict[str, Place]],
        load: Callable[[str], Any],
        flags: Mapping[str, Json],
        was_asked: Callable[[str, str], bool],
    ) -> None:
        """`places` has the snapshots that assertions have used, and `find_rest` finds the others, by key.

        `load` gives the class that `name_of_extension` named. `flags` are the session's syrupy flags.
        """
        self.folder, self.dirname = rootdir.resolve(), flags.get("dirname", "__snapshots__")
        self.shown = f"{base.name}:{self.dirname}" if base else self.dirname
        self._base, self._places, self._find_rest = base, places, find_rest
        self._load, self._flags, self._was_asked = load, flags, was_asked
        self._copy = TemporaryDirectory(prefix="traceeval-") if base else None
        self.refresh()

    def refresh(self) -> None:
        vars(self).pop("_rest", None)
        # syrupy caches each parsed file by session id, so a new id makes it read the files again.
        self._session_id = os.urandom(8).hex()

    def files(self) -> list[str]:
        """Return the project's files, less what is hidden, installed or built, or has an ignored ending."""

        def is_searched(name: str) -> bool:
            return not name.startswith(".") and name not in _NOT_SEARCHED

        names = list(self._base.tree.blobs(self._base.folder)) if self._base else []
        for parent, folders, files in () if self._base else os.walk(self.folder):
            folders[:] = filter(is_searched, folders)
            start = Path(parent).relative_to(self.folder).as_posix()
            names += (f"{start}/{name}".removeprefix("./") for name in files)
        ignored = tuple(f".{one}" for one in self._flags.get("ignored") or ())
        return [one for one in names if all(map(is_searched, one.split("/"))) and not one.endswith(ignored)]

    def fetch(self, files: Collection[str]) -> Path:
        """Return a folder in which syrupy can read these files."""
        if not (self._base and self._copy):
            return self.folder
        copy = Path(self._copy.name)
        wanted = {self._base.folder / file: copy / file for file in files if not (copy / file).exists()}
        for path, data in self._base.tree.files(wanted).items() if wanted else ():
            wanted[path].parent.mkdir(parents=True, exist_ok=True)
            wanted[path].write_bytes(data)
        return copy

    def names_in(self, place: Place) -> list[str]:
        """Return the names of the snapshots in a place's file."""
        if not (path := self.fetch([place.file]) / place.file).is_file():
            return []
        with self._extension(place) as extension:
            if type(extension) in _STOCK[1:]:
                return [place.name]
            return [one.name for one in extension.read_snapshot_collection(snapshot_location=str(path))]

    def project_file(self, key: str) -> Path | None:
        return self.folder / self._place(key).file if key in self._places or key in self._rest else None

    def shown_file(self, key: str) -> str:
        return self._place(key).file

    def get(self, key: str) -> Stored | None:
        place, is_outdated = self._place(key), False
        location = str(self.fetch([place.file]) / place.file)
        with self._extension(place) as extension:
            try:
                data = extension.read_snapshot_data_from_location(
                    snapshot_location=location, snapshot_name=place.name, session_id=self._session_id
                )
            except TaintedSnapshotError as error:
                data, is_outdated = error.snapshot_data, bool(place.extension)
        if data is None:
            return None
        output = as_output(data, place.file)
        return Stored(key, digest(key), {"<other serializer version>": output} if is_outdated else output)

    def others(self, keys: Collection[str]) -> Iterator[Stored | Finding]:
        return read_each(self.get, sorted({*self._places, *self._rest}.difference(keys)))

    def is_judged_alone(self, key: str) -> bool:
        """A test that ran has shown which of its snapshots are unused, and syrupy removes those at once."""
        return True

    def spare(self, unused: Sequence[Stored]) -> tuple[Collection[str], list[Finding]]:
        """Keep the snapshots of tests that were not asked for, or all if one of syrupy's flags says so."""
        keys = tuple(one.key for one in unused)
        if not self._flags.get("keeps_unused"):
            keys = tuple(key for key in keys if not self._was_asked(key, self._place(key).file))
        if not keys:
            return (), []
        return keys, [Finding(UNUSED, f"No test uses {count(len(keys), 'snapshot')}:", keys, fails=False)]

    def prepare(self, outputs: Sequence[Stored], removed: Collection[str]) -> Batch:
        changes: dict[str, dict[Place, Stored | None]] = defaultdict(dict)
        for key, output in [*((one.key, one) for one in outputs), *((key, None) for key in removed)]:
            changes[self._place(key).file][self._place(key)] = output
        batch = Batch({}, set())
        for file, snapshots in changes.items():
            path = self.folder / file
            with TemporaryDirectory(prefix="traceeval-") as folder:
                draft = Path(folder, path.name)
                if path.exists():
                    shutil.copyfile(path, draft)
                self._edit(draft, snapshots)
                if draft.exists():
                    # syrupy ends lines of text as the system does. Ours are the same everywhere.
                    is_text = file.endswith(".ambr") or not any(place.is_bytes for place in snapshots)
                    batch.writes[path] = draft.read_bytes().replace(
                        os.linesep.encode() if is_text else b"\n", b"\n"
                    )
                else:
                    batch.removals.add(path)
        return batch

    def _edit(self, draft: Path, snapshots: Mapping[Place, Stored | None]) -> None:
        """Write, and then delete, as syrupy's session does."""
        written: dict[Place, SnapshotCollection] = defaultdict(lambda: SnapshotCollection(str(draft)))
        for place, stored in ((place, stored) for place, stored in snapshots.items() if stored):
            data = (
                stored.output.data if isinstance(stored.output, Blob) else _as_text(stored.output, place.file)
            )
            data = data.encode() if place.is_bytes and isinstance(data, str) else data
            written[place._replace(name="")].add(Snapshot(name=place.name, data=data))
        order = {"name_order": self._flags["order"]} if self._flags.get("order") else {}
        for place, collection in written.items():
            with self._extension(place) as extension:
                extension.write_snapshot_collection(snapshot_collection=collection, **order)
        if (unused := [place for place, stored in snapshots.items() if not stored]) and draft.exists():
            with self._extension(unused[0]) as extension:
                names = {place.name for place in unused}
                extension.delete_snapshots(snapshot_location=str(draft), snapshot_names=names)

    @cached_property
    def _rest(self) -> dict[str, Place]:
        return self._find_rest(self)

    def _place(self, key: str) -> Place:
        return Place(*self._places[key]) if key in self._places else self._rest[key]

    @contextmanager
    def _extension(self, place: Place) -> Iterator[Any]:
        """Give the place's extension. Whatever that raises is turned into Rejected."""
        name = place.extension or _STOCK[not place.file.endswith(".ambr")].__name__
        try:
            if os.path.isabs(place.file) or ".." in Path(place.file).parts:
                raise ValueError("it is outside pytest's rootdir")
            stock = next((one for one in _STOCK if one.__name__ == name), None)
            yield (stock or self._load(name))()
        except Exception as error:
            cause = Unreadable(f"{name.rpartition(':')[2]} fails on it: {type(error).__name__}: {error}")
            remedy = (
                "Restore the file, or correct the extension. One with its own storage must be importable."
            )
            raise invalid_snapshot(place.file, cause, remedy) from None
