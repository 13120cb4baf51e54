"""A suite's store and settings as they were at the merge base with a git ref."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ...errors import TraceevalError
from ...values.canonical import Json
from ...values.reading import Unreadable
from .. import json_files, ledger
from ..folder_run import FolderRun, is_document
from ..names import file_name, real_folder
from ..run import Run
from ..text_store import name_beside
from . import commands as git
from .past import find_past, read_settings
from .tree import GitFile, Tree, merge_base

PREFIX = "git:"


def is_git(run: str | None) -> bool:
    """Whether a run's name is that of the approved run at a merge base."""
    return run is not None and run.startswith(PREFIX)


class Base:
    """One suite as an earlier commit has it, even if it has moved since."""

    def __init__(
        self,
        name: str,
        store: Path,
        settings: Path,
        rootdir: Path,
        max_nesting: int,
        tree: Tree | None = None,
    ) -> None:
        """`name` is "git:REF". Raises TraceevalError, with the remedy, where there is no merge base."""
        self.name = name
        self.tree = tree or merge_base(rootdir, name.removeprefix(PREFIX))
        if not store.resolve().is_relative_to(self.tree.top):
            raise TraceevalError(f"{name}: {store} is outside the git checkout, {self.tree.top}.")
        for path in (store, settings):
            self.tree.check_reaches(path)
        self._today = (store, settings, rootdir, max_nesting)
        past = find_past(self.tree, store, settings)
        self.store = past.store
        """The store's path in that commit."""
        self.settings_path = past.settings or settings
        """The settings file's path in that commit, or today's if the suite is new."""
        self.settings: dict[str, Any] = read_settings(self.tree, past.settings) if past.settings else {}
        """The settings in that commit. Empty for a suite that is new on the branch."""
        self.folder = self.settings_path.parent
        self.root = Path(os.path.normpath(self.folder / str(self.settings.get("root", "."))))
        """The folder of the case files in that commit."""
        self.approved: Run = _ApprovedAtBase(self, max_nesting)

    def around(self, entry: str) -> list["Base"]:
        """Return the suite just before and just after it gained a ledger entry, where git can tell."""
        trees = self.tree.around(self.store / ledger.FOLDER / entry) or ()
        return [Base(self.name, *self._today, tree) for tree in trees]

    def pushed(self) -> list[tuple[bool, list[str]]]:
        """Return, for each commit of a push that adds ledger entries, whether it is a merge and their names.

        It is a push only if REF is a commit id. Against a branch or a tag, all the work is one pull request.
        """
        top, ref = self.tree.top, self.name.removeprefix(PREFIX)
        naming = ("-c", "core.warnAmbiguousRefs=false", "rev-parse", "--verify", "--symbolic-full-name")
        if git.ask(top, *naming, "--end-of-options", ref):
            return []
        entries = f":(glob)**/{ledger.FOLDER}/*"
        steps = git.steps(top, "A", entries, "--first-parent", f"{self.tree.commit}..HEAD")
        return [(len(step.parents) > 1, [file.name for file in step.files]) for step in reversed(steps)]

    @cached_property
    def is_head(self) -> bool:
        """Whether this is the commit that is checked out, so that no committed change lies after it."""
        return self.tree.commit == git.head(self.tree.top)

    def names(self, folder: str) -> list[str]:
        """Return the files under a folder of the store, from that folder."""
        return [name.removeprefix(f"{folder}/") for name in self._blobs if name.startswith(f"{folder}/")]

    def approved_files(self, keys: Iterable[str]) -> list[str]:
        """Return the files in which the store kept these keys' approved outputs, from the store."""
        names = map(file_name, keys)
        starts = tuple(one for name in names for one in (name, name_beside(name), f"{real_folder(name)}/"))
        return [f"approved/{name}" for name in self.names("approved") if name.startswith(starts)]

    def frozen_names(self) -> set[str]:
        """Return the names of its frozen runs."""
        folders = {name.partition("/")[0] for name in self._blobs if "/" in name and name[0] != "."}
        return folders - {"approved"}

    def document(self, name: str) -> dict[str, Json] | None:
        """Return a JSON file of the store, or None if it is absent or cannot be read."""
        try:
            data = self.tree.read({name: self._blobs[name]})[name] if name in self._blobs else None
            return None if data is None else json_files.deserialize(data)
        except Unreadable:
            return None

    def contents(self, folder: str) -> dict[str, bytes]:
        """Return the bytes of each file under a folder of the store."""
        return self.tree.read({name: self._blobs[f"{folder}/{name}"] for name in self.names(folder)})

    @cached_property
    def entries(self) -> dict[str, dict[str, Json]]:
        """The ledger entries that can be read, by their file names."""
        return ledger.readable(self.contents(ledger.FOLDER))

    @cached_property
    def _blobs(self) -> dict[str, GitFile]:
        return self.tree.blobs(self.store)


class _ApprovedAtBase(FolderRun):
    def __init__(self, base: Base, max_nesting: int) -> None:
        super().__init__(Path(os.devnull), f"{base.name}:approved", max_nesting)
        self.name = base.name
        self._base = base

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        return self._base.contents("approved")

    def _files(self) -> Iterator[str]:
        return filter(is_document, self._base.names("approved"))

    def _bytes(self, name: str) -> bytes | None:
        return self._contents.get(name)
