"""Finding a suite in an earlier commit, though its folder, its name and its store may all have changed."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import TraceevalError
from ...values.reading import Unreadable, decode, parse_toml
from .. import json_files, ledger
from ..names import OWNER, SUITE_FILE, TESTS_FILE, TESTS_SUITE
from . import commands as git
from .tree import Tree


class Past(NamedTuple):
    """The paths of one suite in a commit."""

    store: Path
    settings: Path | None = None
    """None where the commit has no settings file for it."""
    rootdir: Path | None = None
    """pytest's rootdir at the time, where its store shows that."""

    @property
    def is_still_here(self) -> bool:
        """Whether its settings file still exists. False for the tests' suite, whose file is optional."""
        return self.store.name != TESTS_SUITE and self.settings is not None and self.settings.exists()


def find_past(tree: Tree, store: Path, settings: Path | None) -> Past:
    """Return the commit's paths for the suite that has this store and these settings today.

    The suite is matched by the path of its settings, then by that of its store, then by a ledger entry that
    both stores have, and last by its name. A new suite gets today's store, which the commit lacks.
    """
    store, settings = store.resolve(), settings and tree.real(settings.parent) / settings.name
    if settings and (tree.has(settings) or _linked_outside(tree, settings)):
        named = store if settings.name == TESTS_FILE else store.with_name(name_in(tree, settings))
        if tree.has(named):
            return Past(named, settings)
        owned = next((past for past in stores_in(tree) if past.settings == settings), None)
        return owned or Past((_by_store(tree, store) or Past(store)).store, settings)
    past = _by_store(tree, store) or Past(store)
    if past.settings or store.name == TESTS_SUITE:
        return past
    namesakes = (path for path in gone_settings(tree) if name_in(tree, path) == past.store.name)
    return Past(past.store, next((path for path in namesakes if not _is_stored(tree, path)), None))


@lru_cache(maxsize=8)
def stores_in(tree: Tree) -> list[Past]:
    """Return every store in the commit, whichever of the repository's projects it belongs to."""
    found = []
    for owner, data in tree.files(tree.named(OWNER)).items():
        store, past = owner.parent, Past(owner.parent)
        with suppress(Unreadable):
            folder = json_files.deserialize(data, path=str)["path"]
            # The path is from a rootdir, which is most likely the nearest folder from which it fits.
            for rootdir in store.parents:
                file = TESTS_FILE if store.name == TESTS_SUITE else SUITE_FILE
                settings = Path(os.path.normpath(rootdir / folder / file))
                if tree.has(settings):
                    past = Past(store, settings, rootdir)
                    break
        found.append(past)
    return found


def gone_settings(tree: Tree) -> list[Path]:
    """Return the commit's settings files that have since been deleted or moved."""
    absent = [path for path in tree.named(SUITE_FILE) if not path.exists()]
    return sorted(set(absent).difference(git.left_out(tree.top))) if absent else []


def read_settings(tree: Tree, path: Path) -> dict[str, Any]:
    """Return what a settings file held in the commit. Raises TraceevalError if that is not TOML."""
    try:
        return parse_toml(decode(tree.file(path) or _linked_outside(tree, path)))
    except ValueError as error:
        raise TraceevalError(
            f"{path.name} of {path.parent.name} cannot be read at {tree.commit[:12]}: {error}"
        ) from None


def name_in(tree: Tree, settings: Path) -> str:
    """Return the name of the suite whose settings lay at this path."""
    with suppress(TraceevalError):
        return str(read_settings(tree, settings).get("name", settings.parent.name))
    return settings.parent.name


def _linked_outside(tree: Tree, settings: Path) -> bytes:
    """Return the settings' bytes if they link to a file outside the checkout, which no branch changes."""
    real = tree.real(settings)
    return real.read_bytes() if not real.is_relative_to(tree.top) and real.is_file() else b""


def _by_store(tree: Tree, store: Path) -> Past | None:
    stores = stores_in(tree)
    if tree.has(store):
        return next((past for past in stores if past.store == store), Past(store))
    entries = {path.name for path in (store / ledger.FOLDER).glob("*.json")}
    related = [past for past in stores if not entries.isdisjoint(tree.blobs(past.store / ledger.FOLDER))]
    # If several stores share entries because one was copied, choose the one that is gone today.
    if related:
        return min(related, key=lambda past: past.store.exists())
    moved = [past for past in stores if past.store.name == store.name and not past.store.exists()]
    absent = set(git.left_out(tree.top)) if moved else set()
    return next((past for past in moved if past.store / OWNER not in absent), None)


def _is_stored(tree: Tree, settings: Path) -> bool:
    return any(past.settings == settings for past in stores_in(tree))
