"""The `traceeval` fixture: ordinary tests under the gate."""

import json
import re
from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any, TypeVar

import pytest

from ..findings import Finding
from ..gate.fixture_suite import NAME, Checks
from ..gate.gate import Gate
from ..gate.result import Result
from ..report.terminal import failure
from ..subjects.direct import Direct

T = TypeVar("T")
CHECKER = pytest.StashKey["Checker"]()
_NOT_TAGS = frozenset({"parametrize", "usefixtures", "skip", "skipif", "xfail", "filterwarnings"})


def plain_id(nodeid: str) -> str:
    """Without the group that `--dist loadgroup` adds."""
    return re.sub(r"@[^\]:/]*$", "", nodeid)


class Checker:
    """Holds values to their approved outputs. A test fails as it ends, with all of its findings at once."""

    def __init__(self, gate: Gate, item: pytest.Item) -> None:
        self._gate = gate
        self._item = item
        self._tags = sorted({mark.name for mark in item.iter_markers()} - _NOT_TAGS)
        self._results: dict[str, Result] = {}
        self._unnamed = 0
        self._unreported: list[Result] = []
        self._ended: str | None = None
        """How the test ended, where that was anything but a pass or a failure of these checks."""
        self._raised: BaseException | None = None

    def check(self, value: object, *, name: str | None = None) -> bool:
        """Hold `value` to its approved output. Always true, so that it may stand in an `assert`.

        A test's checks are numbered in order. A `name` keeps a check's key when others come and go.
        """
        __tracebackhide__ = True
        self._run(name, lambda: value, (), {}, repeat=1)
        return True

    def check_call(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        """Call `function` ten times, check that it always gives the same, and hold that as `check` does.

        Returns what the first call returned.
        """
        __tracebackhide__ = True
        first: T = self._run(None, function, args, kwargs, repeat=None)
        return first

    def _run(
        self,
        name: str | None,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        repeat: int | None,
    ) -> Any:
        __tracebackhide__ = True
        gate, key = self._gate, self._key(name)
        suite, checks = gate.suite, gate.catalog
        assert isinstance(checks, Checks)
        encode = suite.imports.load(suite.settings["encode"]) if suite.settings["encode"] else None
        subject = Direct(
            function, args, kwargs, suite.limits, encode, stores_errors=suite.errors == "snapshot"
        )
        result = gate.run(replace(checks.case(key, self._tags), repeat=repeat), subject)
        if repeat is None:
            unchecked = "hash order not checked: all calls were made in one process"
            result = replace(
                result,
                calls=subject.calls,
                unchecked=unchecked if subject.calls > 1 else "determinism not checked: repeat is 1",
            )
        self._results[key] = result
        self._unreported.append(result)
        return subject.first

    def _key(self, name: str | None) -> str:
        __tracebackhide__ = True
        test = plain_id(self._item.nodeid)
        if name is None:
            self._unnamed += 1
            return test if self._unnamed == 1 else f"{test}#{self._unnamed}"
        if not re.fullmatch(NAME, name) or name.isdecimal():
            raise ValueError(
                f"{name!r} cannot name a check. Use letters, digits, '.', '_' and '-', and not digits alone."
            )
        if f"{test}#{name}" in self._results:
            raise ValueError(f"This test already has a check named {name!r}.")
        return f"{test}#{name}"

    def _failures(self) -> str:
        """The text of the failed checks that have not been shown yet."""
        failed, self._unreported = [one for one in self._unreported if one.outcome == "failed"], []
        return "\n".join(failure(result, self._item.config.get_verbosity()) for result in failed)

    def _raise_failures(self) -> None:
        if text := self._failures():
            self._raised = pytest.fail.Exception(text, pytrace=False)
            raise self._raised

    def _final(self, result: Result) -> Result:
        """Nothing is approved from a test that did not otherwise pass."""
        if self._ended is None:
            return result
        if self._ended == "xfailed" and all(
            finding.excusable for finding in result.findings if finding.fails
        ):
            kept = result.proposal if result.proposal and result.proposal.first else None
            return replace(
                result, outcome="xfailed" if result.outcome == "failed" else result.outcome, proposal=kept
            )
        if result.proposal and result.outcome == "passed":
            finding = Finding(
                "case-aborted",
                f"Its test {self._ended} after the check, so the output is not approved.",
                fails=self._ended == "failed",
            )
            return replace(
                result,
                outcome="failed" if finding.fails else "skipped",
                findings=(*result.findings, finding),
                proposal=None,
            )
        return replace(result, proposal=None)


class FixtureHooks:
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        yield
        if checker := item.stash.get(CHECKER, None):
            checker._raise_failures()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        yield
        if checker := item.stash.get(CHECKER, None):
            checker._raise_failures()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if (checker := item.stash.get(CHECKER, None)) is None:
            return report
        ours = call.excinfo is not None and call.excinfo.value is checker._raised
        if hasattr(report, "wasxfail"):
            checker._ended = "xfailed"
        elif not report.passed and not ours:
            checker._ended = checker._ended or ("failed" if report.failed else "was skipped")
        if not report.passed and (text := checker._failures()):
            report.sections.append(("traceeval", text))
        if call.when == "teardown":
            results = [checker._final(result) for result in checker._results.values()]
            report.user_properties += [
                ("finding" if f.fails else "note", f.name) for r in results for f in r.findings
            ]
            payload = {"results": [result.encode() for result in results], "tags": checker._tags}
            report.__dict__["traceeval_checks"] = json.dumps(payload)
            del item.stash[CHECKER]
        return report
