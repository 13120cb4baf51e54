"""Running the session again with the base's code, to see what that skips or xfails.

It runs twice. A checkout has all of the base's files, but a test may skip there only because it lies
elsewhere. The working tree is the right place, but there no program may run and no file change, so programs
give the answers that they gave in the checkout.

A program may have failed only because it ran in the checkout. So if one failed, both versions run in the
working tree as if it had succeeded. A skip that only the branch still makes is new.
"""

import json
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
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
    """Return the keys whose tests the base skips or xfails too, with the same reason in both of its runs.

    `reached` says whether today's test came to each check. Raises TraceevalError if the base cannot run.
    """
    items = {key: opened.versions.item_of(key) for key in reached}
    today = todays.excuses.get(opened.suite.name, {})

    def excuses(done: Recording) -> dict[str, tuple[str, str]]:
        unjudged = (key for key in items if reached[key] or key not in done.checks)
        return {key: done.excuses[items[key]] for key in unjudged if items[key] in done.excuses}

    try:
        with closing(Checkout(base.tree)) as checkout:
            session = _BaseSession(base, opened, reached, todays, checkout)
            first = _checked(session.in_checkout(items.values()))
            alike = {
                key: (how, reason.replace(str(checkout.top), str(checkout.working_tree)))
                for key, (how, reason) in excuses(first).items()
                if how in today.get(items[key], ())[:1] and not session.may_lack_package(reason)
            }
            if not alike:
                return set()
            asked = {items[key] for key in alike}
            in_place = partial(session.in_place, asked, in_context=bool(asked & first.skip_themselves))
            here = excuses(_checked(in_place()))
            certain, doubtful = set(), set()
            for key in (key for key in alike if here.get(key) == alike[key]):
                askers = session.askers(key, in_context=items[key] in first.skip_themselves)
                if not askers:
                    certain.add(key)
                elif alike[key] == today[items[key]] and not session.has_changed(key, askers):
                    doubtful.add(key)
            if doubtful and (failed := _turn_failures_into_successes(checkout.home / "answers")):
                if _names_a_changed_file(failed, checkout):
                    return certain
                # A made-up answer may crash either version, which then counts as not skipping.
                if still_skipped := doubtful & excuses(in_place(todays_code=True)).keys():
                    doubtful -= still_skipped - excuses(in_place()).keys()
            return certain | doubtful
    except OSError as error:
        raise TraceevalError(str(error)) from None


def _checked(done: Recording) -> Recording:
    """Return the recording. Raises TraceevalError if an error kept its session from collecting any test."""
    if not done.tags and done.errors:
        raise TraceevalError(next(iter(done.errors.values())))
    return done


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

    def in_place(self, items: set[str], *, in_context: bool, todays_code: bool = False) -> Recording:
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
        (temporary := checkout.home / "in-place").mkdir(exist_ok=True)
        env = self._env | self._under("InPlace", {} if todays_code else sources) | {"TMPDIR": str(temporary)}
        return record(asked, sys.executable, given.folder, env, words)

    def askers(self, key: str, *, in_context: bool) -> set[Path]:
        """Return the files that ran a program, whose answer may be wrong and may have caused this skip."""
        checkout, own = self._checkout, self._opened.cases.find(key).file.resolve()
        askers: set[Path] = set()
        for line in (checkout.home / "doubts").read_bytes().splitlines():
            test, files = json.loads(line)
            asked = set(map(Path, files))
            # A test's body cannot affect a mark, and seldom affects the skips of another file.
            if not test.endswith("(call)") or (in_context and asked & {own, checkout.working_tree}):
                askers |= asked
        return askers

    def has_changed(self, key: str, askers: Collection[Path]) -> bool:
        """Whether the branch has changed one of the `askers`, the test's file or one of its conftests."""
        checkout, own = self._checkout, self._opened.cases.find(key).file.resolve()
        deciding = {*askers, own, *(folder / "conftest.py" for folder in own.parents)}
        changed = (checkout.working_tree / name for name in checkout.changed)
        return any(deciding & {one, *one.parents} for one in changed)

    def _under(self, name: str, *more: object) -> dict[str, str]:
        """Return the variable that puts a session under a class of `traceeval_in_place.py`."""
        checkout = self._checkout
        file, places = checkout.home / name, (checkout.working_tree, checkout.top, checkout.home)
        file.write_text(json.dumps([name, *map(str, places), *more]), "ascii")
        return {"TRACEEVAL_BASE_SESSION": str(file)}

    def may_lack_package(self, reason: str) -> bool:
        """Whether the base may have skipped only because it ran with today's packages, and not its own."""
        return any(not now or name in plain_name(reason) for name, (_, _, now) in self._pins.items())


def _turn_failures_into_successes(answers: Path) -> list[str]:
    """Rewrite the answers that `traceeval_in_place.py` has kept. Return the commands that had failed."""
    kept, failed = [], []
    with suppress(FileNotFoundError, EOFError), answers.open("rb") as file:
        while True:
            command, data = pickle.load(file)
            if (success := _as_success(command, data)) is not None:
                failed.append(command)
                data = pickle.dumps(success)
            kept.append(pickle.dumps((command, data)))
    answers.write_bytes(b"".join(kept))
    return failed


def _as_success(command: str, data: bytes) -> object:
    """Return a failed program's answer with exit code 0. None if it succeeded, or is not on the PATH."""
    try:
        answer = pickle.loads(data)
    except Exception:
        # A test has replaced what the function calls, so this is no program's answer.
        return None
    if isinstance(answer, FileNotFoundError) and not os.path.dirname(answer.filename or "./"):
        return None
    if not getattr(answer, "returncode", answer):
        return None
    if not command.startswith("('subprocess.run'"):
        return 0
    return subprocess.CompletedProcess((), 0, *(getattr(answer, name, b"") for name in ("stdout", "stderr")))


def _names_a_changed_file(commands: Iterable[str], checkout: Checkout) -> bool:
    """Whether a command may run or read a file that the branch changed, and so fail today for a new cause."""
    text, names = "\n".join(commands), {Path(name).name for name in checkout.changed}
    return any(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", text) for name in names)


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
