"""Running the session again with the base's code, to see what that skips or xfails.

It runs twice. A checkout has all of the base's files, but a test may skip there only because it lies
elsewhere. The working tree is the right place, but there only the Python modules can be the base's.
"""

import json
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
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
            alike = {
                key: (how, reason.replace(str(checkout.top), str(checkout.working_tree)))
                for key, (how, reason) in excuses(session.in_checkout(items.values())).items()
                if how in today.get(items[key], ())[:1] and not session.may_lack_package(reason)
            }
            here = excuses(session.in_place(items[key] for key in alike)) if alike else {}
            return {key for key, excuse in alike.items() if here.get(key) == excuse}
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
        env |= {name: own[name] for name in ("PYTHONPATH", "TRACEEVAL_COPY")}
        words = [
            str(checkout.moved(Path(word))) if os.path.isabs(word) else checkout.moved_in(word)
            for word in given.arguments
        ]
        return record(asked, sys.executable, folder, env, [*words, f"--rootdir={rootdir}"])

    def in_place(self, items: Iterable[str]) -> Recording:
        """Run only these items in the working tree, under the `InPlace` of `versions/startup/`."""
        checkout, given = self._checkout, self._given
        changed = [name for name in checkout.changed if name.endswith(".py")]
        sources = {str(checkout.working_tree / name): "" for name in changed}
        for name in checkout.committed.intersection(changed):
            sources[str(path := checkout.working_tree / name)] = old = str(checkout.top / name)
            if path.is_relative_to(self._then):
                sources[str(self._today / path.relative_to(self._then))] = old
        file = checkout.home / "in-place.json"
        file.write_text(json.dumps([str(checkout.working_tree), str(checkout.top), sources]), "ascii")
        asked = self._opened.versions.recording(set(items), self._opened.suite.folder)
        # To rewrite a module's asserts, pytest would read today's file itself.
        words = [*given.arguments, "--assert=plain"]
        env = self._env | {"TRACEEVAL_IN_PLACE": str(file)}
        return record(replace(asked, in_context=False), sys.executable, given.folder, env, words)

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
