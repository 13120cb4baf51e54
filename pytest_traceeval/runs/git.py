"""What git knows of the checkout."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..errors import TraceevalError

_FETCH = (
    "Fetch the whole history: `git fetch --unshallow`, or in CI `fetch-depth: 0` (GitHub) or `GIT_DEPTH: "
    "0` (GitLab)."
)


def author(folder: Path) -> str | None:
    identity = _ask(folder, "var", "GIT_AUTHOR_IDENT")
    return identity.rpartition(">")[0] + ">" if identity else None


def head(folder: Path) -> str | None:
    return _ask(folder, "rev-parse", "--verify", "--quiet", "HEAD")


@dataclass(frozen=True)
class Tree:
    """The files of one commit."""

    top: Path
    commit: str

    def blobs(self, folder: Path) -> dict[str, str]:
        """The id of each file under a folder of the checkout, by its path from that folder."""
        if (start := self._from_top(folder)) is None:
            return {}
        start = "" if start == "." else f"{start}/"
        listing = _must(self.top, "ls-tree", "-r", "-z", self.commit, "--", start or ".")
        rows = (os.fsdecode(row).split("\t", 1) for row in listing.split(b"\0") if row)
        return {
            path.removeprefix(start): facts.split()[2] for facts, path in rows if facts.split()[1] == "blob"
        }

    def has(self, path: Path) -> bool:
        name = self._from_top(path)
        return name is not None and bool(_must(self.top, "ls-tree", self.commit, "--", name))

    def named(self, name: str) -> list[Path]:
        """Every file of this name, in whatever folder."""
        return _named(self, name)

    def file(self, path: Path) -> bytes | None:
        if not self.has(path):
            return None
        return _must(self.top, "cat-file", "blob", f"{self.commit}:{self._from_top(path)}")

    def read(self, blobs: Mapping[str, str]) -> dict[str, bytes]:
        data = _must(
            self.top, "cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs.values()).encode()
        )
        contents, offset = {}, 0
        for name in blobs:
            start = data.index(b"\n", offset) + 1
            size = data[offset:start].split()[-1]
            if not size.isdigit():
                raise TraceevalError(f"git does not have {name} as of {self.commit[:12]}. {_FETCH}")
            contents[name] = data[start : start + int(size)]
            offset = start + int(size) + 1
        return contents

    def _from_top(self, path: Path) -> str | None:
        real = path.resolve()
        return real.relative_to(self.top).as_posix() if real.is_relative_to(self.top) else None


@cache
def _named(tree: Tree, name: str) -> list[Path]:
    paths = _must(tree.top, "ls-tree", "-r", "-z", "--name-only", tree.commit).split(b"\0")
    ending = os.fsencode(f"/{name}")
    return [tree.top / os.fsdecode(path) for path in paths if path.endswith(ending)]


def merge_base(inside: Path, ref: str) -> Tree:
    """The merge base of HEAD and `ref`, in the repository that holds or would hold `inside`."""
    folder = next(one for one in (inside, *inside.parents) if one.is_dir())
    top = Path(os.fsdecode(_must(folder, "rev-parse", "--show-toplevel")).removesuffix("\n")).resolve()
    shallow = _ask(top, "rev-parse", "--is-shallow-repository") == "true"
    commit = _ask(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if commit is None:
        remote, _, branch = ref.partition("/")
        is_remote = branch and remote in (_ask(top, "remote") or "").split()
        fetch = shlex.join(["git", "fetch", *([remote, f"{branch}:refs/remotes/{ref}"] if is_remote else [])])
        more = f" This clone is also shallow. {_FETCH}" if shallow else ""
        raise TraceevalError(f"git:{ref}: git knows no such ref. Correct it, or fetch it: `{fetch}`.{more}")
    base = _ask(top, "merge-base", commit, "HEAD")
    if base is None:
        why = (
            f"this clone is shallow. {_FETCH}"
            if shallow
            else "they share no history. Name the branch that yours is from."
        )
        raise TraceevalError(f"git:{ref} has no merge base with HEAD: {why}")
    return Tree(top, base)


def _must(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    command = ["git", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=_environment(), input=stdin, capture_output=True, check=False
        )
    except OSError as error:
        raise TraceevalError(f"A git: run needs git, which cannot be started: {error.strerror}") from None
    if done.returncode:
        said = " ".join(done.stderr.decode("utf-8", "replace").split())
        raise TraceevalError(f"A git: run needs the snapshots to be in a git checkout, but git says: {said}")
    return done.stdout


def _environment() -> dict[str, str]:
    """A hook is given GIT_DIR, with which git takes any folder that it starts in for the checkout's top."""
    env = dict(os.environ)
    if "GIT_WORK_TREE" not in env:
        env.pop("GIT_DIR", None)
    return env | {name: os.path.abspath(env[name]) for name in ("GIT_DIR", "GIT_WORK_TREE") if name in env}


def _ask(folder: Path, *arguments: str) -> str | None:
    """None where git refuses, or is not installed."""
    try:
        return _must(folder, *arguments).decode("utf-8", "replace").strip()
    except TraceevalError:
        return None
