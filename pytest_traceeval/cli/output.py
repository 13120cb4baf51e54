"""What the commands share: printing, writing a report, progress and a time limit."""

import argparse
import math
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from ..errors import TraceevalError
from ..values.text.one_line import printable
from ..whole_files import check_report_path, write_report


def print_lines(lines: Iterable[str]) -> None:
    """Print lines of users' text, with escapes for control characters."""
    for line in lines:
        print(printable(line))


def write(path: Path, content: str | bytes | None) -> None:
    """Write a report, or with None only check its path.

    Raises TraceevalError if it cannot be written, or would overwrite a file that is no report.
    """
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        check_report_path(path) if data is None else write_report(path, data)
    except OSError as error:
        raise TraceevalError(f"{path} cannot be written: {error.strerror}") from None


class Progress:
    """Shows progress on stderr: in one line that is rewritten on a terminal, and elsewhere now and then."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._pause = 0.1 if self._live else 10
        self._start = time.monotonic()
        self._due = self._start

    def show(self, state: str) -> None:
        """Show what is being done, unless something was shown a moment ago."""
        if (now := time.monotonic()) >= self._due:
            self._due = now + self._pause
            line = printable(f"{now - self._start:.0f} s: {state}")
            print(f"\r{line}\x1b[K" if self._live else f"{line}\n", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        """Take the line off a terminal."""
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def seconds(text: str) -> float:
    """Read the value of --seconds."""
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
