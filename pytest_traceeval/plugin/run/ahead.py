"""Sending a quick Python subject its cases before their items ask, where nothing can tell the difference.

For a small case, going back and forth between pytest and five processes costs more than the calls do. Each
process still gets the cases in their order, and each item still goes through every phase and judges its
own answers. A case is never sent while another plugin could still act before its call.
"""

import signal
from collections.abc import Sequence
from itertools import islice
from typing import Any

import pytest

from ...suites.case import Case
from ..collect.items import CaseFile, CaseFolder, CaseItem, SuiteFile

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


class Ahead:
    """Decides whether a subject may be started, or called, before its item's call."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._harmless: dict[Sequence[str], bool] = {}
        # -x asks for no call after a failure.
        self._may_send = not any(config.getoption(name, None) for name in ("maxfail", "stepwise"))
        self._quick = 0
        """How many cases in a row have been quick."""
        self._position = 0
        self._sent = 0
        """How many of the coming items have been sent ahead."""

    def forget_plugins(self) -> None:
        """Look at the plugins again before the next item, because there is a new one."""
        self._harmless.clear()

    def start_suite(self, item: CaseItem) -> None:
        """Start the item's subject, so that the first item's duration is not that of five imports."""
        self._quick = self._sent = 0
        # pytest-timeout's alarm must go off inside a phase of the item, or it ends the whole session.
        is_timed = signal.getitimer(signal.ITIMER_REAL)[0] > 0
        if item.case and not is_timed and self._may_begin(item, _BETWEEN_ITEMS):
            item.runner.warm_up(item.case)

    def note(self, item: CaseItem, seconds: float) -> None:
        """Take note of how long a case took. A single call counts as quick, since it leaves a core idle."""
        is_quick = seconds < _QUICK_SECONDS or item.runner.opened.repeat == 1
        self._quick = self._quick + 1 if is_quick else 0

    def before(self, item: CaseItem, next_item: pytest.Item | None) -> None:
        """Keep the subject supplied with the cases from `item` on, or at least with that one."""
        # Processes that were ended, as they are to look for the cause of a fault, have lost what they had.
        self._sent = self._sent if item.runner.is_ahead else 0
        is_due = self._sent < _WINDOW and self._quick >= _QUICK_CASES
        if is_due and self._may_send and self._is_harmless(_BETWEEN_ITEMS):
            taken = item.runner.call_ahead(self._coming(item, next_item))
            self._sent += taken
            self._quick = self._quick if taken else 0
        self._sent = max(self._sent - 1, 0)
        self._begin(item, _BETWEEN_ITEMS)

    def after_setup(self, item: CaseItem) -> None:
        """Send the item's own case, which the subject works on while pytest reports the setup."""
        self._begin(item, _AFTER_SETUP)

    def _begin(self, item: CaseItem, hooks: Sequence[str]) -> None:
        is_due = self._quick >= _QUICK_CASES and not item.runner.is_ahead
        if is_due and item.case and self._may_begin(item, hooks):
            item.runner.begin(item.case)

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
        return self._is_harmless(hooks) and all(map(_is_plain, item.listchain()))

    def _is_harmless(self, hooks: Sequence[str]) -> bool:
        if hooks not in self._harmless:
            every = (one for name in hooks for one in getattr(self._config.hook, name).get_hookimpls())
            packages = {str(getattr(one.function, "__module__", "")).partition(".")[0] for one in every}
            self._harmless[hooks] = packages <= _HARMLESS and not self._config.getoption("setuponly", False)
        return self._harmless[hooks]


def _is_plain(node: Any) -> bool:
    """A mark may skip an item. A package, or a plugin's own node or method, may prepare for it."""
    return type(node) in _PLAIN_NODES and not node.own_markers and _STEPS.isdisjoint(vars(node))


def _queued(session: pytest.Session, most: int) -> list[pytest.Item]:
    """The items that this xdist worker is sure to run after its next one. None where xdist does not show."""
    config = session.config
    if getattr(config, "workerinput", {}).get("traceeval_dist", "worksteal") == "worksteal":
        return []
    for hook in config.hook.pytest_runtestloop.get_hookimpls():
        if lock := getattr(getattr(hook.plugin, "torun", None), "lock", None):
            with lock() as queue:
                return [session.items[index] for index in islice(queue, most) if isinstance(index, int)]
    return []
