"""A private checkout of a commit or of today's working tree, in which files can be set."""

import glob
import json
import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePath
from typing import Self

from ..errors import TraceevalError
from ..runs.git import commands as git
from ..runs.git.tree import Tree
from ..subjects.process import disk
from .cloning import clone
from .files import File, copy_file, read_file, working_files, write_file
from .folders import PrivateFolder, no_room, own_folders
from .watch import STARTUP

_LENT_AT = 1e9
"""The modification time of a lent file. It is older than any source, so that a build replaces it."""
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


class Checkout:
    """A real git checkout outside the working tree. It lasts until `close`, or until this process ends."""

    def __init__(self, tree: Tree) -> None:
        """Check the commit out. Raises TraceevalError, with the cause, if that cannot be done."""
        self.tree = tree
        self.working_tree = tree.top
        self.private = PrivateFolder(tree.top)
        self.home = self.private.path
        """The private folder around the checkout. Callers may keep files of their own here."""
        self.top = self.home / "files" / tree.top.name
        """The checkout's root. It has the same name as the working tree, since a program may print that."""
        self.built_at = 0.0
        """When a build last ended here."""
        self.lent: set[str] = set()
        """The ignored files that are copies of today's."""
        self.installed: dict[str, File | None] | None = None
        """The contents of the pin files that its packages match. None until it has been given packages."""
        self.has_installed = False
        """Whether the `install` command has run here."""
        try:
            found = {
                path.relative_to(self.top).as_posix(): same for path, same in clone(tree, self.top, tree.top)
            }
        except (OSError, TraceevalError) as error:
            self.close()
            is_explained = isinstance(error, TraceevalError) and "git says" not in str(error)
            raise error if is_explained else no_room(self.home.parent, error) from None
        self.committed = set(found)
        self.todays = set(working_files(tree.top))
        self.names = sorted(self.committed | self.todays)
        """The files of the commit and of the working tree, from the top."""
        sparse = {path.relative_to(tree.top).as_posix() for path in git.left_out(tree.top)}
        self.changed = [name for name in self.names if not found.get(name) and name not in sparse]
        """The files that differ between the two, new and deleted ones included."""
        self._mend_links(self.committed)

    @classmethod
    def of_today(cls, working_tree: Path) -> Self:
        """Return a checkout of HEAD with every uncommitted change made in it, and no ignored file."""
        if not (head := git.head(working_tree)):
            raise TraceevalError(f"{working_tree} has no commit yet.")
        checkout = cls(Tree(working_tree, head))
        try:
            for name in sorted(checkout.changed, key=checkout.todays.__contains__):
                checkout.put({name: read_file(working_tree / name)})
        except OSError as error:
            raise no_room(checkout.home.parent, error) from None
        return checkout

    def put(self, files: Mapping[str, File | None]) -> list[str]:
        """Give files these contents, or with None delete them. Only those that differ are touched.

        Return their names. Raises OSError.
        """
        stale = [name for name, file in files.items() if read_file(self.top / name) != file]
        # Deletions come first, since a folder may take the name of a deleted file.
        for name in sorted(stale, key=lambda name: files[name] is not None):
            path = self.top / name
            # Python checks bytecode only by its source's size and time in seconds, so it could be stale.
            for compiled in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*"):
                write_file(compiled, None)
            write_file(path, files[name])
        self._mend_links(stale)
        self.touch(stale)
        return stale

    def touch(self, names: Iterable[str]) -> None:
        """Make files newer than the last build here, even for a build that compares whole seconds."""
        for name in names:
            if (wait := int(self.built_at) + 1 - time.time()) > 0:
                time.sleep(wait)
            now = time.time_ns()
            with suppress(OSError):
                disk.set_time(self.top / name, now)

    def lend(self, names: Iterable[str]) -> None:
        """Copy ignored files and folders from the working tree. A file that is there already stays."""
        waiting = list(names)
        for name in waiting:
            today, here = self.working_tree / name, self.top / name
            if today.is_dir() and not today.is_symlink():
                here.mkdir(parents=True, exist_ok=True)
                waiting += [
                    f"{name}/{one}" for one in os.listdir(today) if one not in ("__pycache__", ".git")
                ]
            elif (today.is_symlink() or today.is_file()) and not (
                name in self.todays or os.path.lexists(here)
            ):
                copy_file(today, here)
                self._mend_links([name])
                self.lent.add(name)
                disk.set_time(here, int(_LENT_AT) * 10**9)

    def close(self) -> None:
        """Remove the checkout."""
        self.private.close()

    def variables(self, given: Mapping[str, str], *, keeps_bytecode: bool = False) -> dict[str, str]:
        """Return the whole environment for a program that runs here, in place of the `given` one.

        It has a home, cache, temporary and build folders of its own, and its Pythons import from here.
        `keeps_bytecode` makes them start sooner, but a warning from compiling is then printed only once.
        """
        dropped = (
            "GIT_DIR",
            "GIT_INDEX_FILE",
            "GIT_WORK_TREE",
            "VIRTUAL_ENV",
            "UV_PROJECT_ENVIRONMENT",
            "PWD",
        )
        env = {name: self.moved_in(value) for name, value in given.items() if name not in dropped}
        env |= own_folders(self.home, self.working_tree, given) | {"PYTHONDONTWRITEBYTECODE": "1"}
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(STARTUP), env.get("PYTHONPATH")]))
        places = {"working_tree": str(self.working_tree), "copy": str(self.top), "packages": self.packages}
        places["compiled"] = str(self.home / "compiled") if keeps_bytecode else ""
        return env | {"TRACEEVAL_COPY": json.dumps(places)}

    @cached_property
    def packages(self) -> dict[str, str]:
        """The project's top-level Python modules, each with the folder that it is imported from."""
        projects = {PurePath(), *(PurePath(one).parent for one in self.names if one.endswith(_PROJECT_FILES))}
        roots = {
            (project / below).as_posix() for project in projects for below in (".", "src", "lib", "python")
        }
        known = set(self.names)
        found: dict[str, str] = {}
        for name in (one for one in self.names if one.endswith(".py")):
            root, module = os.path.split(name.removesuffix("/__init__.py").removesuffix(".py"))
            modules = [module] if (root or ".") in roots else []
            if name.endswith("/__init__.py") and f"{root}/__init__.py" not in known:
                # A package within a namespace package, which has no file of its own.
                folder = PurePath(root, module)
                modules += [
                    ".".join(folder.relative_to(one).parts) for one in roots if folder.is_relative_to(one)
                ]
            for module in modules:
                if module not in found or (self.top / name).exists():
                    found[module] = root
        return found

    def is_own(self, path: str) -> bool:
        """Whether a file belongs to this version only: it lies here, and was not lent by today's."""
        name = Path(path).as_posix().removeprefix(f"{self.top.as_posix()}/")
        is_lent = name in self.lent and os.path.exists(path) and os.path.getmtime(path) == _LENT_AT
        return path.startswith(str(self.home) + os.sep) and not is_lent

    def is_todays(self, path: Path) -> bool:
        """Whether a path lies in the working tree, and not in an environment that is kept there."""
        return path.is_relative_to(self.working_tree) and not self._environment_of(path)

    def owns(self, path: Path) -> bool:
        """Whether a working tree's path has a counterpart here. One in an environment needs an install."""
        if not path.is_relative_to(self.working_tree):
            return False
        environment = self._environment_of(path)
        return not environment or (self.top / environment).exists()

    def moved(self, path: Path) -> Path:
        """Return the counterpart here of a path in the working tree. Any other path stays as it is."""
        for form in (Path(os.path.normpath(path)), Path(os.path.realpath(path))):
            if form.is_relative_to(self.working_tree):
                return self.top / form.relative_to(self.working_tree) if self.owns(form) else path
        return path

    def moved_in(self, text: str) -> str:
        """Return a text, such as PATH, with each path into the working tree replaced by its counterpart."""

        def move(found: re.Match[str]) -> str:
            return str(self.top) + found[1] if self.owns(Path(found[0])) else found[0]

        return re.sub(disk.path_pattern(self.working_tree) + r"(?![\w.-])", move, text)

    def _environment_of(self, path: Path) -> Path | None:
        name = path.relative_to(self.working_tree)
        return next(
            (one for one in (name, *name.parents)[:-1] if is_environment(self.working_tree / one)), None
        )

    def _mend_links(self, names: Iterable[str]) -> None:
        """Point links into the working tree at this checkout, and those that leave it at their targets."""
        for name in names:
            if os.path.islink(path := self.top / name):
                target = Path(os.path.normpath((self.working_tree / name).parent / path.readlink()))
                if path.readlink().is_absolute() or not self.owns(target):
                    path.unlink()
                    path.symlink_to(self.moved(target))


def is_environment(folder: Path) -> bool:
    """Whether a folder is a virtual or conda environment, which holds packages and not the project."""
    return os.path.exists(folder / "pyvenv.cfg") or os.path.exists(folder / "conda-meta")
