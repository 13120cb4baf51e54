"""The pytest plugin that records. It is loaded with `-p`, and only into a session that `check` starts.

It writes lines of JSON. `["call", PROGRAM]` is a call that it has not written before, and `["set", PROGRAM]`
is a call with the earlier steps that may set options. `["test", NAME, HASH, PASSED, CALLS, KEPT, NOT_KEPT]`
ends a test: the numbers of its programs, how many calls were kept, and how many were not, by the reason.
"""

import hashlib
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from inspect import iscoroutinefunction
from json import dumps, loads
from pathlib import Path
from time import process_time
from types import CodeType, CoroutineType, ModuleType
from typing import Any

from ...subjects.variables import set_variables
from ..package import Package
from ..replay.importing import Finder
from .history import History, Step
from .literals import NotKept
from .session import SETTINGS
from .variables import Secrets
from .wrapping import Spelling, Thread, Wrapper

MOST_CALLS = 200_000
_FREE_SECONDS, _FREE_CALLS = 2.0, 20


class Recorder:
    """Notes the calls that come from outside the package, and which test made them."""

    def __init__(self, package: Package, log: Path, places: Sequence[str]) -> None:
        """`places` are temporary folders. A call that names one cannot be replayed, and is not kept."""
        self.thread = Thread()
        self._secrets = Secrets()
        self._secrets.watch()
        self._places = re.compile("|".join(map(re.escape, places)))
        self._history = History(package, self._screen)
        self._wrapper = Wrapper(package, self)
        self._log = log.open("w", encoding="utf-8")
        self._numbers: dict[int, int] = {}
        self._calls: set[int] = set()
        self._not_kept: Counter[str] = Counter()
        self._made = self._kept = 0
        self._passed = True
        self._spent = 0.0
        self._is_importing = False
        recorder = self

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                recorder._imported(lambda: SourceFileLoader.exec_module(self, module))

        sys.meta_path.insert(0, Finder(package, Loader))
        self._imported(lambda: None)

    def call(self, function: Any, spell: Spelling, args: Any, kwargs: Any, builds: bool) -> Any:
        """Make a call that comes from outside the package, and note it."""
        self.thread.is_inside, started, result, raised = True, process_time(), None, True
        step: Step | str = "came too fast, and would have slowed the tests"
        # Past its time budget, the recorder still notes the first few calls of each test.
        before, is_noted = [], self._spent < _FREE_SECONDS + started / 4 or self._made < _FREE_CALLS
        self._made += 1
        try:
            if is_noted:
                step = self._log_call(spell, args, kwargs)
                before = self._history.before([*args, *kwargs.values()])
                self._spent += process_time() - started
            if isinstance(step, str):
                self._not_kept[step] += 1
            result, raised = function(*args, **kwargs), False
            if is_noted and type(result) is CoroutineType and iscoroutinefunction(function):
                is_noted, result = False, self._awaited(result, step, before)
            elif isinstance(step, Step):
                result = self._wrapper.returned(result)
            return result
        finally:
            if is_noted:
                self._after(step, before, args[0] if builds else result, raised)
            self.thread.is_inside = False

    async def _awaited(self, coroutine: Any, step: Step | str, before: Any) -> Any:
        result, raised = None, True
        try:
            result, raised = await coroutine, False
            return result
        finally:
            self._after(step, before, result, raised)

    def _after(self, step: Step | str, before: Any, result: Any, raised: bool) -> None:
        started = process_time()
        with suppress(Exception):
            self._history.after(step, before, result, raised)
        self._spent += process_time() - started

    def _log_call(self, spell: Spelling, args: Any, kwargs: Any) -> Step | str:
        """Write a call to the log and return its step, or else return why it is not kept."""
        try:
            step = self._history.step(lambda source: spell(source, args, kwargs))
            self._keep("call", self._history.program(step))
            if self._history.settings:
                with suppress(NotKept):
                    self._keep("set", self._history.program(*self._history.settings, step))
        except NotKept as reason:
            return str(reason)
        except Exception:
            return "take a value that could not be read"
        self._kept += 1
        return step

    def _keep(self, sort: str, code: str) -> None:
        if (key := hash(code)) not in self._numbers:
            if len(self._numbers) >= MOST_CALLS:
                raise NotKept(f"came after the first {MOST_CALLS:,}")
            self._write(sort, code)
            self._numbers[key] = len(self._numbers)
        self._calls.add(self._numbers[key])

    def _screen(self, text: str) -> None:
        """Raise NotKept for a text that must not be recorded."""
        if self._places.search(text):
            raise NotKept("name a file of the test run")
        if self._secrets.are_in(text):
            raise NotKept("hold text from an environment variable")

    def _imported(self, execute: Any) -> None:
        """Run an import. The package is wrapped after the outermost one, when each module is whole."""
        was_inside, was_importing = self.thread.is_inside, self._is_importing
        self.thread.is_inside = self._is_importing = True
        try:
            execute()
            if not was_importing:
                self._history.names = self._wrapper.wrap()
        finally:
            self.thread.is_inside, self._is_importing = was_inside, was_importing

    def _write(self, *fields: object) -> None:
        self._log.write(dumps(fields) + "\n")

    def _end(self, name: str, code_hash: str) -> None:
        self._write("test", name, code_hash, self._passed, sorted(self._calls), self._kept, self._not_kept)
        self._log.flush()
        self._history.settings.clear()
        self._calls, self._not_kept, self._passed = set(), Counter(), True
        self._made = self._kept = 0

    def pytest_collectreport(self) -> None:
        """Calls that were made on importing a file of tests belong to no test."""
        self._end("", "")

    def pytest_runtest_logreport(self, report: Any) -> None:
        """Note a failure in any phase."""
        self._passed &= not report.failed

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        """After teardown, log the test with a hash of its code and parameters."""
        if call.when == "teardown":
            code = getattr(getattr(item, "function", None), "__code__", None)
            given = getattr(getattr(item, "callspec", None), "params", {}).values()
            examples = getattr(getattr(item, "dtest", None), "docstring", None)
            text = ascii([code and _essentials(code), list(map(_plain, given)), examples])
            self._end(item.nodeid, hashlib.sha256(text.encode()).hexdigest()[:16])


def _essentials(code: CodeType) -> object:
    constants = [_essentials(one) if isinstance(one, CodeType) else _plain(one) for one in code.co_consts]
    return code.co_code, code.co_names, constants


def _plain(value: object, depth: int = 4) -> object:
    if type(value) in (list, tuple, dict) and depth:
        parts: Any = value.items() if isinstance(value, dict) else value
        return [_plain(part, depth - 1) for part in parts]
    return value if type(value) in (bool, int, float, str, bytes) else type(value).__name__


def pytest_load_initial_conftests(early_config: Any) -> None:
    """Start before a conftest.py can import the package."""
    name, root, log, checkout, unset = loads(os.environ.pop(SETTINGS))
    set_variables(dict.fromkeys(unset))
    recorder = Recorder(Package(name, Path(root)), Path(log), [checkout, os.path.dirname(log)])
    early_config.pluginmanager.register(recorder)


def pytest_cmdline_main(config: Any) -> None:
    """Run every test, in this process, whatever the project's `addopts` say."""
    vars(config.option).update(maxfail=0, numprocesses=0, dist="no", tx=[], usepdb=False)
