"""The plugin of a session that `why --tests` starts. It notes how each test ends, as soon as it does.

It is loaded for every trial, so it imports little. The plugins of our other sessions use `run_plainly` too.
"""

import json
import os
from collections.abc import Callable, Collection, Generator
from pathlib import Path

import pytest

_OVERRIDDEN = {
    "numprocesses": 0,
    "maxfail": 0,
    "stepwise": False,
    "usepdb": False,
    "continue_on_collection_errors": True,
    "update_snapshots": False,
    "update_new_snapshots_only": False,
    "trace": False,
    **dict.fromkeys(("xmlpath", "log_file", "basetemp")),
}
"""Whatever `addopts` says, the session is one process, runs to its end, and writes no snapshot or report."""


def start_plainly(early_config: pytest.Config) -> None:
    """Keep pytest-cov from starting, and unset the variables that pytest set in the parent session."""
    early_config.known_args_namespace.cov_source = []
    for name in [name for name in os.environ if name.startswith(("PYTEST_XDIST_", "PYTEST_CURRENT_"))]:
        del os.environ[name]


def run_plainly(config: pytest.Config, tests: Collection[str]) -> None:
    """Override the options that would disturb the session, and collect only the files of `tests`, if any."""
    vars(config.option).update(_OVERRIDDEN)
    files = {test.partition("::")[0] for test in tests}
    config.args = [path for path in dict.fromkeys(config.args) if path in files] or config.args


def gist(error: BaseException) -> str:
    """Return the first line of what a test or a collector raised."""
    error = error.__cause__ or error if isinstance(error, pytest.Collector.CollectError) else error
    return f"{type(error).__name__}: {error}".splitlines()[0][:200]


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    """Start to note outcomes. A `conftest.py` that cannot be imported is noted as a failure."""
    start_plainly(early_config)
    outcomes = _Outcomes(Path(os.environ.pop("TRACEEVAL_RECORDING")))
    early_config.pluginmanager.register(outcomes)
    try:
        return (yield)
    except Exception as error:
        if path := getattr(error, "path", None):
            outcomes.note(Path(os.path.relpath(path)).as_posix(), gist(error.__cause__ or error))
        raise


class _Outcomes:
    """Reads which tests to run from a file, and appends a line to it for each node id and outcome."""

    def __init__(self, file: Path) -> None:
        tests, self._with_parts = json.loads(file.read_bytes())
        self._tests = set(tests)
        # A test may replace `open`, or the whole file system.
        self._log = os.open(file, os.O_WRONLY | os.O_APPEND)
        self._outcome = ""

    def note(self, nodeid: str, outcome: str, write: Callable[[int, bytes], int] = os.write) -> None:
        write(self._log, f"{json.dumps([nodeid, outcome])}\n".encode())

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, object, object]:
        run_plainly(config, self._tests)
        vars(config.option).update(randomly_reorganize=False, tbstyle="no")
        return (yield)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not (report.failed or self._with_parts) and report.nodeid in self._tests:
            self.note(report.nodeid, report.outcome)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._tests:
            starts = tuple(
                test + mark for test in self._tests if self._with_parts for mark in ("::", "[", "/")
            )
            items[:] = [one for one in items if one.nodeid in self._tests or one.nodeid.startswith(starts)]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.note("::", "collected")
        for item in session.items:
            self.note(item.nodeid, "waiting")

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.note(nodeid, "Crash: it ended or hung the session")
        self._outcome = "passed"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._outcome in ("passed", "skipped") and (report.failed or report.skipped):
            self._outcome = "failed" if report.failed else "skipped"

    def pytest_exception_interact(self, node: pytest.Item, call: pytest.CallInfo[None]) -> None:
        assert call.excinfo
        if isinstance(node, pytest.Collector):
            self.note(node.nodeid, gist(call.excinfo.value))
        elif self._outcome == "failed":
            self._outcome = gist(call.excinfo.value)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.note(nodeid, self._outcome)
