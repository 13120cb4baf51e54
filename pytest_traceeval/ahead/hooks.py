"""When a quick Python subject may be sent cases before their items run.

For a small case, going back and forth between pytest and five processes costs more than the calls do. Each
process still gets the cases in their order, and each item still goes through every phase and judges its
own answers. A case is never sent while another plugin could still act before its call.
`pool.py` does the sending.
"""

import gc
import time
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import Any

import pytest

from ..gate.judge.requests import repeat_of, request_of
from ..gate.judge.runner import Runner
from ..plugin.collect.items import CaseFile, CaseFolder, CaseItem, SuiteFile
from ..subjects.long_lived.pool import Pool
from ..subjects.process.system import system
from ..suites.case import Case
from .pool import AheadPool

_AFTER_SETUP = (
    "pytest_runtest_protocol",
    "pytest_runtest_makereport",
    "pytest_runtest_logreport",
    "pytest_report_teststatus",
    "pytest_runtest_call",
)
_BETWEEN_ITEMS = (
    *_AFTER_SETUP,
    "pytest_runtestloop",
    "pytest_runtest_logstart",
    "pytest_runtest_setup",
    "pytest_runtest_teardown",
    "pytest_runtest_logfinish",
    "pytest_exception_interact",
)
# The hooks of these packages neither skip an item nor change what another process sees.
_HARMLESS = frozenset(
    {
        "_pytest",
        "_hypothesis_pytestplugin",
        "pytest_cov",
        "pytest_randomly",
        "pytest_timeout",
        "pytest_traceeval",
        "syrupy",
        "xdist",
        "__channelexec__",  # xdist's worker
    }
)
_PLAIN_NODES = (pytest.Session, pytest.Dir, CaseFile, CaseFolder, SuiteFile, CaseItem)
_STEPS = frozenset({"setup", "runtest", "teardown"})
_QUICK_SECONDS = 0.005
_QUICK_CASES = 10
_WINDOW = 64
_READ_SECONDS = 0.02
_RARELY = 100
"""How many collections of younger garbage pass between two full ones, while quick cases run."""


