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
from zlib import crc32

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
    """Return a call's text with the files that make it. It is the same wherever the folder `top` lies."""
    env = []
    for key, value in (options.get("env") or {}).items() - os.environ.items():
        if str(key).startswith("PYTHON"):
            # What is inherited of Python's own variables differs between the sessions, as pytest's do.
            inherited = ["", *os.environ.get(key, "").split(os.pathsep)]
            value = [part for part in str(value).split(os.pathsep) if part not in inherited] or None
        if value is not None and not str(key).startswith("PYTEST"):
            env.append(repr((key, value)))
    stdin = options.get("input") or ""
    # A negative number is PIPE, STDOUT or DEVNULL. Any other descriptor may differ between sessions.
    plain = (key for key, one in options.items() if type(one) in (bool, str) or one in (-1, -2, -3))
    how = [(key, options[key]) for key in sorted(plain) if key != "input"]
    call = name, args[:1], options.get("args"), options.get("cwd"), stdin[:_SHORT], how
    rest = crc32(ascii(stdin[_SHORT:]).encode())
    return from_top(top, f"{call} {rest} {' '.join(sorted(env))} {sorted(callers(top))}")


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
