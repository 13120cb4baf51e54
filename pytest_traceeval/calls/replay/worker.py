"""The long-lived process that runs programs on one version of the package.

The first line of stdin has its settings. It answers with a greeting, which describes the package or says why
it cannot be imported. Each later line is a batch of programs, which runs in a fork of the process. It writes
a line for each program and then END, even if the fork was killed on the way.
"""

import builtins
import inspect
import json
import os
import shutil
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ...subjects.process.system import system
from ..package import Named, Package, home_of, public_names
from .guard import Guard, hide_variables
from .importing import PROBE, import_from
from .views import Ran, run

END = b"end"
LAST = b"last"
"""Sent in place of END where the system cannot fork, so that the next batch needs a new worker."""
OVER_THE_LIMIT = "ran out of time or memory, or ended their process"
UNRUN = "could not be run"
PUT_OFF = "came too late, or after too many that hung"
_MEMORY = 2**30


class Replayer:
    """Runs programs under the guard, each in an empty folder."""

    def __init__(self, package: Package, folder: str, cache: str, guard: Guard) -> None:
        self._package = package
        self._folder = folder
        # The guard stays on between calls, since a thread or a finalizer may act at any time.
        guard.folders = folder, cache
        self._guard = guard
        self._places = {folder: "<folder>", str(package.root): "<project>"}
        self._places[str(package.checkout or package.root)] = "<project>"
        self.probes: set[int] = set()
        setattr(builtins, PROBE, self.probes.add)

    def load(self, imports: list[str], is_whole: bool) -> dict[str, Any]:
        """Import the package and these modules, and return the greeting. `is_whole` adds public names."""
        package = self._package
        try:
            import_module(package.name)
            for name in imports:
                with suppress(BaseException):
                    import_module(name)
            names = [one for one in public_names(package) if one.is_offered] if is_whole else []
            modules = [name for name in list(sys.modules) if package.owns(name) and _leads_to_a_module(name)]
            return {"names": dict(map(_described, names)), "modules": modules, "probes": list(self.probes)}
        except BaseException as error:
            return {"unstarted": f"{type(error).__name__}: {error}"}

    def replies(self, codes: list[str], seconds: float, most: int, deadline: float) -> Iterator[list[Any]]:
        """Run each program, and yield the fields of its `Output`."""
        guard = self._guard
        system.cap_memory(_MEMORY)
        guard.has_written = True
        for code in codes:
            if time.monotonic() > deadline:
                yield [{}, "", PUT_OFF]
                continue
            if guard.has_written:
                self._empty_the_folder()
            self.probes.clear()
            system.cap_time(seconds)
            guard.stopped, guard.has_written = "", False
            started, names = time.process_time(), {self._package.top: sys.modules[self._package.top]}
            try:
                ran = run(code, names, most, self._places)
            except MemoryError:
                guard.stopped = OVER_THE_LIMIT
            except BaseException:
                guard.stopped = guard.stopped or UNRUN
            names.clear()
            system.cap_time(0)
            if guard.stopped:
                ran = Ran({})
            seconds_taken = time.process_time() - started
            yield [ran.views, ran.blame, guard.stopped, list(self.probes), seconds_taken, ran.raised_in]

    def _empty_the_folder(self) -> None:
        os.chdir(self._folder)
        for file in os.scandir():
            with suppress(OSError):
                (shutil.rmtree if file.is_dir(follow_symlinks=False) else os.unlink)(file.path)


def _leads_to_a_module(name: str) -> bool:
    """Whether a module's dotted name still leads to it. A function may have taken that name."""
    parent, _, last = name.rpartition(".")
    return not parent or vars(sys.modules.get(parent, sys)).get(last) is sys.modules[name]


def _described(named: Named) -> tuple[str, dict[str, Any]]:
    """Describe a public name. Its `parameters`, if it can be called, are those of `stock.Parameter`."""
    value: Any = named.value
    function = getattr(value, "__func__", value)
    facts: dict[str, Any] = {"home": str(home_of(function)), "is_class": isinstance(value, type)}
    with suppress(Exception):
        facts["parameters"] = [
            [
                one.name,
                None if one.default is one.empty else repr(one.default),
                "" if one.annotation is one.empty else str(one.annotation),
                one.kind is one.KEYWORD_ONLY,
            ]
            for one in inspect.signature(function).parameters.values()
            if one.name not in ("self", "cls") and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
        ]
    if isinstance(value, type):
        facts["bases"] = [base.__name__ for base in value.__mro__[1:-1] if base.__module__ == "builtins"]
    facts["is_constant"] = not callable(function) and not hasattr(type(value), "__get__")
    return named.name, facts


def _answer(replayer: Replayer, batch: dict[str, Any], send: Callable[[bytes], None]) -> None:
    for reply in replayer.replies(**batch):
        send(json.dumps(reply).encode())


def main() -> None:
    """Answer batches until stdin ends."""
    # The protocol moves to descriptors of its own, so that nothing which a call prints can touch it.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        for descriptor in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)

        def send(line: bytes) -> None:
            replies.write(line + b"\n")
            replies.flush()

        settings = json.loads(requests.readline())
        package = Package(settings["name"], Path(settings["root"]), checkout=settings["checkout"])
        folder = os.getcwd()
        hide_variables(folder)
        sys.argv[1:] = []
        warnings.simplefilter("ignore")
        sys.path.insert(0, str(package.root))
        replayer = Replayer(package, folder, settings["cache"], Guard((requests.fileno(), replies.fileno())))
        import_from(package, Path(settings["cache"]), settings["has_probes"])
        send(json.dumps(replayer.load(settings["imports"], settings["has_probes"])).encode())
        for request in requests:
            is_fresh = system.in_copy(partial(_answer, replayer, json.loads(request), send))
            send(b"\n" + (END if is_fresh else LAST))
            if not is_fresh:
                return


if __name__ == "__main__":
    main()
