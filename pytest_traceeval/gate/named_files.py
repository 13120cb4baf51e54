"""The project's files that a subject's command names, which are put back if it changes them."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..runs.git import commands as git
from ..subjects.spec import SubjectSpec
from ..suites.suite import Suite


def named_files(suite: Suite, spec: SubjectSpec) -> tuple[Path, ...]:
    """Return each file that a word of the command names: directly, by a glob, or by its folder.

    It leaves out the program's own script, which the user may edit, and files that git ignores, which
    tools may write.
    """
    argv, rootdir = spec.command or spec.server, suite.project.rootdir
    if not argv:
        return ()
    from ..subjects.commands.command import INTERPRETER, SCRIPTS

    is_interpreter = INTERPRETER.fullmatch(os.path.basename(argv[0]))
    words = [word.partition("=")[2] if word.startswith("-") else word for word in argv[1:]]
    words = [word for word in words if word]
    if is_interpreter and words and (words[0].endswith(SCRIPTS) or words[0] == argv[1]):
        del words[0]
    if is_interpreter and "-c" in argv and argv[0].endswith("sh"):
        words += [part for word in words for part in re.findall(r"[^\s;&|<>()'\"=]+", word)]
    found: set[Path] = set()
    for word in words:
        if os.path.isabs(word) and not Path(word).is_relative_to(rootdir):
            continue
        # In a `cli` command, a plain path leads into the fresh folder.
        may_be_many = spec.io != "cli" or word.startswith("../") or os.path.isabs(word)
        for name in (word, *(glob.glob(word, root_dir=suite.folder) if may_be_many else ())):
            if os.path.isfile(suite.folder / name):
                found.add(Path(os.path.realpath(suite.folder / name)))
            elif may_be_many and os.path.isdir(suite.folder / name):
                found.update(_files_in(Path(os.path.realpath(suite.folder / name)), suite))
    found = {path for path in found if path.stat().st_size <= suite.limits.file_bytes}
    # git answers only about paths within its checkout.
    inside = [path for path in found if path.is_relative_to(rootdir.resolve())]
    groups = [inside, *([path] for path in found.difference(inside))]
    return tuple(sorted(found.difference(*(git.ignored(group, personal=False) for group in groups))))


def _files_in(top: Path, suite: Suite) -> Iterator[Path]:
    """Yield a folder's files, except hidden and installed ones, logs, and untracked files in the rootdir."""
    rootdir, store = suite.project.rootdir.resolve(), suite.project.snapshots.resolve()
    tracked = set((git.ask(rootdir, "ls-files", "-z", ":(glob)*") or "").split("\0"))
    for folder, below, files in os.walk(top) if top.is_relative_to(rootdir) else ():
        below[:] = [name for name in below if not _is_skipped(Path(folder, name), store)]
        for path in (Path(folder, name) for name in files if not name.endswith(".log")):
            is_ours = path.name in tracked if path.parent == rootdir else not path.name.startswith(".")
            if is_ours and path.is_file() and not path.is_symlink():
                yield path


def _is_skipped(folder: Path, store: Path) -> bool:
    is_cache = folder.name.startswith(".") or folder.name in ("__pycache__", "node_modules")
    return is_cache or folder == store or os.path.exists(folder / "pyvenv.cfg")
