"""Whether each test passes, as its output. Each version runs its own tests, since a test may be at fault."""

import json
import time
from collections.abc import Collection
from pathlib import Path

from ...errors import TraceevalError
from ...findings import Rejected
from ...subjects.answer import Answer, Calls, Request
from ...subjects.process.folders import TemporaryFolder
from ...suites.check_keys import file_of
from ..evidence import Refusal
from ..old import refusal_of
from .running import DAY, SessionOutputs, run_pytest

PASSED, SKIPPED, ABSENT, _WAITING = "passed", "skipped", "absent", "waiting"
"""Any other outcome is a failure: the first line of its error."""
_SPARE_SECONDS = 30
_PLUGIN = "pytest_traceeval.plugin.run.outcomes"


def has_failed(outcome: str) -> bool:
    """Whether an outcome is a failure."""
    return outcome not in (PASSED, SKIPPED, ABSENT)


class Outcomes(SessionOutputs):
    """The outcomes of tests, by node id. A file that cannot be collected gives its error to its tests."""

    _seconds = 0.0
    """Kept in today's version: the longest that the failing tests took, in any run that is not a trial."""
    _given: dict[str, str]

    def prepare(self, keys: Collection[str]) -> Collection[str]:
        """Run these tests, for `call`."""
        try:
            self.of(keys)
        except Rejected as rejected:
            self._refusal = rejected.finding
        return keys

    def call(self, request: Request, repeat: int) -> Calls:
        """Return how a prepared test ended."""
        if self._refusal:
            raise Rejected(self._refusal)
        return Calls(((answer_of(self._given[request.key]),),))

    def of(self, tests: Collection[str]) -> dict[str, str]:
        """Run these tests afresh, and return the outcome of each. Raises Rejected if `install` fails."""
        root = self._checkout.moved(self._suite.root) if self._checkout else self._suite.root
        there = [test for test in tests if (root / file_of(test)).exists()]
        found, ending = self._run(there, with_parts=False) if there else ({}, "")
        failed = [(name, one) for name, one in found.items() if has_failed(one)]

        def outcome(test: str) -> str:
            above = (one for name, one in failed if _holds(name, test))
            return found.get(test) or next(above, None) or (f"Crash: {ending}" if ending else ABSENT)

        self._given = dict.fromkeys(tests, ABSENT) | {test: outcome(test) for test in there}
        return self._given

    def of_all(self, within: Collection[str]) -> dict[str, str]:
        """Run the tests within these node ids, or all. Raises TraceevalError if pytest finds none."""
        found, ending = self._run(within, with_parts=True)
        for name in within if found else ():
            if not any(_holds(name, one) or _holds(one, name) for one in found):
                raise TraceevalError(f"pytest finds no test {name}.")
        if not found:
            raise TraceevalError(f"No test was run{' within ' * bool(within)}{' '.join(within)}: {ending}")
        return found

    def doubt(self) -> str:
        """Return any evidence that this version's failures come from its checkout and not from its code."""
        try:
            self._check("")
        except Refusal as error:
            finding = refusal_of("The code there", error)
            return f"{finding.message} {finding.remedy}"
        return ""

    def _run(self, tests: Collection[str], *, with_parts: bool) -> tuple[dict[str, str], str]:
        """Return the outcomes, and what pytest said if it did not get through collection."""
        python, root, env = self._set_up(keeps_bytecode=True)
        # Watching slows a session, so only the first run of the failing tests is watched.
        watched = {} if with_parts or self._keys else self._watched
        self._keys |= {test: [] for test in tests if not with_parts}
        # A trial runs a mixture of two versions, which may never end.
        today = self._today if isinstance(self._today, Outcomes) else self
        is_trial = today is not self and not self._name
        timeout = _SPARE_SECONDS + 3 * today._seconds if is_trial else DAY
        arguments, started = self._arguments(sorted(set(map(file_of, tests)))), time.monotonic()
        # Nobody reads a trial's failures, and rewriting assertions can take longer than its tests.
        arguments[:0] = ["--assert=plain"] * is_trial
        with TemporaryFolder() as folder:
            file = Path(folder, "outcomes")
            file.write_text(json.dumps([sorted(tests), with_parts]) + "\n", encoding="ascii")
            ending = run_pytest(_PLUGIN, file, python, root, env | watched, arguments, timeout)
            found: dict[str, str] = dict(map(json.loads, file.read_bytes().splitlines()[1:]))
        self._watch.take()
        seconds = time.monotonic() - started
        if not (is_trial or with_parts):
            today._seconds = max(today._seconds, seconds)
        waiting = {test for test, outcome in found.items() if outcome == _WAITING}
        is_cut_short = found.pop("::", None) is None or seconds >= timeout
        found = {test: outcome for test, outcome in found.items() if test not in waiting}
        # One test that ends the session must not hide the others.
        if waiting and not is_cut_short and any(one.startswith("Crash") for one in found.values()):
            found |= self.of(waiting)
        return found, ending if is_cut_short or (not found and with_parts) else ""


def answer_of(outcome: str) -> Answer:
    """Return an outcome as a subject's answer. Two failures are alike if they raise the same class."""
    if outcome == PASSED:
        return Answer("output", outcome)
    return Answer("error", message=outcome, classes=(outcome.partition(":")[0],))


def _holds(collector: str, test: str) -> bool:
    """Whether a node id, such as a file's or a class's, contains a test. A conftest.py contains all."""
    if collector.endswith("conftest.py"):
        return True
    return test == collector or test.startswith((f"{collector}::", f"{collector}[", f"{collector}/"))
