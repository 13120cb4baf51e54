"""Keeping what the programs that tests run have answered, so that another session need not run them.

`traceeval_in_place.py` imports this as a top-level module, so it must import nothing of ours.
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps

# A test may replace these in their own modules.
from os.path import isabs, realpath
from pickle import dumps
from threading import get_ident, main_thread
from typing import Any

FUNCTIONS = ("subprocess.run", "subprocess.call", "os.system")
"""The functions that run a program to its end."""
_IGNORED_CALLERS = ("importlib._bootstrap", "_frozen_importlib", "platform", "ctypes.util")
"""Code that runs inside these modules gets the same answers in any folder."""
_SHORT, _ROOM = 2**12, 2**26
"""The bytes of an answer that is always kept, and of all the longer ones together."""
_INSTALLED = re.compile("(site|dist)-packages")
_POPEN = subprocess.Popen
Kept = tuple[str, str, bytes]
"""The test and phase that ran a command, the command, and its pickled answer."""


class _System(staticmethod):  # type: ignore[type-arg]
    """Like the built-in `os.system`, it can be pickled, and does not become a method in a class."""

    def __reduce__(self) -> str:
        self.__module__ = "os"
        return "system"


def keep_answers(top: str, keep: Callable[[Kept], object], *, every: bool = False) -> Callable[[], None]:
    """Give `keep` each answer, and return a function that stops this.

    Without `every`, it keeps only answers to the code in the folder `top`, and no huge ones.
    """
    holders = [(sys.modules[module], name) for module, name in (one.split(".") for one in FUNCTIONS)]
    usuals, room = [getattr(*holder) for holder in holders], _ROOM
    # This session may itself have been started by a test.
    outer = current_test()

    def note(answer: object, *call: Any) -> None:
        nonlocal room
        # A test may have replaced the file system, or `Popen`, whose answer is then no program's.
        with suppress(Exception):
            size = sum(len(getattr(answer, one, None) or "") for one in ("stdout", "stderr"))
            if subprocess.Popen is _POPEN and (every or (size < max(_SHORT, room // 16) and callers(top))):
                keep((current_test() if current_test() != outer else "", command(top, *call), dumps(answer)))
                room -= size

    def keeping(name: str, usual: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(usual)
        def run(*args: Any, **options: Any) -> Any:
            __tracebackhide__ = True
            try:
                answer = usual(*args, **options)
            except (OSError, subprocess.SubprocessError) as error:
                note(error, name, args, options)
                raise
            note(answer, name, args, options)
            return answer

        return _System(run) if name == "os.system" else run

    def stop() -> None:
        for holder, usual in zip(holders, usuals, strict=True):
            setattr(*holder, usual)

    for name, holder, usual in zip(FUNCTIONS, holders, usuals, strict=True):
        setattr(*holder, keeping(name, usual))
    return stop


def current_test() -> str:
    """Return the running test's id and phase, or "" outside a test."""
    return os.environ.get("PYTEST_CURRENT_TEST", "")


def command(top: str, name: str, args: Any, options: Any) -> str:
    """Return a call's text, which is the same wherever the folder `top` lies."""
    given = map(repr, (options.get("env") or {}).items() - os.environ.items())
    # Python's and pytest's own variables differ between the sessions.
    env = sorted(one for one in given if not one.startswith(("('PYTHON", "('PYTEST")))
    stdin = (options.get("input") or "")[:_SHORT]
    return from_top(top, f"{name, args[:1], options.get('args'), options.get('cwd'), stdin} {' '.join(env)}")


def from_top(top: str, text: str) -> str:
    """Replace the folder by "." in a text that `repr` has written."""
    return re.sub(re.escape(repr(top)[1:-1]) + r"(?![\w.-])", ".", text)


def callers(top: str) -> list[str]:
    """Return the files in `top` on this thread's stack or the main one's, for which the running code acts."""
    files = set()
    for thread in {get_ident(), main_thread().ident or 0}:
        frame: Any = sys._current_frames().get(thread)
        while frame and frame.f_globals.get("__name__") not in _IGNORED_CALLERS:
            files.add(frame.f_code.co_filename)
            frame = frame.f_back
    own = (realpath(one) for one in files if isabs(one) and not _INSTALLED.search(one))
    return [one for one in own if one.startswith(top + os.sep) and one.endswith(".py")]
