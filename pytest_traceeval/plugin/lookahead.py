"""Judging a quick Python subject's cases a batch at a time, ahead of their items.

For a small case, going back and forth between pytest, the gate and five processes costs more than the calls
do. The cases are still called in their order, and each item reports its own. A small or slow suite stays in
step.
"""

import time
from collections import Counter
from typing import Literal

import pytest

from ..gate.gate import Gate
from ..gate.result import Result
from ..gate.trial import request_of
from ..subjects.pool import Pool
from ..suites.case import Case

_RUNNING = ("protocol", "setup", "call", "teardown", "makereport")
_HOOKS = (*_RUNNING, "logstart", "logfinish", "logreport")
_KNOWN = frozenset({"_pytest", "_hypothesis_pytestplugin", "pytest_traceeval", "syrupy", "xdist"})
_QUICK_SECONDS = 0.005
_QUICK_CASES = 50
_BATCH = 128
_BATCH_SECONDS = 0.1


class Lookahead:
    def __init__(self, session: pytest.Session) -> None:
        self._items = session.items
        self._wanted = _may_run_ahead(session.config)
        self._may_report = _only_known_plugins_run_items(session.config)
        self._quick: Counter[Gate] = Counter()
        self._judged: dict[pytest.Item, Result] = {}
        self._here = self._sent = 0

    def run(self, item: pytest.Item, gate: Gate, case: Case) -> Result:
        if (result := self._judged.pop(item, None)) is not None:
            if result.outcome == "failed" and gate.options.in_process:
                # Once more, only so that pytest captures what the subject prints under this very item.
                gate.run(case)
            return result
        started = time.monotonic()
        if self._quick[gate] < _QUICK_CASES or not (batch := self._batch(item, gate)):
            result = gate.run(case)
            fits = self._wanted and gate.spec and gate.spec.python and not gate.suite.kind.check_input
            self._quick[gate] += bool(fits) and time.monotonic() - started < _QUICK_SECONDS
            return result
        for coming, one in batch:
            self._judged[coming] = gate.run(one)
            if time.monotonic() - started > _BATCH_SECONDS:
                break
        return self._judged.pop(item)

    def report_if_passed(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        """Report a case that has already passed, with nothing to set up, capture or tear down for it."""
        result = self._judged.get(item)
        if not (self._may_report and result and result.outcome == "passed" and not result.findings):
            return False
        if nextitem is None or nextitem.parent is not item.parent:
            return False
        del self._judged[item]
        hook, nodeid, location, now = item.ihook, item.nodeid, item.location, time.time()
        keywords: dict[str, Literal[1]] = dict.fromkeys(item.keywords, 1)
        hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
        for when in ("setup", "call", "teardown"):
            report = pytest.TestReport(
                nodeid,
                location,
                keywords,
                "passed",
                None,
                when,
                start=now,
                stop=now,
                user_properties=item.user_properties,
            )
            if when == "call":
                report.__dict__["traceeval"] = result.encode()
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)
        return True

    def _batch(self, item: pytest.Item, gate: Gate) -> list[tuple[pytest.Item, Case]]:
        """From `item` on. The helpers are sent the batch after it too, to work on while pytest reports."""
        try:
            self._here = self._items.index(item, self._here)
        except ValueError:
            return []
        window = []
        for coming in self._items[self._here : self._here + 2 * _BATCH]:
            case = getattr(coming, "case", None)
            if getattr(coming, "gate", None) is not gate or not isinstance(case, Case):
                break
            if case.settle or case.variants or case.repeat or next(coming.iter_markers(), None):
                break
            window.append((coming, case))
        if isinstance(gate.subject, Pool) and gate.subject.takes_more:
            unsent = [case for _, case in window[max(self._sent - self._here, 0) :]]
            gate.subject.expect(
                [request_of(one) for one in unsent if not (one.skip or one.problem)], gate.repeat
            )
            self._sent = self._here + len(window)
        return window[:_BATCH]


def _may_run_ahead(config: pytest.Config) -> bool:
    """A project's own hook may prepare for each case, -x asks for no call after a failure, a debugger and
    pytest-timeout act on the item in hand, and a worker does not know which items it will get."""
    hooks = (getattr(config.hook, f"pytest_runtest_{name}") for name in _HOOKS)
    return not (
        any(one.plugin_name.endswith("conftest.py") for hook in hooks for one in hook.get_hookimpls())
        or any(config.getoption(name, None) for name in ("maxfail", "stepwise", "usepdb", "trace"))
        or getattr(config, "_env_timeout", None)
        or hasattr(config, "workerinput")
    )


def _only_known_plugins_run_items(config: pytest.Config) -> bool:
    """Any other may skip a case as it is set up, or add to its report."""
    hooks = (getattr(config.hook, f"pytest_runtest_{name}") for name in _RUNNING)
    owners = {one.function.__module__.partition(".")[0] for hook in hooks for one in hook.get_hookimpls()}
    return owners <= _KNOWN and not config.getoption("setupshow", False)


LOOKAHEAD = pytest.StashKey[Lookahead]()
