"""Keeping what the programs that tests run have answered, so that another session need not run them.

`traceeval_in_place.py` imports this as a top-level module, so it must import nothing of ours.
"""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

FUNCTIONS = ("subprocess.run", "subprocess.call", "os.system")
"""The functions that run a program to its end."""
_IGNORED_CALLERS = ("importlib._bootstrap", "_frozen_importlib", "platform", "ctypes.util")
"""Code that runs inside these modules gets the same answers in any folder."""
_MOST_BYTES = 2**16


def keep_answers(
    top: str, keep: Callable[[tuple[str, bytes]], object], *, every: bool = False
) -> Callable[[], None]:
    """Give `keep` each command with its pickled answer, and return a function that stops this.

    Without `every`, it keeps only short answers to the code in the folder `top`.
    """
    holders = [(sys.modules[module], name) for module, name in (one.split(".") for one in FUNCTIONS)]
    usuals = [getattr(*holder) for holder in holders]

    def keeping(name: str, usual: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(usual)
        def run(*args: Any, **options: Any) -> Any:
            __tracebackhide__ = True
            answer = None
            try:
                answer = usual(*args, **options)
            except (OSError, subprocess.SubprocessError) as error:
                answer = error
                raise
            finally:
                # A test may have replaced the file system, or what the function calls.
                with suppress(Exception):
                    data = pickle.dumps(answer)
                    if answer is not None and (every or (len(data) < _MOST_BYTES and callers(top))):
                        keep((command(top, name, args, options), data))
            return answer

        return run

    def stop() -> None:
        for holder, usual in zip(holders, usuals, strict=True):
            setattr(*holder, usual)

    for name, holder, usual in zip(FUNCTIONS, holders, usuals, strict=True):
        setattr(*holder, keeping(name, usual))
    return stop


def command(top: str, name: str, args: Any, options: Any) -> str:
    """Return a call's text, which is the same wherever the folder `top` lies."""
    return from_top(top, repr((name, args[:1], options.get("args"), options.get("cwd"))))


def from_top(top: str, text: str) -> str:
    """Replace the folder by "." in a text that `repr` has written."""
    return re.sub(re.escape(repr(top)[1:-1]) + r"(?![\w.-])", ".", text)


def callers(top: str) -> list[str]:
    """Return the files in `top` that are on the stack, for which the running code acts."""
    frame: Any = sys._getframe()
    files = []
    while (frame := frame.f_back) and frame.f_globals.get("__name__") not in _IGNORED_CALLERS:
        files.append(frame.f_code.co_filename)
    own = (os.path.realpath(one) for one in set(files) if os.path.isabs(one) and "-packages" not in one)
    return [one for one in own if one.startswith(top + os.sep) and one.endswith(".py")]
