"""Noticing a committed script that only hands the work to a program installed outside the repository.

Such a program is the same for both versions, and may have been built from today's code.
"""

import os
import re
import shutil
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path

from ..subjects.commands.command import INTERPRETER, SCRIPTS
from .commit import CommittedSubject
from .copy import NODE_MODULES, Copy, expanded, is_shell_script
from .files import read_text
from .redirect import (
    ISOLATED,
    PYTHON,
    SYSTEM_FOLDERS,
    check_not_isolated,
    launchers_of,
    search_path,
    todays_programs,
)
from .sources import COMPILED

_WORD = re.compile(r"(?:\$\{HOME\}|\$HOME|~)?[\w./+-]+")
_NAMED_AFTER = {
    "Makefile": r"-o +(\S*/)?",
    "CMakeLists.txt": r"add_executable\(\s*",
    "Cargo.toml": r'^name *= *"',
    "go.mod": r"^module (\S*/)?",
    "package.json": r'"(name"\s*:\s*|bin"\s*:\s*\{[^}]*)"',
}
"""For each build file, what stands before the name of a program that it makes."""


class Wrapper:
    """The files that a subject's settings name, the scripts that those name, and what they all call."""

    def __init__(self, old: CommittedSubject, copy: Copy) -> None:
        """`copy` holds the commit's files. Raises TraceevalError for a script that cannot be redirected."""
        self._spec, self._names, self._named, self._copy = old.spec, old.names, old.named, copy
        self.files = [name for name in old.named if (copy.top / name).is_file()]
        """From the top of the repository."""
        argv = (*old.spec.command, *old.spec.server)
        names = {os.path.basename(name) for name in self.files}
        # What stands before the subject's first file runs that file, and what stands after is given to it.
        runners = list(takewhile(lambda word: os.path.basename(word) not in names, argv))
        words = set(argv[len(runners) :])
        for name in self.files:
            text = read_text(copy.top / name)
            body = re.sub(r"\A#!.*", "", text)
            check_not_isolated(text if is_shell_script(name, text) else text.removesuffix(body), name)
            words.update(_WORD.findall(body))
            called = {os.path.basename(word) for word in words}
            others = (one for one in old.names if os.path.basename(one) in called and one not in self.files)
            self.files += [one for one in others if read_text(copy.top / one).startswith("#!")]
        # A script may call a program through a variable.
        words.update(value for value in old.spec.env.values() if _WORD.fullmatch(value))
        self._installed = cache(self._find_installed)
        self._programs = {
            word: found for word in sorted({*words, *runners}) if (found := self._installed(word))
        }
        self._called = {self._programs[word] for word in words if word in self._programs}
        self.on_path = {word: program for word, program in self._programs.items() if os.sep not in word}
        """The installed programs that the subject may start by name."""

    def installed_among(self, started: Iterable[str]) -> list[str]:
        """Return those of these programs that are installed. One that is named by its path always counts."""
        words = {*started, *self._programs.keys() - self.on_path.keys()}
        return [found for word in words if (found := self._installed(word))]

    def is_runner(self, program: str) -> bool:
        """Whether a program is given the subject's file to run, as `jq` is, and is not called from one."""
        return program in self._programs.values() and program not in self._called

    def source_of(self, program: str) -> str | None:
        """Return a file of the repository that seems to make a program, as `tool.c` makes `tool`.

        Whatever its name, so does a changed script if the program holds most of its lines.
        """
        name = os.path.basename(program)
        forms = [f"/{stem}{ending}" for stem in (name, f"{name}/main") for ending in COMPILED]
        for one in self._names:
            if f"/{one}".endswith((f"/{name}", *forms)) and one not in self._named:
                return one
            before = _NAMED_AFTER.get(os.path.basename(one))
            text = read_text(self._copy.checkout / one) if before else ""
            if text and re.search(rf"{before}{re.escape(name)}(?![\w.-])", text, re.MULTILINE):
                return one
        lines = _lines_of(Path(program))
        scripts = self._scripts if lines else []
        return next((one for one, own in scripts if 2 * len(own & lines) > len(own)), None)

    @cached_property
    def _scripts(self) -> list[tuple[str, set[str]]]:
        """Today's scripts that differ from the commit's, each with its lines."""
        copy = self._copy
        names = (one for one in self._names if one.endswith(SCRIPTS) or "." not in os.path.basename(one))
        return [(one, _lines_of(copy.checkout / one)) for one in names if copy.differs(one)]

    @staticmethod
    def is_isolated(program: str) -> bool:
        """Whether a program is a script whose Python ignores PYTHONPATH, as those of pipx do."""
        return bool(ISOLATED.search("\n".join(read_text(Path(program)).splitlines()[:2])))

    def _find_installed(self, word: str) -> str | None:
        """The program that a word names, unless it is the system's, or is led into the copy anyway."""
        search, path = search_path(self._spec), expanded(word)
        is_relative = os.sep in path and not os.path.isabs(path)
        found = None if is_relative else shutil.which(path, path=search)
        if not found or not os.path.isabs(found) or found.startswith(SYSTEM_FOLDERS):
            return None
        if any(word in led_in(self._copy.checkout, search) for led_in in (todays_programs, launchers_of)):
            return None
        real, name = Path(found).resolve(), os.path.basename(found)
        is_lent = real.is_relative_to(self._copy.checkout) and NODE_MODULES in real.parts
        if is_lent or self._copy.moved(Path(found)) != Path(found) or real.is_relative_to(self._copy.home):
            return None
        if PYTHON.fullmatch(name):
            return None
        if self.source_of(found):
            return found
        if INTERPRETER.fullmatch(name):
            return None
        # A console script: its `#!` line, or the line below for a long path, names its Python.
        start = "\n".join(read_text(real).splitlines()[:2])
        if start.startswith("#!") and "python" in start:
            return found if self.is_isolated(found) else None
        return None if shutil.which(name, path=os.pathsep.join(SYSTEM_FOLDERS)) else found


def _lines_of(script: Path) -> set[str]:
    """The lines that say something, unlike comments, `#!`, `fi` and `}`."""
    lines = map(str.strip, read_text(script).splitlines())
    return {line for line in lines if len(line) > 4 and not line.startswith(("#", "//"))}
