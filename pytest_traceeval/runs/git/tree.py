"""The files of one commit, read through submodules, Git LFS and partial clones."""

import hashlib
import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...errors import TraceevalError
from ...subjects.process.shell import shell
from ...values.text.one_line import command_line
from . import commands as git
from . import lfs

_Name = TypeVar("_Name")
_SUBMODULE, _LINK = "160000", "120000"
_MOST_LINKS = 40


class GitFile(NamedTuple):
    """One file of a commit."""

    tree: "Tree"
    """The tree that lists it, which is a submodule's for a file in one."""
    path: str
    """Its path from the top of that tree."""
    mode: str
    id: str

    def holds(self, data: bytes) -> bool:
        """Whether these are exactly its bytes. Git is not asked."""
        name = "sha1" if len(self.id) == 40 else "sha256"
        return hashlib.new(name, b"blob %d\0%b" % (len(data), data)).hexdigest() == self.id


class Tree(NamedTuple):
    """The files of one commit. They are named by the paths that they would have in the checkout."""

    top: Path
    commit: str

    def blobs(self, folder: Path) -> dict[str, GitFile]:
        """Return each file under a folder, by its path from that folder."""
        name = self._from_top(folder)
        return {} if name is None else dict(self._under("" if name == "." else f"{name}/"))

    def has(self, path: Path) -> bool:
        """Whether the commit has a file at this path, or a folder."""
        name = self._from_top(path)
        return name is not None and bool(self._blob(name) or next(self._under(f"{name}/"), None))

    def named(self, name: str) -> list[Path]:
        """Return every file of this name, in whatever folder."""
        return [self.top / path for path in self._named(name)]

    def file(self, path: Path) -> bytes | None:
        """Return the contents of a file, or None if the commit has none there."""
        return self.files([path]).get(path)

    def files(self, paths: Iterable[Path]) -> dict[Path, bytes]:
        """Return the contents of those of the files that the commit has."""
        names = {path: self._from_top(path) for path in paths}
        return self.read({path: blob for path, name in names.items() if name and (blob := self._blob(name))})

    def read(self, blobs: Mapping[_Name, GitFile]) -> dict[_Name, bytes]:
        """Return the contents of the blobs, under the same names."""
        by_tree: dict[Tree, dict[str, str]] = defaultdict(dict)
        for blob in blobs.values():
            by_tree[blob.tree][blob.path] = blob.id
        contents = {tree: tree._read(ids) for tree, ids in by_tree.items()}
        return {name: contents[blob.tree][blob.path] for name, blob in blobs.items()}

    def around(self, path: Path) -> "tuple[Tree, Tree] | None":
        """Return the trees just before and just after this file was added, following first parents."""
        for step in git.steps(self.top, "A", f":(literal){path.as_posix()}", "--first-parent", self.commit):
            return Tree(self.top, step.parents[0]), Tree(self.top, step.commit)
        return None

    def real(self, path: Path) -> Path:
        """Return the path with the commit's links followed. Links on disk count only where it has nothing."""
        path = path.absolute()
        place = self.top if path.is_relative_to(self.top) else Path(path.anchor)
        waiting, links = list(path.relative_to(place).parts), 0
        while waiting:
            place = Path(os.path.normpath(place / waiting.pop(0)))
            name = place.relative_to(self.top).as_posix() if place.is_relative_to(self.top) else ""
            blob, target = self._blob(name), None
            if blob and blob.mode == _LINK:
                target = Path(os.fsdecode(self.read({name: blob})[name]))
            elif not blob and place.is_symlink() and not next(self._under(f"{name}/"), None):
                target = place.readlink()
            if target and (links := links + 1) <= _MOST_LINKS:
                place, waiting = place.parent, [*target.parts, *waiting]
        return place

    def check_reaches(self, path: Path) -> None:
        """Raise TraceevalError if another repository, which is no submodule of this one, holds the path."""
        real = path.resolve()
        inner = next((one for one in (real, *real.parents) if (one / ".git").exists()), self.top)
        if inner == self.top or inner in self.top.parents:
            return
        if git.ask(inner, "rev-parse", "--show-superproject-working-tree"):
            return self.check_reaches(inner.parent)
        raise TraceevalError(
            f"{path} lies in another git repository, {inner}, so no commit of {self.top} says what it held. "
            "Make that repository a submodule, or move the files into this one."
        )

    def _from_top(self, path: Path) -> str | None:
        real = self.real(path)
        return real.relative_to(self.top).as_posix() if real.is_relative_to(self.top) else None

    def _blob(self, name: str) -> GitFile | None:
        listing = _listing(self)
        for start, commit in listing.submodules.items():
            if name.startswith(start):
                return self._submodule(start, commit)._blob(name.removeprefix(start))
        return GitFile(self, name, *listing.files[name]) if name in listing.files else None

    def _under(self, folder: str) -> Iterator[tuple[str, GitFile]]:
        """`folder` is empty, or ends in a slash."""
        listing = _listing(self)
        for position in range(bisect_left(listing.names, folder), len(listing.names)):
            name = listing.names[position]
            if not name.startswith(folder):
                break
            yield name.removeprefix(folder), GitFile(self, name, *listing.files[name])
        for start, commit in listing.submodules.items():
            if folder.startswith(start):
                yield from self._submodule(start, commit)._under(folder.removeprefix(start))
            elif start.startswith(folder) and (inner := self._submodule_if_here(start, commit)):
                yield from ((start.removeprefix(folder) + name, blob) for name, blob in inner._under(""))

    def _named(self, name: str) -> Iterator[str]:
        listing, ending = _listing(self), f"/{name}"
        yield from (path for path in listing.names if path == name or path.endswith(ending))
        for start, commit in listing.submodules.items():
            if inner := self._submodule_if_here(start, commit):
                yield from (start + path for path in inner._named(name))

    def _submodule(self, start: str, commit: str) -> "Tree":
        if inner := self._submodule_if_here(start, commit):
            return inner
        folder = shell.quote(os.path.relpath(self.top / start))
        update = f"git submodule update --init {folder}"
        remedy = f"git -C {folder} fetch origin {commit}" if (self.top / start / ".git").exists() else update
        raise TraceevalError(
            f"The submodule {start[:-1]} was at {commit[:12]} in {self.commit[:12]}, and that commit of it "
            f"is not here. Fetch it: `{remedy}`."
        )

    def _submodule_if_here(self, start: str, commit: str) -> "Tree | None":
        for folder in self._places_of_submodule(start):
            if (folder / ".git").exists():
                with suppress(TraceevalError):
                    _listing(inner := Tree(folder, commit))
                    return inner
        return None

    def _places_of_submodule(self, start: str) -> Iterator[Path]:
        """Yield the submodule's old folder. If that is gone it may have moved, so yield every submodule's."""
        yield self.top / start
        if not (self.top / start).exists():
            rows = git.ask(self.top, "config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$") or ""
            yield from (self.top / row.partition("\n")[2] for row in rows.split("\0") if row)

    def _read(self, ids: Mapping[str, str]) -> dict[str, bytes]:
        self._fetch(ids.values())
        data = git.run(self.top, "cat-file", "--batch", stdin=_lines(ids.values()))
        contents, offset = {}, 0
        for name in ids:
            start = data.index(b"\n", offset) + 1
            size = data[offset:start].split()[-1]
            if not size.isdigit():
                raise TraceevalError(f"git does not have {name} as of {self.commit[:12]}. {git.FETCH_ALL}")
            contents[name] = data[start : start + int(size)]
            offset = start + int(size) + 1
        return contents | lfs.contents(self.top, self.commit, contents)

    def _fetch(self, ids: Collection[str]) -> None:
        """Fetch at once the blobs that a partial clone lacks. Git would ask the server for each in turn."""
        remote, absent = _promised(self)
        if wanted := absent.intersection(ids):
            options = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none")
            command = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *options, "--stdin", remote)
            git.ask(self.top, *command, stdin=_lines(wanted))
            absent -= wanted


