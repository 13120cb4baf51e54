"""A suite's store and settings as they were at the merge base with a git ref."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import TraceevalError
from ..values.canonical import Json
from ..values.reading import Unreadable, decode
from . import extension, git
from .names import OWNER, SUITE_FILE
from .run import Run, is_entry

PREFIX = "git:"


def is_git(run: str | None) -> bool:
    return run is not None and run.startswith(PREFIX)


class Base:
    def __init__(self, name: str, store: Path, settings: Path, rootdir: Path, max_nesting: int) -> None:
        """`name` is "git:REF". Raises TraceevalError, with the remedy, where there is no merge base."""
        self.name = name
        self.tree = git.merge_base(store, name.removeprefix(PREFIX))
        self._store = store
        self.settings: dict[str, Any] = {}
        """Its `traceeval.toml`, or nothing for a suite that is new on the branch."""
        # Neither a new name nor a new folder, its own or the snapshots', parts a suite from its past.
        if (found := self._read_settings(settings)) is not None:
            self.settings = found
            if settings.name == SUITE_FILE:
                self._store = store.with_name(str(found.get("name", settings.parent.name)))
                if not self.tree.has(self._store):
                    self._store = self._former_store(settings) or self._store
        elif (owner := self.document(OWNER)) and isinstance(owner.get("path"), str):
            self.settings = self._read_settings(rootdir / owner["path"] / settings.name) or {}
        self.approved = _ApprovedAtBase(self, max_nesting)

    def names(self, folder: str) -> list[str]:
        """The files under a folder of the store, from that folder."""
        return [name.removeprefix(f"{folder}/") for name in self._blobs if name.startswith(f"{folder}/")]

    def frozen_names(self) -> set[str]:
        return {name.partition("/")[0] for name in self._blobs if "/" in name and name[0] != "."} - {
            "approved"
        }

    def document(self, name: str) -> dict[str, Json] | None:
        """None for a file that is absent or cannot be read."""
        try:
            data = self.tree.read({name: self._blobs[name]})[name] if name in self._blobs else None
            return None if data is None else extension.deserialize(data)
        except Unreadable:
            return None

    def contents(self, folder: str) -> dict[str, bytes]:
        return self.tree.read({name: self._blobs[f"{folder}/{name}"] for name in self.names(folder)})

    @cached_property
    def _blobs(self) -> dict[str, str]:
        return self.tree.blobs(self._store)

    def _former_store(self, settings: Path) -> Path | None:
        for owner in self.tree.named(f"{self._store.name}/{OWNER}"):
            with suppress(Unreadable):
                path = extension.deserialize(self.tree.file(owner) or b"", path=str)["path"]
                # The path is from a rootdir, and the repository may hold several projects.
                places = (folder / path / SUITE_FILE for folder in owner.parents)
                if (
                    found := next(filter(self.tree.has, places), None)
                ) and found.resolve() == settings.resolve():
                    return owner.parent
        return None

    def _read_settings(self, path: Path) -> dict[str, Any] | None:
        if (data := self.tree.file(path)) is None:
            return None
        try:
            return tomllib.loads(decode(data))
        except ValueError as error:
            raise TraceevalError(
                f"{path.name} of {path.parent.name} cannot be read at {self.name}: {error}"
            ) from None


class _ApprovedAtBase(Run):
    def __init__(self, base: Base, max_nesting: int) -> None:
        super().__init__(Path(os.devnull), f"{base.name}:approved", max_nesting)
        self.name = base.name
        self._base = base

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        return self._base.contents("approved")

    def _files(self) -> Iterator[str]:
        return filter(is_entry, self._base.names("approved"))

    def _bytes(self, name: str) -> bytes | None:
        return self._contents.get(name)
