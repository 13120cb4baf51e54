"""The one judge. Case files, the fixture and `explore` all have their cases checked here."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from ...checks.determinism import ONE_CALL, ONE_PROCESS
from ...findings import Finding, Rejected
from ...runs.folder_run import FolderRun
from ...runs.stored import WHOLE, Stored
from ...subjects.answer import Calls
from ...subjects.process import disk
from ...subjects.surroundings import cannot_vary
from ...suites.case import Case
from ...suites.suite import Evidence
from ...values.canonical import Json, plainly_same, same
from ..cleaning import cleans
from ..results import Result
from ..state import OpenSuite
from .against import check_baselines, check_skipped
from .called_case import CalledCase, repeat_of, request_of
from .evidence import findings_of, observe, picture_text, with_runs
from .further_outputs import FurtherOutputs
from .known_faults import with_known_faults
from .next_step import with_next_step
from .outcome import result_of

_NO_MODES = "executable bits went unchecked, and stay as stored: this system has none"
_NOT_VARIED = ", so `vary` went unchecked too"


@dataclass
class Checked:
    """What the checks that need no baseline found in the calls of one case."""

    findings: list[Finding]
    evidence: Evidence | None = None
    """None where there is no output that the kind can read."""
    places: dict[str, Json] = field(default_factory=dict)
    """What each metric counted."""


def check_input(opened: OpenSuite, case: Case) -> list[Finding]:
    """Check a case before any call. After a failing finding, the subject is not called."""
    suite = opened.suite
    if opened.spec and opened.spec.io == "text" and not (isinstance(case.input, str) or suite.pattern):
        message = f'{suite.project.show(case.file)}:{case.line}: with io = "text" the input must be a string'
        return [Finding("invalid-case", message, remedy='Make it one, or set input = "$text" in [fields].')]
    if opened.spec and opened.spec.io == "cli":
        from ...subjects.commands import cli_input

        try:
            cli_input.read_input(request_of(case), opened.spec, suite.limits)
        except ValueError as error:
            message = f'{suite.project.show(case.file)}:{case.line}: with io = "cli", {error}'
            remedy = f'Write it as {cli_input.FORM}, or set input = "$file" or "$dir" in [fields].'
            return [Finding("invalid-case", message, remedy=remedy)]
    check = suite.kind.check_input
    return findings_of("check_input", check, suite, case) if check else []


def check_called(called: CalledCase, views: Callable[[Evidence], Sequence[Evidence]]) -> Checked:
    """Run every check that needs only the subject: its answers, the kind's checks, `settle` and variants.

    `views` sets the output beside the other outputs that a kind may compare it with, in one way or several.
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
    """Give the result of a case whose calls are made. `earlier` are the findings that it has already."""
    opened, case = called.opened, called.case
    options, kind = opened.options, opened.suite.kind
    stored = called.stored(raw=options.freeze is not None)
    checked = check_called(called, partial(_beside_runs, opened))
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
        # The frozen runs are only shown here. A fault in them is reported by whoever depends on them.
        with suppress(Rejected):
            (evidence,) = _beside_runs(opened, evidence)
    return replace(
        result,
        controls=_controls(evidence) if evidence else {},
        by_hand=_by_hand(opened, case) if failed else "",
        picture=picture_text(evidence) if evidence and failed else "",
        stored=stored if keeps_output else None,
        other=opened.baselines.of(case)[1] if shows_other else None,
    )


def only_compares(opened: OpenSuite) -> bool:
    """Whether the suite and the session ask only that JSON outputs equal the approved ones in our store."""
    suite, rules, baselines, run = opened.suite, opened.rules, opened.baselines, opened.store.approved
    checks_more = cleans(suite) or suite.kind.observe or suite.kind.metrics or suite.kind.checks
    binds_more = rules.preserve or rules.membership or baselines.against is not baselines.approved
    writes = opened.options.update or opened.options.freeze is not None
    is_json = opened.can_call and suite.io == "json" and type(run) is FolderRun and run.texts == "none"
    return is_json and not (checks_more or binds_more or writes)


def judge_unchanged(opened: OpenSuite, case: Case, calls: Calls) -> Result | None:
    """A short cut where a suite `only_compares`: pass a plain case whose calls all gave its approved output.

    It gives what `judge_called` would, or None. A new check must keep its cases out of here.
    """
    answer, answers = calls.first, [one for some in calls.processes for one in some]
    asks_more = case.expectation or case.xfail or case.settle or case.variants or case.on_disk
    # Equal replies are one object, and `==` would take 1 for 1.0.
    is_unanimous = answer.status == "output" and len(set(map(id, answers))) == 1
    if asks_more or not is_unanimous or calls.printed or calls.mutated:
        return None
    held = opened.baselines.approved.preload(case)
    if not held or (held.key, held.input_hash, held.format) != (case.key, case.input_hash, WHOLE):
        return None
    if held.failure or held.as_text or not plainly_same(held.output, answer.output):
        return None
    unchecked = _unchecked_by_calls(opened, case, repeat_of(case, opened.repeat))
    return Result(opened.suite.name, case.key, "passed", (), len(answers), unchecked)


def judge_uncalled(opened: OpenSuite, case: Case, findings: Sequence[Finding]) -> Result:
    """Give the result of a case that failed before the subject answered, which may be a leak too."""
    failure = next(finding for finding in findings if finding.fails)
    if failure.traits.stops_suite:
        return Result(opened.suite.name, case.key, "failed", tuple(findings))
    against = check_baselines(opened, case, Stored(case.key, case.input_hash, None, failure.name))
    return result_of(opened, case, [*findings, *against.findings])


def judge_skipped(opened: OpenSuite, case: Case, reason: str) -> Result:
    """Give the result of a skipped case. It fails where a baseline forbids the skip."""
    if not case.problem and (findings := check_skipped(opened, case)):
        return Result(opened.suite.name, case.key, "failed", tuple(findings))
    return Result(opened.suite.name, case.key, "skipped", reason=reason)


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


def _beside_runs(opened: OpenSuite, evidence: Evidence) -> list[Evidence]:
    case = evidence.case
    frozen = {run: opened.baselines[run].find(case) for run in opened.store.frozen_names}
    return [with_runs(evidence, opened.baselines.of(case), frozen)]


def _unchecked(opened: OpenSuite, case: Case, repeat: int) -> str:
    blind = opened.suite.io == "cli" and not disk.HAS_MODES
    return "; ".join(filter(None, [_unchecked_by_calls(opened, case, repeat), _NO_MODES * blind]))


def _unchecked_by_calls(opened: OpenSuite, case: Case, repeat: int) -> str:
    spec, options = opened.spec, opened.options
    if spec is None:
        return ""
    if spec.outputs:
        further = ", nor were settle and variants" if case.settle or case.variants else ""
        return f"determinism not checked{further}: the outputs are recorded"
    alone = (repeat == 2 or spec.processes == 1) and not spec.command
    if repeat == 1:
        return ONE_CALL + _NOT_VARIED * bool(spec.varied)
    if alone or spec.runs_in_process(asked=options.in_process, debugging=options.debugging):
        return ONE_PROCESS + _NOT_VARIED * bool(spec.varied)
    return cannot_vary(spec.varied)


def _controls(evidence: Evidence) -> dict[str, Json]:
    return {
        control.run: {"same": same(control.output, evidence.output), "metrics": dict(control.metrics)}
        for control in evidence.controls
    }
