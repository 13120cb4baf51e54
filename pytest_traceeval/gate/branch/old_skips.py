"""Finding the skips and xfails that the base makes too.

The base runs twice. A checkout has all of its files, but a test may skip there only because it lies
elsewhere. The working tree is the right place, but there no program may run and no file change, so programs
give the answers that they gave in the checkout.

Those may be wrong for the working tree. So a skip that may rest on one is tried with other answers: with each
failure turned into a success, and with what the programs answer today. If only the branch skips, it is new.
"""

import os
import pickle
import re
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from ...errors import TraceevalError
from ...runs.git.base import Base
from ...versions.checkout import Checkout
from ...versions.sessions.running import Recording
from ..options import TodaysSession
from ..state import OpenSuite
from .base_session import BaseSession


def excused_alike(
    base: Base, opened: OpenSuite, reached: Mapping[str, bool], todays: TodaysSession
) -> set[str]:
    """Return the keys whose tests the base skips or xfails too, with the same reason in both of its runs.

    `reached` says whether today's test came to each check. Raises TraceevalError if the base cannot run.
    """
    try:
        with closing(Checkout(base.tree)) as checkout:
            session = BaseSession(base, opened, reached, todays, checkout)
            items = {key: opened.versions.item_of(key) for key in reached}
            today = todays.excuses.get(opened.suite.name, {})
            return _Comparison(session, checkout, items, reached).old_skips(today)
    except OSError as error:
        raise TraceevalError(str(error)) from None


class _Comparison:
    def __init__(
        self, session: BaseSession, checkout: Checkout, items: dict[str, str], reached: Mapping[str, bool]
    ) -> None:
        """`items` has the test of each key."""
        self._session, self._checkout, self._items, self._reached = session, checkout, items, reached
        self._first = _checked(session.in_checkout(items.values()))

    def old_skips(self, today: Mapping[str, tuple[str, str]]) -> set[str]:
        """`today` says of each test whether it is skipped or xfailed, and why."""
        session, checkout, items = self._session, self._checkout, self._items
        alike = {
            key: (how, reason.replace(str(checkout.top), str(checkout.working_tree)))
            for key, (how, reason) in self._excuses(self._first).items()
            if how in today.get(items[key], ())[:1] and not session.may_lack_package(reason)
        }
        if not alike:
            return set()
        here = self._excuses(_checked(self._in_place(alike)))
        askers = {key: self._askers(key) for key in alike if here.get(key) == alike[key]}
        certain = {key for key, files in askers.items() if not files}
        doubtful = {
            key: files
            for key, files in askers.items()
            if files and alike[key] == today[items[key]] and not session.has_changed(key, files)
        }
        if doubtful and (failed := _turn_failures_into_successes(checkout.home / "answers")):
            if _names_a_changed_file(failed, checkout):
                return certain
            self._drop_new(doubtful, "InPlace")
        if doubtful:
            self._drop_new(doubtful, "Today")
        return certain | doubtful.keys()

    def _drop_new(self, doubtful: dict[str, set[Path]], guard: str) -> None:
        """Run both versions with other answers. A version that these crash counts as not skipping."""
        (self._checkout.home / "doubts").unlink()
        keys = set(doubtful)
        if skipped := keys & self._excuses(self._in_place(keys, guard, todays_code=True)).keys():
            # Today's test may skip before it asks what the base asked.
            unasked = {
                key for key in skipped if doubtful[key] - self._askers(key) - {self._checkout.working_tree}
            }
            for key in unasked | (skipped - self._excuses(self._in_place(keys)).keys()):
                del doubtful[key]

    def _in_place(self, keys: Iterable[str], guard: str = "InPlace", todays_code: bool = False) -> Recording:
        asked = {self._items[key] for key in keys}
        in_context = bool(asked & self._first.skip_themselves)
        return self._session.in_place(asked, guard, in_context=in_context, todays_code=todays_code)

    def _askers(self, key: str) -> set[Path]:
        return self._session.askers(key, in_context=self._items[key] in self._first.skip_themselves)

    def _excuses(self, done: Recording) -> dict[str, tuple[str, str]]:
        return {
            key: done.excuses[item]
            for key, item in self._items.items()
            if item in done.excuses and (self._reached[key] or key not in done.checks)
        }


def _checked(done: Recording) -> Recording:
    """Return the recording. Raises TraceevalError if an error kept its session from collecting any test."""
    if not done.tags and done.errors:
        raise TraceevalError(next(iter(done.errors.values())))
    return done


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