class Ahead:
    """The hooks that start a subject, or send it cases, before an item's call."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._harmless: dict[Sequence[str], bool] = {}
        # -x asks for no call after a failure.
        self._may_send = not any(config.getoption(name, None) for name in ("maxfail", "stepwise"))
        self._runner: Runner | None = None
        self._pool: AheadPool | None = None
        """The subject of `_runner`, if it is a function in helper processes."""
        self._next: pytest.Item | None = None
        self._quick = 0
        """How many cases in a row have been quick."""
        self._position = 0
        self._sent = 0
        """How many of the coming items have been sent ahead."""
        self._thresholds: tuple[int, int, int] | None = None
        """The garbage collector's own settings, while ours are in force."""

    def pytest_plugin_registered(self) -> None:
        """Look at the plugins again before the next item."""
        self._harmless.clear()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        """Send the cases from `item` on, or at least that one. pytest's own protocol follows."""
        if isinstance(item, CaseItem) and item.runner is not self._runner:
            self._enter_suite(item)
        is_quick = isinstance(item, CaseItem) and self._quick >= _QUICK_CASES
        self._collect_rarely(bool(is_quick and self._pool and self._is_harmless(_BETWEEN_ITEMS)))
        if not (isinstance(item, CaseItem) and (pool := self._pool)):
            return
        self._next = nextitem
        # Processes that were ended, for example to look for the cause of a fault, have lost their requests.
        self._sent = self._sent if pool.is_ahead else 0
        if is_quick and self._sent < _WINDOW and self._may_send and self._is_harmless(_BETWEEN_ITEMS):
            taken = _send_many(pool, item.runner, self._coming(item, nextitem))
            self._sent += taken
            self._quick = self._quick if taken else 0
        self._sent = max(self._sent - 1, 0)
        self._send_own(pool, item, _BETWEEN_ITEMS)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        """After a good setup, send the item's own case. Under -x, after a good call, send the next item's."""
        if not self._pool or not isinstance(item, CaseItem) or item.runner is not self._runner:
            return
        if call.when == "setup" and not call.excinfo:
            self._send_own(self._pool, item, _AFTER_SETUP)
        elif call.when != "teardown":
            # A single call counts as quick, since it leaves a core idle.
            is_quick = call.duration < _QUICK_SECONDS or item.runner.opened.repeat == 1
            self._quick = self._quick + 1 if is_quick else 0
            # Once this case has passed, -x will not stop the next. The subject works during the teardown.
            following = self._next if not self._may_send and not call.excinfo else None
            if isinstance(following, CaseItem) and following.runner is item.runner and _is_plain(item):
                self._send_own(self._pool, following, _BETWEEN_ITEMS)

    def pytest_unconfigure(self) -> None:
        """Leave the garbage collector as it was."""
        self._collect_rarely(False)

    def _collect_rarely(self, wanted: bool) -> None:
        """A full collection visits every item and report, and finds nothing while no project's code runs."""
        if wanted and not self._thresholds:
            young, middle, old = self._thresholds = gc.get_threshold()
            gc.set_threshold(young, middle, max(old, _RARELY))
        elif self._thresholds and not wanted:
            gc.set_threshold(*self._thresholds)
            self._thresholds = None

    def _enter_suite(self, item: CaseItem) -> None:
        """Give the suite a pool that can work ahead, and start its processes."""
        runner = self._runner = item.runner
        if type(runner.subject) is Pool and runner.subject.launch.spec.python:
            runner.subject.close()
            runner.subject = AheadPool(runner.subject.launch)
        self._pool = runner.subject if isinstance(runner.subject, AheadPool) else None
        self._quick = self._sent = 0
        if not (self._pool and item.case and _is_sure_to_be_called(runner, item.case)):
            return
        # pytest-timeout's alarm must go off inside a phase of the item, or it ends the whole session.
        if not system.has_time_limit() and self._may_begin(item, _BETWEEN_ITEMS):
            self._pool.warm_up(repeat_of(item.case, runner.opened.repeat))

    def _send_own(self, pool: AheadPool, item: CaseItem, hooks: Sequence[str]) -> None:
        """Send the item's case, unless another plugin has one of `hooks`, which run before its call."""
        runner, case = item.runner, item.case
        if self._quick < _QUICK_CASES or pool.is_ahead or not case or not self._may_begin(item, hooks):
            return
        if _is_sure_to_be_called(runner, case) and runner.calls_once(case):
            pool.send_next(request_of(case), runner.opened.repeat)
            _read_stored(runner, [case])

    def _coming(self, item: CaseItem, next_item: pytest.Item | None) -> list[Case]:
        end, cases = self._sent + _WINDOW, []
        items: Sequence[pytest.Item | None]
        if hasattr(self._config, "workerinput"):
            items = [item, next_item, *_queued(item.session, end)][self._sent : end]
        else:
            self._position = item.session.items.index(item, self._position)
            items = item.session.items[self._position + self._sent : self._position + end]
        for coming in items:
            if not (isinstance(coming, CaseItem) and coming.runner is item.runner):
                break
            if not (coming.case and self._may_begin(coming, _BETWEEN_ITEMS)):
                break
            cases.append(coming.case)
        return cases

    def _may_begin(self, item: CaseItem, hooks: Sequence[str]) -> bool:
        return self._is_harmless(hooks) and _is_plain(item)

    def _is_harmless(self, hooks: Sequence[str]) -> bool:
        if hooks not in self._harmless:
            every = (one for name in hooks for one in getattr(self._config.hook, name).get_hookimpls())
            packages = {str(getattr(one.function, "__module__", "")).partition(".")[0] for one in every}
            self._harmless[hooks] = packages <= _HARMLESS and not self._config.getoption("setuponly", False)
        return self._harmless[hooks]


def _send_many(pool: AheadPool, runner: Runner, cases: Sequence[Case]) -> int:
    """Send these cases, up to one whose further calls would come out of order. Return how many were sent."""
    taken = list(takewhile(runner.calls_once, cases))
    requests = [request_of(case) for case in taken if _is_sure_to_be_called(runner, case)]
    if not pool.send_many(requests, runner.opened.repeat):
        return 0
    _read_stored(runner, taken)
    return len(taken)


def _is_sure_to_be_called(runner: Runner, case: Case) -> bool:
    return not (case.problem or case.skip or runner.opened.suite.kind.check_input)


def _read_stored(runner: Runner, cases: Sequence[Case]) -> None:
    """Read the approved outputs while the subject works. Large ones use up the time, and are read later."""
    if runner.opened.suite.snapshot is False or runner.other:
        return
    deadline = time.monotonic() + _READ_SECONDS
    for case in takewhile(lambda _: time.monotonic() < deadline, cases):
        runner.opened.baselines.approved.preload(case)
        _ = case.input_hash


def _is_plain(item: pytest.Item) -> bool:
    """Whether neither it nor a parent has a mark, or another plugin's class or method, to act around it."""
    node: Any = item
    while type(node) in _PLAIN_NODES and not node.own_markers and vars(node).keys().isdisjoint(_STEPS):
        node = node.parent
    return node is None


def _queued(session: pytest.Session, most: int) -> list[pytest.Item]:
    """Return the items that this xdist worker is sure to run after its next one, if xdist shows them."""
    config = session.config
    if getattr(config, "workerinput", {}).get("traceeval_dist", "worksteal") == "worksteal":
        return []
    for hook in config.hook.pytest_runtestloop.get_hookimpls():
        if lock := getattr(getattr(hook.plugin, "torun", None), "lock", None):
            with lock() as queue:
                return [session.items[index] for index in islice(queue, most) if isinstance(index, int)]
    return []
