"""The `traceeval` fixture: ordinary tests under the gate."""

import json
import re
from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any, TypeVar

import pytest

from ..checks.determinism import ONE_CALL, ONE_PROCESS
from ..errors import TraceevalError
from ..findings import Finding
from ..gate.eligibility import as_withheld
from ..gate.fixture_suite import NAME, Checks, file_of
from ..gate.gate import Gate
from ..gate.result import Result
from ..report.terminal import failure
from ..subjects.direct import Direct

T = TypeVar("T")
CHECKER = pytest.StashKey["Checker"]()
_NOT_TAGS = frozenset({"parametrize", "usefixtures", "skip", "skipif", "xfail", "filterwarnings"})


def plain_id(nodeid: str) -> str:
    """Without the group that `--dist loadgroup` adds."""
    file, separator, name = nodeid.partition("::")
    return file + separator + re.sub(r"@[^\]]*$", "", name)


class Checker:
    """Holds values to their approved outputs. A test fails as it ends, with all of its findings at once."""

    def __init__(self, gate: Gate, item: pytest.Item) -> None:
        if item.config.rootpath / file_of(item.nodeid) != item.path:
            # Its node id, and so its key, would depend on the command line, and need not be unique.
            pytest.fail(
                f"{item.path} is outside pytest's rootdir, {item.config.rootpath}, so its checks have no "
                "lasting key. Give pytest a --rootdir that holds it.",
                pytrace=False,
            )
        self._gate = gate
        self._item = item
        self._tags = sorted({mark.name for mark in item.iter_markers()} - _NOT_TAGS)
        self._results: dict[str, Result] = {}
        self._unnamed = 0
        self._unreported: list[Result] = []
        self._ended: str | None = None
        """How the test ended, where that was anything but a pass or a failure of these checks."""
        self._raised: BaseException | None = None
        self._over = False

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
        if self._over:
            raise TraceevalError(f"{self._item.nodeid} has ended, so its `traceeval` can check nothing more.")
        gate, key = self._gate, self._key(name)
        suite, checks = gate.suite, gate.catalog
        assert isinstance(checks, Checks)
        encode = suite.imports.load(suite.settings["encode"]) if suite.settings["encode"] else None
        subject = Direct(
            function, args, kwargs, suite.limits, encode, stores_errors=suite.errors == "snapshot"
        )
        result = gate.run(replace(checks.case(key, self._tags), repeat=repeat), subject)
        if repeat is None:
            result = replace(
                result,
                calls=subject.calls,
                unchecked=ONE_PROCESS if subject.calls > 1 else ONE_CALL,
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
        """Nothing is approved from a test that failed otherwise, and an xfail replaces no output."""
        if self._ended in (None, "skipped"):
            return result
        if self._ended == "xfailed" and _is_excusable(result):
            kept = result.proposal if result.proposal and result.proposal.first else None
            holds = result.outcome == "passed" and kept == result.proposal
            return replace(result, outcome="passed" if holds else "xfailed", proposal=kept)
        if result.proposal and result.outcome == "passed":
            finding = Finding("case-aborted", "Its test failed, so the output is not approved.")
            return replace(result, outcome="failed", findings=(*result.findings, finding), proposal=None)
        return replace(result, findings=tuple(as_withheld(result.findings)), proposal=None)

    def _amend(self, report: pytest.TestReport, call: pytest.CallInfo[None]) -> None:
        """Note how the test ended. Neither a later skip nor an xfail mark hides what it may not."""
        ours = call.excinfo is not None and call.excinfo.value is self._raised
        if xfailed := hasattr(report, "wasxfail"):
            self._ended = "failed" if self._ended == "failed" else "xfailed"
        elif report.failed and not ours:
            self._ended = "failed"
        elif report.skipped:
            self._ended = self._ended or "skipped"
        failed = [one for one in self._results.values() if one.outcome == "failed"]
        if report.skipped and any(not (xfailed and _is_excusable(one)) for one in failed):
            self._unreported = failed
            report.outcome, report.longrepr = "failed", self._failures()
            vars(report).pop("wasxfail", None)
        elif not report.passed and (text := self._failures()):
            report.sections.append(("traceeval", text))


def _is_excusable(result: Result) -> bool:
    return all(finding.excusable for finding in result.findings if finding.fails)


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
        checker._amend(report, call)
        if call.when == "teardown":
            results = [checker._final(result) for result in checker._results.values()]
            report.user_properties += [
                ("finding" if f.fails else "note", f.name) for r in results for f in r.findings
            ]
            encoded = [result.encode() for result in results]
            payload = {"results": encoded, "tags": checker._tags, "ended": checker._ended or "passed"}
            report.__dict__["traceeval_checks"] = json.dumps(payload)
            checker._over = True
            del item.stash[CHECKER]
        return report
