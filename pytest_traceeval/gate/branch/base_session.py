"""Running the session again with the base's code, to see what that skips or xfails.

It runs twice. A checkout has all of the base's files, but a test may skip there only because it lies
elsewhere. The working tree is the right place, but there no program may run and no file change.
"""

import json
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path

from ...errors import TraceevalError
from ...runs.git.base import Base
from ...versions.checkout import Checkout, is_environment
from ...versions.files import ignored_in
from ...versions.pins import changed_pins, plain_name
from ...versions.sessions.running import Recording, record
from ..options import TodaysSession
from ..state import OpenSuite

_NOT_INHERITED = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GITHUB_STEP_SUMMARY")
_CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".git")


def excused_alike(
    base: Base, opened: OpenSuite, reached: Mapping[str, bool], todays: TodaysSession
) -> set[str]:
    """Return the keys that the base excuses as today's session did, and for one reason in both places.

    `reached` says of each key whether today's test came to it. Raises TraceevalError if the base cannot run.
    """
    items = {key: opened.versions.item_of(key) for key in reached}
    today = todays.excuses.get(opened.suite.name, {})

    def excuses(done: Recording) -> dict[str, tuple[str, str]]:
        if not done.tags and done.errors:
            raise TraceevalError(next(iter(done.errors.values())))
        unjudged = (key for key in items if reached[key] or key not in done.checks)
        return {key: done.excuses[items[key]] for key in unjudged if items[key] in done.excuses}

    try:
        with closing(Checkout(base.tree)) as checkout:
            session = _BaseSession(base, opened, reached, todays, checkout)
            first = session.in_checkout(items.values())
            alike = {
                key: (how, reason.replace(str(checkout.top), str(checkout.working_tree)))
                for key, (how, reason) in excuses(first).items()
                if how in today.get(items[key], ())[:1] and not session.may_lack_package(reason)
            }
            if not alike:
                return set()
            asked = {items[key] for key in alike}
            here = excuses(session.in_place(asked, in_context=bool(asked & first.skip_themselves)))
            return {
                key
                for key, excuse in alike.items()
                if here.get(key) == excuse
                and session.is_beyond_doubt(
                    key,
                    in_context=items[key] in first.skip_themselves,
                    is_reworded=excuse != today[items[key]],
                )
            }
    except OSError as error:
        raise TraceevalError(str(error)) from None


class _BaseSession:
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
        # An editable install would lead the base's tests to today's modules. All else is as it is today,
        # since a test may skip for want of something in the home folder.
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
        env = self._env | self._under("InPlace", sources) | {"TMPDIR": str(temporary)}
        return record(asked, sys.executable, given.folder, env, words)

    def is_beyond_doubt(self, key: str, *, in_context: bool, is_reworded: bool) -> bool:
        """Whether the run in place shows what the base would do there.

        A program's answer came from the checkout, or was refused. Then the code that asked must be unchanged.
        """
        checkout, own = self._checkout, self._opened.cases.find(key).file.resolve()
        askers: set[Path] = set()
        for line in (checkout.home / "doubts").read_bytes().splitlines():
            test, files = json.loads(line)
            asked = set(map(Path, files))
            # A test's body has no say in a mark, and little in the skips of another file.
            if not test.endswith("(call)") or (in_context and asked & {own, checkout.working_tree}):
                askers |= asked
        deciding = {*askers, own, *(folder / "conftest.py" for folder in own.parents)}
        changed = (checkout.working_tree / name for name in checkout.changed)
        return not askers or not (is_reworded or any(deciding & {one, *one.parents} for one in changed))

    def _under(self, name: str, *more: object) -> dict[str, str]:
        """Return the variable that puts a session under a class of `traceeval_in_place.py`."""
        checkout = self._checkout
        file, places = checkout.home / name, (checkout.working_tree, checkout.top, checkout.home)
        file.write_text(json.dumps([name, *map(str, places), *more]), "ascii")
        return {"TRACEEVAL_BASE_SESSION": str(file)}

    def may_lack_package(self, reason: str) -> bool:
        """The base ran with today's packages, so it may have skipped for want of one that it had pinned."""
        return any(not now or name in plain_name(reason) for name, (_, _, now) in self._pins.items())


def _ignored(checkout: Checkout) -> Iterator[str]:
    """A test may skip for want of an ignored file, such as a build. That must not pass for an old skip."""
    waiting = ignored_in(top := checkout.working_tree)
    for path in waiting:
        if path.name in _CACHES or is_environment(path) or checkout.home.is_relative_to(path):
            continue
        if inside := path.is_dir() and not path.is_symlink() and list(path.iterdir()):
            waiting += inside
        else:
            yield path.relative_to(top).as_posix()
