"""Running today's session again with the base's code, in a checkout or in the working tree."""

import json
import os
import pickle
import re
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ...runs.git.base import Base
from ...versions.checkout import Checkout, is_environment
from ...versions.files import ignored_in
from ...versions.pins import changed_pins, plain_name
from ...versions.sessions.running import Recording, record
from ..options import TodaysSession
from ..state import OpenSuite

_NOT_INHERITED = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GITHUB_STEP_SUMMARY")
_CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".git")


class BaseSession:
    """Today's command line, environment and ignored files, with the base's code."""

    def __init__(
        self, base: Base, opened: OpenSuite, keys: Collection[str], given: TodaysSession, checkout: Checkout
    ) -> None:
        self._base, self._opened, self._given, self._checkout = base, opened, given, checkout
        variables = opened.options.variables or os.environ
        self._env = {name: text for name, text in variables.items() if name not in _NOT_INHERITED}
        self._today = self._then = today = opened.suite.project.rootdir.resolve()
        files = {opened.cases.find(key).file.resolve() for key in keys}
        if not any(path.is_relative_to(today) and base.tree.has(path) for path in files):
            # The project may have moved, and its store with it.
            moved = Path(os.path.normpath(base.store / os.path.relpath(today, opened.store.folder.resolve())))
            self._then = moved if checkout.owns(moved) else today
        self._pins = changed_pins(checkout.top, checkout.working_tree, checkout.changed)

    def in_checkout(self, items: Iterable[str]) -> Recording:
        """Run these items in the checkout."""
        checkout, given = self._checkout, self._given
        asked = self._opened.versions.recording(set(items), checkout.moved(self._base.folder))
        if not checkout.owns(self._then) or not (rootdir := checkout.moved(self._then)).is_dir():
            return asked
        checkout.lend(_ignored(checkout))
        folder = checkout.moved(self._then / os.path.relpath(given.folder.resolve(), self._today))
        if not (folder.is_relative_to(checkout.top) and folder.is_dir()):
            folder = rootdir
        # An editable install would lead the base's tests to today's modules. The other variables stay,
        # since a test may skip if something in the home folder is missing.
        own = checkout.variables(self._env)
        env = {name: checkout.moved_in(text) for name, text in self._env.items()}
        env |= {name: own[name] for name in ("PYTHONPATH", "TRACEEVAL_COPY")} | self._under("Session")
        words = [
            str(checkout.moved(Path(word))) if os.path.isabs(word) else checkout.moved_in(word)
            for word in given.arguments
        ]
        return record(asked, sys.executable, folder, env, [*words, f"--rootdir={rootdir}"])

    def in_place(self, items: set[str], *, in_context: bool) -> Recording:
        """Run these items in the working tree. `in_context` runs the tests before them too."""
        checkout, given = self._checkout, self._given
        sources = {str(checkout.working_tree / name): "" for name in checkout.changed}
        for name in checkout.committed.intersection(checkout.changed):
            sources[str(path := checkout.working_tree / name)] = old = str(checkout.top / name)
            if path.is_relative_to(self._then):
                sources[str(self._today / path.relative_to(self._then))] = old
        asked = self._opened.versions.recording(items, self._opened.suite.folder)
        asked.in_context, asked.calls_subject = asked.in_context and in_context, False
        # To rewrite a module's asserts, pytest would read today's file itself.
        words = [*given.arguments, "--assert=plain"]
        # The usual temporary folder may hold the working tree, and then takes no new file.
        (temporary := checkout.home / "in-place").mkdir()
        (checkout.home / "todays-answers").write_bytes(b"".join(map(pickle.dumps, given.answers)))
        folders = [str(temporary), tempfile.gettempdir(), str(given.folder / (given.basetemp or temporary))]
        guard = self._under("InPlace", sources, *folders, *map(os.path.realpath, folders))
        env = self._env | guard | {"TMPDIR": str(temporary)}
        return record(asked, sys.executable, given.folder, env, words)

    def is_beyond_doubt(self, key: str, *, in_context: bool, is_reworded: bool) -> bool:
        """Whether the run in place shows what the base would do there.

        If the skip may rest on a program's answer, the branch must not have changed the question.
        """
        checkout, own = self._checkout, self._opened.cases.find(key).file.resolve()
        item, askers = self._opened.versions.item_of(key), set[Path]()
        for line in (checkout.home / "doubts").read_bytes().splitlines():
            test, files, sort, command = json.loads(line)
            asked = set(map(Path, files))
            # A test's body cannot affect a mark, and seldom affects the skips of another file.
            if test.endswith("(call)") and not (in_context and asked & {own, checkout.working_tree}):
                continue
            # A refusal may pass for a missing program, and today's answer may be a changed script's.
            is_near = not test or test.startswith(item)
            is_unknown = sort == "unasked" or (is_near and (sort or self._names_a_change(command)))
            askers |= {checkout.working_tree} if asked and is_unknown else asked
        deciding = {*askers, own, *(folder / "conftest.py" for folder in own.parents)}
        changed = (checkout.working_tree / name for name in checkout.changed)
        return not askers or not (is_reworded or any(deciding & {one, *one.parents} for one in changed))

    def _names_a_change(self, command: str) -> bool:
        names = (Path(name).name for name in self._checkout.changed)
        return any(
            re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", command)
            for name in names
            if name in command
        )

    def _under(self, name: str, *more: object) -> dict[str, str]:
        """Return the variable that puts a session under a class of `traceeval_in_place.py`."""
        checkout = self._checkout
        file, places = checkout.home / name, (checkout.working_tree, checkout.top, checkout.home)
        file.write_text(json.dumps([name, *map(str, places), *more]), "ascii")
        return {"TRACEEVAL_BASE_SESSION": str(file)}

    def may_lack_package(self, reason: str) -> bool:
        """Whether the base may have skipped only because it ran with today's packages, and not its own."""
        return any(not now or name in plain_name(reason) for name, (_, _, now) in self._pins.items())


def _ignored(checkout: Checkout) -> Iterator[str]:
    """Yield the ignored files to copy. If a build were missing, a new skip could pass for an old one."""
    waiting = ignored_in(top := checkout.working_tree)
    for path in waiting:
        if path.name in _CACHES or is_environment(path) or checkout.home.is_relative_to(path):
            continue
        if inside := path.is_dir() and not path.is_symlink() and list(path.iterdir()):
            waiting += inside
        else:
            yield path.relative_to(top).as_posix()
