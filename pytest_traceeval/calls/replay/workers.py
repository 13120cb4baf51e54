"""Starts the worker of a version, and has several workers run the same programs at once."""

import json
import math
import os
import sys
import tempfile
import time
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ...subjects.process.child import Child, exchange
from ..package import Package
from .worker import END, LAST, OVER_THE_LIMIT, PUT_OFF, UNRUN

_START_SECONDS = 120
_MOST_OVERRUNS = 8


class Output(NamedTuple):
    """What a program gave on one version."""

    views: Mapping[str, str]
    blame: str = ""
    """Where its exception came from: see `views.RAISED`."""
    left_out: str = ""
    """Why it gave nothing. The words continue "Calls that ..."."""
    probes: Sequence[int] = ()
    seconds: float = 0
    raised_in: str = ""
    """If it raised before its last step, the program that ends with the step that did."""


class Limits(NamedTuple):
    """How many seconds of processor time a program may take, and how many views describe its result."""

    seconds: float
    most: int
    deadline: float = math.inf
    """By `time.monotonic`, when the rest of a batch is put off. Calls that sleep could take minutes."""


QUICK, THOROUGH, DEEP = Limits(0.25, 45), Limits(3, 250), Limits(3, 5000)


class Worker:
    """The process that runs programs on one version. It is started again whenever it has ended."""

    def __init__(
        self, package: Package, home: Path, imports: Sequence[str] | None = None, hash_seed: int = 0
    ) -> None:
        """`home` is a folder that workers share. `imports` are the modules to import at the start.

        Without `imports`, the worker imports every public module, and adds probes to the code.
        """
        self.package = package
        (cache := home.resolve() / "code").mkdir(exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(prefix="empty-", dir=home))
        public = (name for name in package.files if "._" not in name.removeprefix(package.name))
        self._settings = {"name": package.name, "root": str(package.root), "cache": str(cache)} | {
            "imports": list(public if imports is None else imports),
            "has_probes": imports is None,
            "checkout": package.checkout,
        }
        self._hash_seed = hash_seed
        self._greeting: dict[str, Any] | None = None
        self._batches: deque[tuple[Sequence[str], Limits, list[Output]]] = deque()
        self._last_line_at = 0.0
        self._child = self._start()

    def _start(self) -> Child:
        argv = [sys.executable, "-B", "-P", "-m", f"{__package__}.worker"]
        path = os.pathsep.join(self.package.path or search_path())
        child = Child(argv, self._folder, {"PYTHONHASHSEED": str(self._hash_seed), "PYTHONPATH": path})
        child.send(json.dumps(self._settings).encode() + b"\n")
        self._is_greeted, self._last_line_at = False, time.monotonic()
        return child

    @property
    def greeting(self) -> Mapping[str, Any]:
        """The package's `names` and `modules` and the `probes` that its import ran, or else `unstarted`."""
        while self._greeting is None:
            exchange([self._child])
            self._listen()
        return self._greeting

    def close(self) -> None:
        """End the process."""
        self._child.kill()

    def restart(self) -> None:
        """Drop the batches that are waiting, as after Ctrl-C, and start another process."""
        self._child.kill()
        self._batches, self._child = deque(), self._start()

    def _send(self, codes: Sequence[str], limits: Limits, outputs: list[Output]) -> None:
        """Ask for the programs that have no output yet."""
        if not self._batches and self._is_greeted:
            self._last_line_at = time.monotonic()
        self._batches.append((codes, limits, outputs))
        self._child.send(json.dumps({"codes": codes[len(outputs) :], **limits._asdict()}).encode() + b"\n")

    def _listen(self) -> None:
        """Read the replies that have come. If the process has ended or is stuck, restart it."""
        child = self._child
        *lines, rest = child.stdout.split(b"\n")
        child.stdout[:] = rest
        for line in lines:
            self._last_line_at = time.monotonic()
            if not self._is_greeted:
                self._is_greeted, self._greeting = True, json.loads(line)
            elif line in (END, LAST):
                self._end_batch()
            elif line.endswith(b"]") and self._batches:
                self._batches[0][2].append(Output(*json.loads(line)))
        patience = 30 + 10 * self._batches[0][1].seconds if self._is_greeted and self._batches else None
        is_stuck = time.monotonic() - self._last_line_at > (patience or _START_SECONDS)
        if child.code is None and not is_stuck and LAST not in lines:
            return
        child.kill()
        if not self._is_greeted:
            self._greeting = {"unstarted": child.take_printed().strip() or "its import never returned"}
            self._batches.clear()
            return
        if self._batches and not (lines and lines[-1] in (END, LAST)):
            self._end_batch()
        waiting = self._batches
        self.restart()
        for batch in waiting:
            self._send(*batch)

    def _end_batch(self) -> None:
        codes, limits, outputs = self._batches.popleft()
        if len(outputs) < len(codes):
            outputs.append(Output({}, left_out=OVER_THE_LIMIT, seconds=limits.seconds))
        # Where every call hangs, a batch would take minutes.
        if (
            len(outputs) < len(codes)
            and sum(one.left_out == OVER_THE_LIMIT for one in outputs) < _MOST_OVERRUNS
        ):
            self._send(codes, limits, outputs)


def search_path() -> list[str]:
    """Return the folders of PYTHONPATH, each made absolute, since a child starts in another."""
    folders = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return list(map(os.path.abspath, folders))


def outputs_of(
    workers: Sequence[Worker], codes: Sequence[str], limits: Limits, *, alone: bool = False
) -> list[tuple[Output, ...]]:
    """Return each program's output on each worker. With `alone`, no program can affect another."""
    batches = [[code] for code in codes] if alone else [codes] if codes else []
    outputs: list[list[list[Output]]] = [[[] for _ in batches] for _ in workers]
    for worker, own in zip(workers, outputs, strict=True):
        for batch, given in zip(batches, own, strict=True) if "unstarted" not in worker.greeting else ():
            worker._send(batch, limits, given)
    while busy := [worker for worker in workers if worker._batches]:
        # Waking up for every reply would cost a quarter of the time.
        time.sleep(0.002 * (len(codes) > 100))
        exchange([worker._child for worker in busy])
        for worker in busy:
            worker._listen()
    for worker, own in zip(workers, outputs, strict=True):
        reason = UNRUN if "unstarted" in worker.greeting else PUT_OFF
        for batch, given in zip(batches, own, strict=True):
            given += [Output({}, left_out=reason)] * (len(batch) - len(given))
    return list(zip(*map(chain.from_iterable, outputs), strict=True))
