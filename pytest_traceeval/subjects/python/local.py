"""A Python subject that is called in this process, for a debugger or for speed."""

import io
import os
import sys
from contextlib import nullcontext

from ...values.canonical import compact
from ..answer import Answer, Calls, Request, timed_out
from ..process.native import native
from ..process.system import system
from ..replies import from_helper
from ..spec import Launch
from ..variables import WITHHELD, set_variables
from .invocation import Invocation, unstarted


class _Overdue(BaseException):
    """Not an Exception, so that a subject's own `except Exception` lets it through."""


class Local:
    """Calls a Python function in this process, with the folder, `env` and imports that a helper has."""

    def __init__(self, launch: Launch, *, timed: bool) -> None:
        self._launch = launch
        self._timed = timed
        self._invocation: Invocation | None = None

    def call(self, request: Request, repeat: int) -> Calls:
        home, env = os.getcwd(), {native(name): native(one) for name, one in self._launch.spec.env.items()}
        before = {name: os.environ.get(name) for name in (*WITHHELD, *env)}
        os.chdir(self._launch.folder)
        set_variables({**dict.fromkeys(WITHHELD), **env})
        stdin = sys.stdin
        if self._timed:
            # pytest's stand-in for stdin raises, which would pass for the subject's own error.
            sys.stdin = io.TextIOWrapper(io.BytesIO())
        try:
            with self._launch.own_imports:
                return self._call(compact(request.input), repeat)
        finally:
            sys.stdin = stdin
            os.chdir(home)
            set_variables(before)

    def close(self) -> None:
        """Forget its state, so that a later call runs `setup` again."""
        if self._invocation:
            self._invocation.awaiter.close()
        self._invocation = None

    def _call(self, text: str, repeat: int) -> Calls:
        launch = self._launch
        if self._invocation is None:
            try:
                self._invocation = Invocation(launch.python_settings(), launch.own_imports.load)
            except BaseException as error:
                if not _is_a_crash(error):
                    raise
                return Calls(((from_helper(unstarted(error)),),), exception=error)
        answers: list[Answer] = []
        known: dict[str, Answer] = {}
        limit = system.time_limit(launch.timeout, _Overdue) if self._timed else nullcontext(lambda: None)
        try:
            with limit as reset_time:
                for call in range(repeat):
                    reset_time()
                    line = self._invocation.reply(text, call == 0)
                    if line not in known:
                        known[line] = from_helper(line, launch.limits.output_bytes)
                    answers.append(known[line])
        except _Overdue:
            answers.append(timed_out(launch.timeout))
        except BaseException as error:
            if not _is_a_crash(error):
                raise
            how = (
                f"exited with code {error.code}"
                if isinstance(error, SystemExit)
                else f"raised {type(error).__name__}"
            )
            answers.append(Answer("crash", message=f"{how} before it answered"))
        return Calls((tuple(answers),), "", self._invocation.mutated, self._invocation.exception)


def _is_a_crash(error: BaseException) -> bool:
    """Whether to report the exception as a crash. pytest's skip is one, so that a subject cannot skip."""
    return isinstance(error, Exception | SystemExit) or type(error).__name__ in (
        "Skipped",
        "XFailed",
        "CancelledError",
    )