class _Listing(NamedTuple):
    names: list[str]
    files: dict[str, tuple[str, str]]
    submodules: dict[str, str]
    """The commit of each, by its path with a slash at the end."""


@lru_cache(maxsize=32)
def _listing(tree: Tree) -> _Listing:
    files, submodules = {}, {}
    for row in git.fields(tree.top, "ls-tree", "-r", "-z", tree.commit):
        facts, _, path = row.partition("\t")
        mode, _, id = facts.split()
        if mode == _SUBMODULE:
            submodules[f"{path}/"] = id
        else:
            files[path] = (mode, id)
    return _Listing(sorted(files), files, submodules)


@lru_cache(maxsize=32)
def _promised(tree: Tree) -> tuple[str, set[str]]:
    """Return the remote of a partial clone, and the objects of the tree that it has not sent yet."""
    setting = git.ask(tree.top, "config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$")
    if not setting:
        return "", set()
    objects = git.ask(tree.top, "rev-list", "--objects", "--missing=print", "--no-walk", tree.commit) or ""
    remote = setting.splitlines()[0].removeprefix("remote.").removesuffix(".promisor")
    return remote, {line[1:] for line in objects.splitlines() if line.startswith("?")}


def _lines(ids: Iterable[str]) -> bytes:
    return "".join(f"{id}\n" for id in ids).encode()


def merge_base(inside: Path, ref: str) -> Tree:
    """Return the merge base of HEAD and `ref`, in the repository that holds or would hold `inside`."""
    top = git.top(inside)
    # During a merge, the working tree already holds what is being merged in.
    for heads in (("HEAD", "MERGE_HEAD"), ("HEAD",)):
        if base := git.ask(top, "merge-base", "--end-of-options", ref, *heads):
            return Tree(top, base)
    commit = git.ask(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    shallow = git.ask(top, "rev-parse", "--is-shallow-repository") == "true"
    if commit is None and set(ref) == {"0"}:
        raise TraceevalError(
            f"git:{ref}: CI gives all zeros where there is no earlier commit, as in a manual or scheduled "
            "pipeline or a first push. Name the branch that yours is from, or on that branch git:HEAD."
        )
    if commit is None:
        remote, _, branch = ref.partition("/")
        is_remote = branch and remote in (git.ask(top, "remote") or "").split()
        fetch = command_line(
            ["git", "fetch", *([remote, f"{branch}:refs/remotes/{ref}"] if is_remote else [])]
        )
        more = f" This clone is also shallow. {git.FETCH_ALL}" if shallow else ""
        raise TraceevalError(f"git:{ref}: git knows no such ref. Correct it, or fetch it: `{fetch}`.{more}")
    why = "they share no history. Name the branch that yours is from."
    if shallow:
        why = f"this clone is shallow. {git.FETCH_ALL}"
    raise TraceevalError(f"git:{ref} has no merge base with HEAD: {why}")
