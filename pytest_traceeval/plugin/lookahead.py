"""Telling a quick subject's helpers which cases come next, so that they work while pytest reports."""

import pytest

from ..gate.trial import request_of
from ..subjects.pool import Pool
from .items import CaseItem

_HOOKS = ("protocol", "setup", "call", "teardown", "logstart", "logfinish", "logreport", "makereport")


class Lookahead:
    def __init__(self, session: pytest.Session) -> None:
        config = session.config
        self._items = session.items
        self._here = self._sent = 0
        implementations = (
            one for hook in _HOOKS for one in getattr(config.hook, f"pytest_runtest_{hook}").get_hookimpls()
        )
        # A project's own hook may prepare for each case, -x asks for no call after a failure, and a worker
        # does not know which items it will get.
        self._wanted = not (
            any(one.plugin_name.endswith("conftest.py") for one in implementations)
            or config.getoption("maxfail")
            or config.getoption("stepwise", False)
            or hasattr(config, "workerinput")
        )

    def reach(self, item: CaseItem) -> None:
        """`item` is about to run."""
        pool = item.gate.subject
        if (
            not (self._wanted and isinstance(pool, Pool) and (room := pool.room))
            or item.gate.suite.kind.check_input
        ):
            return
        try:
            self._here = self._items.index(item, self._here)
        except ValueError:
            self._wanted = False
            return
        requests = []
        self._sent = max(self._sent, self._here)
        for coming in self._items[self._sent : self._sent + room]:
            if not isinstance(coming, CaseItem) or coming.gate is not item.gate or not (case := coming.case):
                break
            if case.settle or case.variants or case.repeat or next(coming.iter_markers(), None):
                break
            self._sent += 1
            if not case.skip and not case.problem:
                requests.append(request_of(case))
        if requests:
            pool.expect(requests, item.gate.repeat)
