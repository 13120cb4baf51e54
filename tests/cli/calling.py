"""The `traceeval` command in this process, which is quick, or on a real terminal."""

import io
import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from pytest_traceeval.cli import main
from tests.untouched import untouched


class Done(NamedTuple):
    ret: int
    out: str


def traceeval(*args, typed=""):
    out = io.StringIO()
    with redirect_stdout(out), redirect_stderr(out), mock.patch("sys.stdin", io.StringIO(typed)):
        args = list(map(str, args))
        with untouched(Path.cwd(), args):
            return Done(main(args), out.getvalue())


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self._descriptor, self.screen, self._seen = process, descriptor, "", 0

    def wait_for(self, text):
        while (found := self.screen.find(text, self._seen)) < 0:
            assert select.select([self._descriptor], [], [], 60)[0], f"no {text!r} in {self.screen!r}"
            self.screen += os.read(self._descriptor, 4096).decode(errors="replace")
        self._seen = found + len(text)

    def answer(self, prompt, line):
        self.wait_for(prompt)
        os.write(self._descriptor, line.encode() + b"\n")

    def interrupt(self):
        """Python misses a signal that comes between its prompt and its read, so it is sent until it tells."""
        for _ in range(12):
            self.process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                return self.process.wait(5)


def heed_interrupts():
    """A shell starts a background job with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def terminal(*args):
    ours, theirs = os.openpty()
    command = [Path(sys.executable).with_name("traceeval"), *args]
    env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=env, preexec_fn=heed_interrupts
    ) as process:
        os.close(theirs)
        try:
            yield Terminal(process, ours)
        finally:
            process.kill()
            os.close(ours)
