"""Makes a private git repository of one commit. The user's repository is only read."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..errors import TraceevalError
from ..runs.git import commands as git
from ..runs.git.tree import Tree
from .files import copy_file

_PLAIN = (
    "sparseCheckout=false",
    "splitIndex=false",
    "fsmonitor=",
    "ignoreStat=false",
    "longpaths=true",
    # Given /dev/null on Windows, Git LFS would make a folder of that name.
    f"hooksPath={os.devnull}",
)
_SETTINGS = (
    r"^(filter\.|core\.(autocrlf|eol|filemode|symlinks|ignorecase|longpaths|abbrev)$|remote\..*\.url$)"
)


def clone(tree: Tree, top: Path, working: Path) -> Iterator[tuple[Path, bool]]:
    """Check a commit out in `top`, with its history, tags and submodules.

    Yield each file, and whether git calls it unchanged in `working`, the user's working tree.
    """
    store = _repository(tree, top)
    source = _ask(tree, "rev-parse", "--absolute-git-dir")

    def run(folder: Path, *arguments: str, stdin: bytes = b"") -> list[str]:
        # The user's repository has the filters' settings and keys, and can fetch what a partial clone lacks.
        env = {"GIT_DIR": source, "GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(store / "index")}
        settings = [word for one in _PLAIN for word in ("-c", f"core.{one}")]
        return git.fields(folder, *settings, *arguments, stdin=stdin, env=env)

    # This index knows no file times and no `assume-unchanged`, so git reads each file.
    run(top, "read-tree", tree.commit)
    rows = [row.partition("\t") for row in run(top, "ls-files", "-z", "--stage")]
    files = {name for facts, _, name in rows if not facts.startswith("160000")}
    same: set[str] = set()
    if working == tree.top:
        run(working, "update-index", "-q", "--ignore-submodules", "--refresh")
        same = files.difference(run(working, "diff-files", "-z", "--name-only", "--ignore-submodules"))
    for name in sorted(same):
        copy_file(working / name, top / name)
    run(top, "read-tree", tree.commit)
    others = b"".join(os.fsencode(f"{name}\0") for name in sorted(files - same))
    run(top, "checkout-index", "-z", "--stdin", stdin=others)
    yield from ((top / name, name in same) for name in files)
    for name in (name for _, _, name in rows if name not in files):
        (top / name).mkdir(parents=True, exist_ok=True)
        try:
            inner = tree.blobs(tree.top / name)
        except TraceevalError:
            # A submodule that is not checked out in the working tree is not needed.
            if (working / name / ".git").exists():
                raise
            continue
        if own := next((file.tree for path, file in inner.items() if path == file.path), None):
            yield from clone(own, top / name, working / name)


def _repository(tree: Tree, top: Path) -> Path:
    """Make an empty working tree whose repository borrows the user's objects. Return its `.git`."""
    store = top / ".git"
    (store / "objects/info").mkdir(parents=True)
    (store / "refs").mkdir()
    common = tree.top / _ask(tree, "rev-parse", "--git-common-dir")
    refs = _ask(
        tree, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes"
    )
    config = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n" * (
        len(tree.commit) > 40
    )
    for row in (git.ask(tree.top, "config", "-z", "--get-regexp", _SETTINGS) or "").split("\0")[:-1]:
        key, _, value = row.replace("\\", "\\\\").replace('"', '\\"').partition("\n")
        section, *middle, name = key.split(".")
        part = f' "{".".join(middle)}"' if middle else ""
        config += f'[{section}{part}]\n{name} = "{" ".join(value.splitlines()) or "true"}"\n'
    texts = {
        "HEAD": tree.commit,
        "objects/info/alternates": (common / "objects").as_posix(),
        "packed-refs": refs,
    }
    for name, text in (texts | {"config": config}).items():
        (store / name).write_bytes(os.fsencode(f"{text}\n" if text else ""))
    if (common / "shallow").exists():
        shutil.copy(common / "shallow", store)
    return store


def _ask(tree: Tree, *arguments: str) -> str:
    return os.fsdecode(git.run(tree.top, *arguments)).removesuffix("\n")
