"""Checks, from the files that each side of a comparison used, that each ran its own version."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..runs.git import commands as git
from ..subjects.commands.command import INTERPRETER
from ..subjects.process import disk
from ..subjects.process.system import system
from .checkout import Checkout
from .files import NO_SOURCES, is_code
from .folders import shared_build_folders, usual_paths
from .pins import changed_pins, installed_in, package_of, patched_package
from .this_process import this_process
from .watch import Seen, Watch

TOOLS = "TRACEEVAL_TOOLS"
"""In today's `env`, the programs that both sides may share, since they are not made from the repository."""
_GATE = str(Path(__file__).resolve().parent.parent)
_TOOLCHAIN = re.compile(
    r"/(\.?rustup|\.?pyenv|\.?rbenv|\.?asdf|\.?volta|pkg/tool)/|/(go|npm|npx|uv|cargo|rustup)(-cli\.js|\.exe|\.cmd)?$"
)
_RUNS_THE_PROJECT = re.compile(r"/(g?make|just|cargo|rustup|go|npm(-cli\.js)?|(yarn|pnpm)(\.c?js)?)$")
"""Programs that take what to run from the folder in which they start."""
_TOOL_CACHES = re.compile(r"/(__pycache__|\.git|\.pytest_cache|\.hypothesis|[^/]*\.egg-info)(/|$)")
_PACKAGE_CACHES = re.compile(r"/(\.cargo|\.npm|go/pkg|\.rustup)/(?!bin/)")
_NOT_MADE_HERE = re.compile(r"/(node_modules/(?!\.(?!pnpm/))|site-packages/|_*version_*\.\w+$)")
"""Lent code that is not built from the project's sources, unlike `node_modules/.prisma` and similar."""
_BUILD_HERE = (
    "Build into a folder of the repository that git ignores, and run the program from there. "
    "Commit that first, and compare with that commit."
)
_BY_ITS_PATH = "Name the program by its path in the repository, with a `build` if it needs one."
_OWN_PLACE = (
    "Have the program find its files from its own place or the working folder, or take the repository's "
    "path from a variable. Commit that first, and compare with that commit."
)


