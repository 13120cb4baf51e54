"""Running git, and what it knows of the checkout. Nothing here changes the index or the working tree."""

import os
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from ...errors import TraceevalError

FETCH_ALL = (
    "Fetch the whole history: `git fetch --unshallow`, or in CI `fetch-depth: 0` (GitHub) or `GIT_DEPTH: "
    "0` (GitLab)."
)
# These variables change the output even of plumbing commands. A hook's index would be used in submodules too.
_UNSET = (
    *("GIT_INDEX_FILE", "GIT_CONFIG", "GIT_ATTR_SOURCE", "GIT_DIFF_OPTS"),
    *(f"GIT_{how}_PATHSPECS" for how in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
)
_REAL_HISTORY = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_GRAFT_FILE": ""}


class Step(NamedTuple):
    """A commit, and the files that it added or deleted."""

    commit: str
    parents: list[str]
    files: list[Path]


def run(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    """Run git in a folder, with `env` added, and return its output. Raises TraceevalError if it fails."""
    variables = {**_environment(), **(env or {})}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=variables, input=stdin, capture_output=True, check=False
        )
    except OSError as error:
        raise TraceevalError(
            f"Reading a commit needs git, which cannot be started: {error.strerror}"
        ) from None
    found_differences = arguments[0] == "diff" and done.returncode == 1 and done.stdout
    if done.returncode and not found_differences:
        said = " ".join(done.stderr.decode("utf-8", "replace").split())
        raise TraceevalError(f"Reading a commit needs a git checkout, but git says: {said}")
    return done.stdout


def ask(folder: Path, *arguments: str, stdin: bytes = b"") -> str | None:
    """Run git and return its output as text, or None where it fails or is not installed."""
    try:
        return run(folder, *arguments, stdin=stdin).decode("utf-8", "replace").strip()
    except TraceevalError:
        return None


def fields(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> list[str]:
    """Run git, and return the fields of an output that ends each in NUL. Raises TraceevalError."""
    return os.fsdecode(run(folder, *arguments, stdin=stdin, env=env)).split("\0")[:-1]


def top(inside: Path) -> Path:
    """Return the top folder of the checkout that holds, or would hold, a path."""
    said = run(_nearest(inside), "rev-parse", "--show-toplevel")
    return Path(os.fsdecode(said).removesuffix("\n")).resolve()


def author(folder: Path) -> str | None:
    """Return the name and address that git would give the author of a commit."""
    identity = ask(folder, "var", "GIT_AUTHOR_IDENT")
    return identity.rpartition(">")[0] + ">" if identity else None


def head(folder: Path) -> str | None:
    """Return the commit that is checked out, if there is one."""
    return ask(folder, "rev-parse", "--verify", "--quiet", "HEAD")


def steps(top: Path, change: str, pathspec: str, *revisions: str) -> list[Step]:
    """Return the commits that add ("A") or delete ("D") such files against their first parent, newest first.

    `revisions` go to `rev-list`. This stands in for `git log`, whose answer depends on the user's settings.
    """
    rows = (ask(top, "rev-list", "--topo-order", "--parents", *revisions, "--") or "").splitlines()
    parents = {commit: rest for commit, *rest in map(str.split, rows) if rest}
    pairs = "".join(f"{commit} {rest[0]}\n" for commit, rest in parents.items()).encode()
    options = ("--stdin", "-r", "-z", "--no-renames", "--name-status", f"--diff-filter={change}")
    parts = iter(_fields_or_empty(top, "diff-tree", *options, "--", pathspec, stdin=pairs))
    found: list[Step] = []
    for field in parts:
        if field == change:
            found[-1].files.append(top / next(parts))
        else:
            found.append(Step(field, parents[field], []))
    return found


def left_out(folder: Path) -> list[Path]:
    """Return the files under a folder that git tracks, but that a sparse checkout has not written."""
    start = _nearest(folder)
    rows = _fields_or_empty(
        start, "--literal-pathspecs", "ls-files", "-z", "-t", "--", folder.relative_to(start).as_posix()
    )
    skipped = (start / row[2:] for row in rows if row.startswith("S "))
    return [path for path in skipped if not os.path.lexists(path)]


def untracked_and_ignored(folder: Path) -> list[Path]:
    """Return the files under a folder that `git add` passes over."""
    names = _fields_or_empty(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
    return [folder / name for name in names]


def ignored(paths: Collection[Path], *, personal: bool = True) -> dict[Path, str]:
    """Return those of the files, which need not exist, that `git add` would pass over, each with the rule.

    Without `personal`, only the project's .gitignore files count.
    """
    if not paths:
        return {}
    start = _nearest(Path(os.path.commonpath(list(paths))))
    stdin = b"".join(os.fsencode(f"./{path.relative_to(start).as_posix()}\0") for path in paths)
    settings = () if personal else ("-c", "core.excludesFile=/dev/null")
    parts = _fields_or_empty(start, *settings, "check-ignore", "-z", "-v", "--stdin", stdin=stdin)
    rows = (row for row in zip(*[iter(parts)] * 4, strict=True) if personal or row[0].endswith(".gitignore"))
    return {start / name: f"`{rule}` at {file}:{line}" for file, line, rule, name in rows if rule[0] != "!"}


def _nearest(path: Path) -> Path:
    return next(one for one in (path, *path.parents) if one.is_dir())


def _fields_or_empty(folder: Path, *arguments: str, stdin: bytes = b"") -> list[str]:
    """Like `fields`, but return an empty list if git fails, as it does outside a checkout."""
    try:
        return fields(folder, *arguments, stdin=stdin)
    except TraceevalError:
        return []


def _environment() -> dict[str, str]:
    """Return git's variables. A hook's GIT_DIR is dropped: git would take any folder for the top."""
    env = {name: value for name, value in os.environ.items() if name not in _UNSET} | _REAL_HISTORY
    if "GIT_WORK_TREE" not in env:
        env.pop("GIT_DIR", None)
    return env | {name: os.path.abspath(env[name]) for name in ("GIT_DIR", "GIT_WORK_TREE") if name in env}
