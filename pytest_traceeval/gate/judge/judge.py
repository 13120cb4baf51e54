"""The one judge. Case files, the fixture and `explore` all have their cases checked here."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from ...checks.attempts import check_attempts
from ...findings import Finding, Rejected
from ...runs.stored import Stored
from ...subjects.process import disk
from ...suites.case import Case
from ...suites.suite import Evidence
from ...values.canonical import Json, same
from ..results import Result
from ..state import OpenSuite
from .advice import with_next_step
from .against import check_baselines, check_skipped
from .called_case import CalledCase
from .evidence import findings_of, observe, picture_text, with_runs
from .further_outputs import FurtherOutputs
from .known_faults import with_known_faults
from .outcome import result_of
from .requests import request_of, unchecked_by_calls

_NO_MODES = "executable bits went unchecked, and stay as stored: this system has none"


@dataclass
class Checked:
    """The results of the checks that need no baseline."""

    findings: list[Finding]
    evidence: Evidence | None = None
    """None where there is no output that the kind can read."""
    places: dict[str, Json] = field(default_factory=dict)
    """What each metric counted."""


def check_called(called: CalledCase, views: Callable[[Evidence], Sequence[Evidence]]) -> Checked:
    """Run every check that needs only the subject: its answers, the kind's checks, `settle` and variants.

    `views` adds to the evidence the outputs that a kind may compare it with. Each view is checked.
    """
    opened, case = called.opened, called.case
    kind, checked = opened.suite.kind, Checked(list(called.findings))
    if called.answer.status == "output":
        try:
            checked.evidence, checked.places = observe(opened.suite, case, called.answer.output)
            if kind.checks or kind.metrics:
                seen = views(checked.evidence)
                checked.evidence = seen[0]
                checked.findings += _check_by_kind(seen)
        except Rejected as rejected:
            checked.findings += [rejected.finding, *rejected.also]
    if opened.can_call and (case.settle or case.variants or (kind.checks and called.findings)):
        further = FurtherOutputs(checked.evidence, checked.findings, for_page=opened.options.keep_outputs)
        # `settle` feeds the whole output back, so a hidden value may come out at another place.
        found = [*called.check_further_calls(checked.evidence, further), *further.findings]
        checked.findings += called.with_masked_text(found)
    return checked


def judge_called(called: CalledCase, earlier: Sequence[Finding] = ()) -> Result:
    """Return the result of a case that has been called. `earlier` are the findings that it has already."""
    opened, case = called.opened, called.case
    options, kind = opened.options, opened.suite.kind
    stored = called.stored(raw=options.freeze is not None)
    checked = check_called(called, partial(_with_stored_runs, opened))
    findings, evidence = [*earlier, *checked.findings], checked.evidence
    against = check_baselines(opened, case, stored)
    findings += [finding for finding in against.findings if finding not in findings]
    proposal = against.proposal
    if evidence and any(finding.known_as for finding in findings):
        findings, proposal = with_known_faults(opened, evidence, findings, proposal)
    result = result_of(
        opened,
        case,
        with_next_step(opened, findings) if findings else findings,
        proposal,
        calls=sum(map(len, called.calls.processes)) if opened.can_call else 0,
        unchecked=_unchecked(opened, case, called.repeat),
        metrics=evidence.metrics if evidence else {},
        places=checked.places,
        controls=_controls(evidence) if evidence else {},
        printed=called.masked(called.calls.printed),
    )
    if not (result.findings or result.proposal or options.freeze):
        return result
    failed = result.outcome == "failed"
    shows_other = findings and options.keep_outputs and opened.baselines.against.is_live
    keeps_output = failed or result.proposal or options.freeze or (findings and options.keep_outputs)
    if (
        evidence
        and failed
        and not (kind.checks or kind.metrics)
        and (kind.picture or opened.store.frozen_names)
    ):
        # Here the frozen runs are only for display. The checks that use them report any fault in them.
        with suppress(Rejected):
            (evidence,) = _with_stored_runs(opened, evidence)
    return replace(
        result,
        controls=_controls(evidence) if evidence else {},
        by_hand=_by_hand(opened, case) if failed else "",
        picture=picture_text(evidence) if evidence and failed else "",
        stored=stored if keeps_output else None,
        other=opened.baselines.of(case)[1] if shows_other else None,
    )


def against_attempts(called: CalledCase, attempts: Sequence[Result]) -> list[Finding]:
    """Report a case that a plugin has run again, and that now gives another output."""
    if not attempts or any(finding.name == "nondeterminism" for finding in called.findings):
        return []
    now = called.stored(raw=False)
    return [finding for one in attempts for finding in check_attempts(one.findings, one.stored, now)][:1]


def judge_uncalled(opened: OpenSuite, case: Case, findings: Sequence[Finding]) -> Result:
    """Return the result of a case that failed before the subject answered, which may be a leak too."""
    failure = next(finding for finding in findings if finding.fails)
    if failure.traits.stops_suite:
        return Result(opened.suite.name, case.key, "failed", tuple(findings))
    return result_of(opened, case, [*findings, *_check_failure(opened, case, failure.name)])


def judge_skipped(opened: OpenSuite, case: Case, reason: str) -> Result:
    """Return the result of a skipped case. It fails where a baseline forbids the skip."""
    if not case.problem and (findings := check_skipped(opened, case)):
        return Result(opened.suite.name, case.key, "failed", tuple(findings))
    return Result(opened.suite.name, case.key, "skipped", reason=reason)


def judge_lost(opened: OpenSuite, case: Case) -> Result:
    """Judge a check that a test makes on the live baseline, and no longer makes today."""
    return result_of(opened, case, _check_failure(opened, case, "case-aborted"))


def judge_unreached(opened: OpenSuite, case: Case, ended: str) -> Result:
    """Judge a check that its test never reached. `ended` is "skipped", "xfailed", "failed" or "crashed"."""
    if ended == "skipped":
        return judge_skipped(opened, case, "its test was skipped")
    name = "subject-crash" if ended == "crashed" else "case-aborted"
    findings = _check_failure(opened, case, name)
    if ended == "xfailed" and not any(finding.fails for finding in findings):
        return Result(opened.suite.name, case.key, "xfailed", tuple(findings), reason="its test xfailed")
    message = (
        "The pytest worker that ran its test died."
        if ended == "crashed"
        else f"Its test {ended} before it came to this check."
    )
    return Result(opened.suite.name, case.key, "failed", (Finding(name, message), *findings))


def _check_failure(opened: OpenSuite, case: Case, failure: str) -> list[Finding]:
    """Compare a case that gave no output with its baselines."""
    return check_baselines(opened, case, Stored(case.key, case.input_hash, None, failure)).findings


def _by_hand(opened: OpenSuite, case: Case) -> str:
    from ...subjects.commands.by_hand import shell_line

    suite, spec = opened.suite, opened.spec
    return shell_line(spec, suite.folder, request_of(case), suite.limits) if spec and spec.command else ""


def _check_by_kind(views: Sequence[Evidence]) -> list[Finding]:
    """Run the kind's checks on each view. A finding that failed one view is not repeated for the next."""
    found: list[Finding] = []
    for view in views:
        known = {finding.name for finding in found if finding.fails}
        for check in view.suite.kind.checks:
            found += [finding for finding in findings_of("check", check, view) if finding.name not in known]
    return found


def _with_stored_runs(opened: OpenSuite, evidence: Evidence) -> list[Evidence]:
    case = evidence.case
    frozen = {run: opened.baselines[run].find(case) for run in opened.store.frozen_names}
    return [with_runs(evidence, opened.baselines.of(case), frozen)]


def _unchecked(opened: OpenSuite, case: Case, repeat: int) -> str:
    lacks_modes = opened.suite.io == "cli" and not disk.HAS_MODES
    return "; ".join(filter(None, [unchecked_by_calls(opened, case, repeat), _NO_MODES * lacks_modes]))


def _controls(evidence: Evidence) -> dict[str, Json]:
    return {
        control.run: {"same": same(control.output, evidence.output), "metrics": dict(control.metrics)}
        for control in evidence.controls
    }
