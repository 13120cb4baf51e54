"""The result of a fixture's check that its test never came to."""

from ...findings import Finding
from ...runs.stored import Stored
from ...suites.case import Case
from ..results import Result
from ..state import OpenSuite
from .against import check_baselines
from .judge import judge_skipped
from .outcome import result_of


def lost(opened: OpenSuite, case: Case) -> Result:
    """Judge a check that a test makes on the live baseline, and no longer makes today."""
    findings = check_baselines(opened, case, Stored(case.key, case.input_hash, None, "case-aborted")).findings
    return result_of(opened, case, findings)


def unreached(opened: OpenSuite, case: Case, ended: str) -> Result:
    """Judge a check whose test "skipped", "xfailed", "failed" or "crashed" before it."""
    if ended == "skipped":
        return judge_skipped(opened, case, "its test was skipped")
    name = "subject-crash" if ended == "crashed" else "case-aborted"
    findings = check_baselines(opened, case, Stored(case.key, case.input_hash, None, name)).findings
    if ended == "xfailed" and not any(finding.fails for finding in findings):
        return Result(opened.suite.name, case.key, "xfailed", tuple(findings), reason="its test xfailed")
    message = (
        "The pytest worker that ran its test died."
        if ended == "crashed"
        else f"Its test {ended} before it came to this check."
    )
    return Result(opened.suite.name, case.key, "failed", (Finding(name, message), *findings))