class Refusal(Exception):
    """Two versions cannot be compared. The message continues "The subject code:REF ..."."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message)
        self.remedy = remedy


class Evidence:
    """The files that a checkout's processes and today's have used. Each check raises Refusal."""

    def __init__(self, checkout: Checkout, old: Watch, settings: str, tools: Collection[str] = ()) -> None:
        """`old` watches the checkout's processes. `settings` is the settings file, for remedies to name."""
        self._checkout, self._old, self._settings, self._tools = checkout, old, settings, tools
        self.today: Watch | None = None
        """What watches today's processes. None where today's code runs in this process."""
        self._ignored: set[str] = set()
        """The ignored files that today's calls have read, and that the checkout lacks."""
        self._seen = 0
        self._judged: tuple[set[str], set[str]] = set(), set()

    def check(self) -> None:
        """Check all that has been seen so far."""
        old, today = self._old, self.today.called if self.today else this_process().seen()
        sides = (old.built, old.called, today, self.today.built if self.today else {})
        if (seen := sum(len(paths) for side in sides for paths in side.values())) == self._seen:
            return
        self._check_apart()
        self._check_homes(today)
        used, todays = old.called["used"] - self._judged[0], today["used"] - self._judged[1]
        for path in sorted(used | (old.built["used"] - self._judged[0])):
            if (name := self._foreign_copy_of(path, self._checkout.top)) is not None:
                is_ignored = name not in self._checkout.names and not is_code(Path(path))
                remedy = self._lend_remedy(name) if is_ignored else f"{_BY_ITS_PATH} {_OWN_PLACE}"
                raise Refusal(f"used today's {name}, as {path}, and not its own.", remedy)
        # A Python lists today's folders before its imports are redirected, so its listings prove nothing.
        for path in () if old.called["python"] else old.called["listed"]:
            if self._checkout.is_todays(Path(path)) and (name := self._added_or_deleted_in(path)):
                raise Refusal(f"listed today's {path}, where {name} is new or gone.", _OWN_PLACE)
        for path in sorted(todays):
            if name := self._foreign_copy_of(path, self._checkout.working_tree):
                raise Refusal(
                    f"cannot be compared with today's, which used {path} in place of your {name}.",
                    "Install the project again from this working tree, as with `pip install -e .`, "
                    "or correct the path that leads there.",
                )
        self._check_pins(used, todays)
        self._check_shared_programs()
        for name in self._ignored_but_needed(today, todays):
            raise Refusal(f"needs {name}, which git ignores.", self._lend_remedy(name))
        self._judged[0].update(used, old.built["used"])
        self._judged[1].update(todays)
        self._seen = seen

    def check_may_build(self) -> None:
        """Check, before the old side's build, that today's did not put its program in a shared place."""
        today = self.today
        for path in sorted(today.built["wrote"] & today.called["used"]) if today else ():
            if self._is_shared(path):
                raise Refusal(f"is not built, since that would overwrite today's {path}.", _BUILD_HERE)

    def explain_failure(self, missed: Iterable[str], *, new_files: bool = True) -> None:
        """Raise Refusal if the old side failed after it looked for a file that only the working tree has."""
        checkout = self._checkout
        names = set(filter(None, map(self._only_in_working_tree, missed)))
        for name in sorted(names, key=lambda name: ((checkout.working_tree / name).is_dir(), name)):
            if not any(f"{one}/".startswith(f"{name}/") for one in checkout.todays):
                raise Refusal(f"needs {name}, which git ignores.", self._lend_remedy(name))
            if new_files:
                raise Refusal(
                    f"needs {name}, which is new since then. Nothing of today's program is lent to it.",
                    "Have the suite call only what both versions have, or name a commit that has that file.",
                )

    def check_ran_the_commit(self, lent: Collection[str]) -> None:
        """Check that the old side used some file of its commit. `lent` are the files that came from today."""
        top, old = self._checkout.top, self._old
        if not system.can_trace() and any(map(_RUNS_THE_PROJECT.search, old.called["ran"])):
            return

        def of_the_commit(paths: set[str]) -> Iterator[str]:
            inside = (Path(path) for path in paths - old.built["wrote"] if path.startswith(f"{top}{os.sep}"))
            names = (path.relative_to(top).as_posix() for path in inside)
            return (name for name in names if name not in lent and not name.startswith(".git/"))

        is_built = any(map(self._checkout.is_own, old.called["used"] & old.built["wrote"]))
        sources = (name for name in of_the_commit(old.built["used"]) if not NO_SOURCES.search(name))
        if not (any(of_the_commit(old.called["used"])) or (is_built and any(sources))):
            remedy = (
                f"{_BY_ITS_PATH} To compare installed programs, make them two subjects and use subject:NAME."
            )
            used = old.called["used"] | old.built["used"]
            if new := next((name for name in lent if str(top / name) in used), None):
                remedy = (
                    f"{new} is new since then. If that is the whole program, there is no old one: name a "
                    f"commit that has it, or --ignore the suite. If it only calls one: {remedy}"
                )
            remedy += "" if system.can_trace() else " With strace, the files that it opens would be seen."
            raise Refusal("used no file of that commit, so it is not the old code.", remedy)

    def _ignored_but_needed(self, today: Seen, newly_used: set[str]) -> Iterator[str]:
        """Yield each ignored file that today's side uses, and that the old one has looked for in vain."""
        checkout, old = self._checkout, self._old
        missed = old.called["missed"] | old.built["missed"]
        for path in missed:
            name = self._only_in_working_tree(path)
            if name and name not in checkout.todays:
                twin = checkout.working_tree / name
                in_build = self.today and str(twin) in self.today.built["used"] and not is_code(twin)
                is_needed = str(twin) in today["used"] or (not self.today and path in old.called["missed"])
                if (is_needed or in_build or path in old.built["wanted"]) and twin.is_file():
                    yield name
        # The old side may have looked only for the file's folder, or listed that folder.
        made = today["wrote"] | (self.today.built["wrote"] if self.today else set())
        ours = (path for path in newly_used - made if checkout.is_todays(Path(path)) and not package_of(path))
        self._ignored |= {
            self._only_in_working_tree(str(checkout.moved(Path(path)))) or "" for path in ours
        } - checkout.todays
        for name in sorted(filter(None, self._ignored)):
            here, twin = checkout.top / name, checkout.working_tree / name
            is_listed = str(here.parent) in old.called["listed"] and not is_code(twin)
            is_built = is_listed and str(here.parent) in map(os.path.dirname, old.built["wrote"])
            lacks_folder = any(str(one) in old.called["missed"] and not one.exists() for one in here.parents)
            if (lacks_folder or (is_listed and not is_built)) and twin.is_file() and not here.exists():
                yield name

    def _check_homes(self, today: Seen) -> None:
        """Check that today's side did not read a file that was left in the user's home or cache.

        pytest's process has the real folders, where an earlier version may have left files. The old side has
        empty ones.
        """
        own = {one.name.removeprefix("own-"): str(one) for one in self._checkout.home.glob("own-*")}
        wanted = self._old.called["missed"] | self._old.called["wrote"]
        for name, usual in zip(own, map(usual_paths(own).get, own.values()), strict=True):
            start, real = own[name] + os.sep, os.path.realpath(usual or name)
            for path in sorted(real + one[len(own[name]) :] for one in wanted if one.startswith(start)):
                if path in today["used"] and path not in today["wrote"] and not _matches(_TOOL_CACHES, path):
                    raise Refusal(
                        f"has an empty {name}, but today's used {path}, which was there before.",
                        f"Give today's an empty one too: run the command with {name}=$(mktemp -d) before it.",
                    )

    def _check_apart(self) -> None:
        """Neither side may use what the other has written, and the old one may not write to today's tree."""
        old, today = self._old, self.today
        written = old.built["wrote"] | old.called["wrote"]
        for path in written:
            if self._checkout.is_todays(Path(path)) and not _is_cache(path):
                raise Refusal(f"writes to {path}, in your working tree.", _OWN_PLACE)
        shared = set()
        if today:
            shared = (today.built["wrote"] | today.called["wrote"]) & old.called["used"]
            shared |= written & (today.called["used"] | (old.called["ran"] & today.built["used"]))
        shared |= {path for path in old.called["ran"] if path.startswith(self._build_folders)}
        for path in sorted(shared):
            if self._is_shared(path):
                raise Refusal(
                    f"shares {path} with today's, so one may run what the other built.", _BUILD_HERE
                )

    def _is_shared(self, path: str) -> bool:
        """Whether a file lies where both sides would write it, and is not a package manager's own."""
        is_private = f"{os.sep}own-" in path or self._checkout.is_todays(Path(path))
        return not (is_private or path.startswith(disk.VIRTUAL_FOLDERS) or _is_cache(path))

    def _foreign_copy_of(self, path: str, top: Path) -> str | None:
        """Return the project's file of which `path` is a copy from another version than the one at `top`."""
        checkout, file = self._checkout, Path(path)
        is_gate = path.startswith(_GATE + os.sep) and not path.startswith(os.path.join(_GATE, "reference"))
        if (
            is_gate
            or path.startswith(disk.VIRTUAL_FOLDERS)
            or _matches(_TOOL_CACHES, path)
            or not file.is_file()
        ):
            return None
        if file.is_relative_to(top) and file.relative_to(top).as_posix() in self._names:
            return None
        if file.is_relative_to(checkout.home) and not file.is_relative_to(checkout.top):
            return None
        # The home folder, with a package manager's downloads, may lie in the working tree.
        if _matches(_PACKAGE_CACHES, path) and not file.match(".cargo/config*"):
            return None
        names = list(self._installed_from(file))
        for tree in self._trees:
            if file.is_relative_to(tree):
                name = file.relative_to(tree).as_posix()
                if tree != top and (
                    name in self._names or (tree == checkout.working_tree and checkout.is_todays(file))
                ):
                    names.append(name)
                break
        else:
            # Another clone of the project.
            clones = (
                one for one in file.parents if file.name in self._changed_by_name and (one / ".git").exists()
            )
            names += {file.relative_to(one).as_posix() for one in clones} & self._names
        other = checkout.top if top == checkout.working_tree else checkout.working_tree
        namesakes = self._changed_by_name.get(file.name, ())
        if not (names or namesakes):
            return None
        data = _data(file)
        # A copy of the other side's file, as `make install` leaves it.
        names += [name for name in namesakes if data and data.strip() and data == _data(other / name)]
        return next((name for name in names if _data(top / name) != data), None)

    def _installed_from(self, file: Path) -> Iterator[str]:
        """Yield the project's file of which `file`, in some folder of Python packages, is an install."""
        for site in file.parents:
            parts = file.relative_to(site).parts
            modules = (".".join(parts[:depth]).removesuffix(".py") for depth in range(1, len(parts) + 1))
            root = next(
                (self._checkout.packages[one] for one in modules if one in self._checkout.packages), None
            )
            name = Path(root or "", *parts).as_posix()
            if root is not None and name in self._names:
                is_package = len(parts) > 1 and not (site / "__init__.py").exists()
                is_standard = str(site) == os.path.dirname(os.path.realpath(os.__file__))
                if not is_standard and (is_package or site.name.endswith("-packages") or installed_in(site)):
                    yield name

    def _check_pins(self, used: Iterable[str], todays: Iterable[str]) -> None:
        """A package whose pin has changed must be the old one on the old side, and the new one today."""
        checkout = self._checkout
        if not self._pins:
            return
        remedy = (
            f"Say in {self._settings} how to install a version's own packages into its checkout, such as "
            'install = ["npm", "ci"] or install = ["uv", "sync"].'
        )
        if checkout.has_installed:
            remedy = (
                f"The `install` in {self._settings} has run, but did not put that package where it is found "
                "first. Have it install that too. For Python, have it make a `.venv` in the checkout."
            )
        shared = {package_of(path) for path in used if not checkout.is_own(path)}
        if not system.can_trace():
            lent = (name for name in checkout.lent if name.endswith("/package.json"))
            shared |= {
                package_of(str(checkout.top / name))
                for name in lent
                if not checkout.is_own(str(checkout.top / name))
            }
        for name, _ in sorted(filter(None, shared)):
            if name in self._pins:
                raise Refusal(f"uses today's {name}, but {self._pins[name][0]} pins it differently.", remedy)
        for name, version in sorted(filter(None, set(map(package_of, todays)))):
            file, then, now = self._pins.get(name, ("", "", ""))
            exact = re.compile(rf'(==|"){re.escape(version)}(?![\w.])')
            if exact.search(then) and re.search(r'==|"version"', now) and not exact.search(now):
                raise Refusal(
                    f"cannot be compared with today's, which still uses {name} {version}.",
                    f"Install what {file} now pins.",
                )

    def _check_shared_programs(self) -> None:
        """Refuse an installed or lent program that both sides run, if a changed source is never opened.

        The program may have been built from that source.
        """
        checkout, old = self._checkout, self._old
        used = (
            path for path in old.called["used"] - old.built["wrote"] if path.startswith(str(checkout.top))
        )
        lent = (
            Path(path) for path in used if not checkout.is_own(path) and not _matches(_NOT_MADE_HERE, path)
        )
        programs = {str(path) for path in lent if is_code(path)}
        programs |= {path for path in old.called["ran"] if not checkout.is_own(path) and _is_installed(path)}
        programs = {path for path in programs if os.path.basename(path) not in self._tools}
        if not programs:
            return
        opened = old.called["used"] | old.built["used"]
        sources = (
            name for name in checkout.changed if name in checkout.committed and not NO_SOURCES.search(name)
        )
        for name in sources:
            file = checkout.top / name
            may_be_case = file.is_relative_to(old.folder) and not is_code(file)
            if str(file) not in opened and not may_be_case:
                program = min(programs).replace(str(checkout.top), str(checkout.working_tree))
                tools = " ".join([*self._tools, os.path.basename(program)])
                raise Refusal(
                    f"runs the same {program} as today's, and never opens {name}, which has changed. "
                    "The one may be made from the other.",
                    f"{_BY_ITS_PATH} If it is only a tool that your program uses, say so in the subject: "
                    f'env = {{ {TOOLS} = "{tools}" }}',
                )

    def _only_in_working_tree(self, path: str) -> str | None:
        """Return the name of a file that the checkout was asked for and lacks, and the working tree has."""
        checkout = self._checkout
        if not path.startswith(f"{checkout.top}{os.sep}") or os.path.lexists(path):
            return None
        name = Path(path).relative_to(checkout.top).as_posix()
        return (
            name if (checkout.working_tree / name).exists() and not _TOOL_CACHES.search(f"/{name}") else None
        )

    def _added_or_deleted_in(self, folder: str) -> str | None:
        """Return a file of a working tree's folder that was added or deleted since the commit, if any."""
        checkout = self._checkout
        inside = (name for name in checkout.changed if str((checkout.working_tree / name).parent) == folder)
        return next(
            (name for name in inside if (name in checkout.todays) != (name in checkout.committed)), None
        )

    def _lend_remedy(self, name: str) -> str:
        """Return the remedy for an ignored file. It names the highest folder that git has nothing of."""
        folders = (one.as_posix() for one in reversed(Path(name).parents[:-1]))
        name = next(
            (one for one in folders if not any(own.startswith(f"{one}/") for own in self._names)), name
        )
        return (
            f"If it is made from the project's files, give the subject a `build` that makes it. If not, "
            f'let the old side have a copy: add lend = ["{name}"] to {self._settings}.'
        )

    @cached_property
    def _names(self) -> set[str]:
        return set(self._checkout.names)

    @cached_property
    def _build_folders(self) -> tuple[str, ...]:
        folders = shared_build_folders(self._checkout.working_tree, os.environ)
        return tuple(os.path.realpath(os.environ[name]) + os.sep for name in folders)

    @cached_property
    def _changed_by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self._checkout.changed:
            if name in self._checkout.committed and name in self._checkout.todays:
                found[os.path.basename(name)].append(name)
        return found

    @cached_property
    def _trees(self) -> list[Path]:
        """The repository's working trees and the checkout, the innermost first."""
        checkout = self._checkout
        rows = (git.ask(checkout.working_tree, "worktree", "list", "--porcelain") or "").splitlines()
        others = {Path(row[9:]).resolve() for row in rows if row.startswith("worktree ")}
        return sorted({checkout.top, checkout.working_tree, *others}, key=lambda tree: -len(tree.parts))

    @cached_property
    def _pins(self) -> dict[str, tuple[str, str, str]]:
        """For each package whose pin has changed: the file, and what it said then and says now."""
        checkout = self._checkout
        found = changed_pins(checkout.top, checkout.working_tree, checkout.changed)
        return {one: (name, "", "") for name in checkout.changed if (one := patched_package(name))} | found


def _data(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


def _is_installed(program: str) -> bool:
    """Whether a program is one that a user installs, and neither the system's nor a language's own."""
    if (
        program.startswith(disk.SYSTEM_FOLDERS)
        or _matches(_TOOLCHAIN, program)
        or "node_modules" in Path(program).parts
    ):
        return False
    # A console script runs a Python, whose imports are redirected and which reports what it uses.
    with suppress(OSError), open(program, "rb") as file:
        start = file.read(300)
        is_script = (
            start.startswith(b"#!")
            and b"python" in start
            and os.path.exists(f"{os.path.dirname(program)}/python")
        )
        return not (is_script or INTERPRETER.fullmatch(os.path.basename(program)))
    return False


def _is_cache(path: str) -> bool:
    return _matches(_TOOL_CACHES, path) or _matches(_PACKAGE_CACHES, path)


def _matches(pattern: re.Pattern[str], path: str) -> bool:
    """Whether a pattern that is written with slashes is found in a path."""
    return bool(pattern.search(path.replace(os.sep, "/")))
