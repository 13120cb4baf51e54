"""A Python subject called in this very process, for a debugger or for speed."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..values.canonical import compact
from .answer import Answer, Calls, Request, timed_out, too_large
from .invocation import Invocation, unstarted
from .replies import from_helper
from .spec import Launch


class _Overdue(BaseException):
    """Not an Exception, so that a subject's own `except Exception` lets it through."""


class Local:
    def __init__(self, launch: Launch, *, timed: bool) -> None:
        self._launch = launch
        self._timed = timed
        self._invocation: Invocation | None = None

    def call(self, request: Request, repeat: int) -> Calls:
        home = os.getcwd()
        os.chdir(self._launch.folder)
        try:
            with self._launch.imports:
                return self._call(compact(request.input), repeat)
        finally:
            os.chdir(home)

    def close(self) -> None:
        """It has no process."""

    def _call(self, text: str, repeat: int) -> Calls:
        launch = self._launch
        if self._invocation is None:
            try:
                self._invocation = Invocation(launch.python_settings(), launch.imports.load)
            except (Exception, SystemExit) as error:
                return Calls(((from_helper(unstarted(error)),),), exception=error)
        answers: list[Answer] = []
        known: dict[str, Answer] = {}
        try:
            with self._alarm() as armed:
                for call in range(repeat):
                    if armed:
                        signal.setitimer(signal.ITIMER_REAL, launch.timeout)
                    line = self._invocation.reply(text, call == 0)
                    if line not in known:
                        known[line] = (
                            too_large(launch.max_bytes) if len(line) > launch.max_bytes else from_helper(line)
                        )
                    answers.append(known[line])
        except _Overdue:
            answers.append(timed_out(launch.timeout))
        except SystemExit as stop:
            answers.append(Answer("crash", message=f"exited with code {stop.code} before it answered"))
        return Calls((tuple(answers),), "", self._invocation.mutated, self._invocation.exception)

    @contextmanager
    def _alarm(self) -> Iterator[bool]:
        """Borrow SIGALRM, and give it back with the time that its owner (pytest-timeout) had left."""
        if not self._timed or threading.current_thread() is not threading.main_thread():
            yield False
            return
        started = time.monotonic()
        left, interval = signal.setitimer(signal.ITIMER_REAL, 0)
        handler = signal.signal(signal.SIGALRM, _interrupt)
        try:
            yield True
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler)
            if left:
                signal.setitimer(signal.ITIMER_REAL, max(left - (time.monotonic() - started), 1e-6), interval)


def _interrupt(*_: object) -> None:
    raise _Overdue
