"""The page of a pytest session."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..checks.leakage import forbidden
from ..findings import LEAK, Finding, Rejected
from ..gate.baselines.scope import as_flags
from ..gate.cleaning import clean
from ..gate.judge.outcome import is_wanted
from ..gate.results import Result, SuiteOutcome
from ..gate.state import OpenSuite
from ..report.commands import approval_argument
from ..report.groups import Member, group, group_results
from ..report.html.page import Card, Outputs, Page, SuiteOverview
from ..report.session import Row, Session
from ..runs.stored import Stored
from ..subjects.process.shell import shell
from ..suites.case import Case, OneOf
from ..suites.settings.tables import APPROVED
from ..values.diff.differences import Difference, diff
from ..values.text.one_line import command_line
from .overview import heading, next_steps, notes
from .sides import ShownOutput, further_sides, outputs_of, place_of, shown_output

_NOW = "this run"


def page_of_session(
    session: Session, suites: Mapping[str, OpenSuite], here: Path, pending: str | None
) -> Page:
    """Return the page of a session. `suites` are by name; their stores are read as each case is written.

    The page's commands are to be run in `here`, where pytest was. `pending` is --traceeval-pending's folder.
    """
    cards = [
        Card(suite.name, None, "failed" if suite.fails else "passed", suite.findings)
        for suite in session.suites
        if suite.findings
    ]
    cards += [_card(row, session, suites.get(row.result.suite), here) for row in session.rows]
    removed = [card for one in session.suites for card in _removed(one, session, suites.get(one.name))]
    cards += removed
    groups = group_results(session.results)
    groups += group(Member(card.suite, card.key or "", says="gone, to be removed") for card in removed)
    scope = next((opened.options.scope for opened in suites.values()), ())
    return Page(
        *heading(session),
        cards,
        groups,
        suites=[_suite_overview(one, session, suites.get(one.name)) for one in session.suites],
        notes=list(notes(session)),
        next_steps=list(next_steps(session, cards, scope)),
        review_command=command_line(["traceeval", "review", *([f"--from={pending}"] if pending else [])]),
    )


def _suite_overview(suite: SuiteOutcome, session: Session, opened: OpenSuite | None) -> SuiteOverview:
    obstacle = session.obstacles.get(suite.name)
    return SuiteOverview(
        suite.name,
        [*(_scopes(opened) if opened else ()), *suite.scopes],
        [(write.refused, write.message) for write in suite.writes],
        [*suite.summary, *session.caveats(suite)],
        session.declared.get(suite.name),
        f"The command will be refused for now, since in {suite.name}, {obstacle}" if obstacle else "",
    )


def _scopes(opened: OpenSuite) -> Iterator[str]:
    if scope := opened.rules.scope:
        source = "the command line" if scope.from_flags else opened.suite.shown
        may_change = ", ".join(f"`{one}`" for one in as_flags(scope)) or "no case"
        run = opened.baselines.against.name
        yield f"The scope, from {source}, is {may_change}. Everything else must stay as it is in `{run}`."
    for run, globs in opened.rules.preserve.items():
        yield f"These cases must stay as they are in `{run}`: {', '.join(f'`{glob}`' for glob in globs)}."


def _card(row: Row, session: Session, opened: OpenSuite | None, here: Path) -> Card:
    result = row.result
    case = opened.cases.by_key.get(result.key) if opened else None
    differing = [run for run, one in result.controls.items() if not one["same"]]
    metrics = {run: one["metrics"] for run, one in result.controls.items()} | {_NOW: result.metrics}
    waiting = result.stored if _awaits_approval(result, session, opened) else None
    is_shown = bool(result.findings or differing)
    return Card(
        result.suite,
        result.key,
        result.outcome,
        result.findings,
        tags=case.tags if case else (),
        place=place_of(opened.suite, case) if opened else "",
        gist=f"differs from {', '.join(differing)}" if differing else result.reason,
        reason=result.reason,
        printed=result.printed,
        metrics=metrics if result.metrics else {},
        command=command_line(["pytest", *session.flags, _from(here, session.rootdir, row.nodeid)]),
        approval=shell.quote(approval_argument(result.suite, waiting)) if waiting else None,
        needs_reason=not (result.proposal and result.proposal.first),
        outputs=partial(_outputs, opened, case, result) if opened and case and is_shown else None,
    )


def _removed(suite: SuiteOutcome, session: Session, opened: OpenSuite | None) -> Iterator[Card]:
    """Yield a card for each approved output whose case is gone. It can be approved only if all cases ran."""
    if not (opened and suite.unused):
        return
    ran = {result.key for result in session.by_suite[suite.name]}
    may_remove = ran >= opened.cases.by_key.keys() and LEAK in session.obstacles.get(suite.name, LEAK)
    for stored in suite.unused:
        yield Card(
            suite.name,
            stored.key,
            "removed",
            [Finding("removed", "The case is gone, and approving that deletes its approved output.")],
            approval=shell.quote(approval_argument(suite.name, stored)) if may_remove else None,
            outputs=partial(
                outputs_of, opened.suite, None, [shown_output(APPROVED, stored, opened.suite, None)]
            ),
        )


def _from(here: Path, rootdir: Path, nodeid: str) -> str:
    """Return a node id, which is relative to the rootdir, as an argument for pytest in the folder `here`."""
    if here == rootdir:
        return nodeid
    file, colons, name = nodeid.partition("::")
    return f"{os.path.relpath(rootdir / file, here)}{colons}{name}"


def _awaits_approval(result: Result, session: Session, opened: OpenSuite | None) -> bool:
    # A leak blocks approval only until it is fixed. The same command then approves the same outputs.
    if not (opened and result.proposal and LEAK in session.obstacles.get(result.suite, LEAK)):
        return False
    writes = (write for suite in session.suites if suite.name == result.suite for write in suite.writes)
    updated = any(write.action == "update" and not write.refused for write in writes)
    return not (updated and is_wanted(result.proposal, opened.options))


def _outputs(opened: OpenSuite, case: Case, result: Result) -> Outputs:
    suite, runs = opened.suite, dict(_runs(opened, case, result))
    now = result.stored
    if now is None and not result.findings and suite.snapshot is not False:
        # A case that passes with no note has given its approved output.
        now = runs.get(APPROVED)
    if now is None or now.failure:
        return outputs_of(suite, case, ())
    shown = [shown_output(run, stored.facing(now), suite, case) for run, stored in runs.items()]
    mismatched = any(finding.name == "expected-mismatch" for finding in result.findings)
    if mismatched and isinstance(case.expectation, OneOf):
        allowed = (clean(suite, value) for value in case.expectation.values)
        nearest = min(allowed, key=lambda value: len(diff(value, now.output)))
        shown.insert(0, ShownOutput("expected", nearest, case))
    outputs = outputs_of(suite, case, [*shown, ShownOutput(_NOW, now.output, case)])
    outputs = replace(outputs, further=list(further_sides(suite, case, result.findings)))
    if any(finding.name == LEAK for finding in result.findings):
        return replace(outputs, beyond_edits=dict(_beyond_edits(opened, case, runs, now)))
    return outputs


def _beyond_edits(
    opened: OpenSuite, case: Case, runs: Mapping[str, Stored], now: Stored
) -> Iterator[tuple[str, list[Difference]]]:
    with suppress(Rejected):
        for run, held in runs.items():
            if (bound := opened.rules.bound(case, run, held)) and bound.edits:
                yield run, forbidden(held.facing(now).output, now.output, bound)


def _runs(opened: OpenSuite, case: Case, result: Result) -> Iterator[tuple[str, Stored]]:
    """Yield each run's output for the case, the baseline first.

    A run that cannot be read is skipped. It has a finding already, if anything depends on it.
    """
    baselines, names = opened.baselines, [APPROVED, *opened.store.frozen_names]
    if baselines.against.is_live:
        names.remove(APPROVED)
        if result.other and not result.other.failure:
            yield baselines.against.name, result.other
    else:
        with suppress(Rejected):
            names.insert(0, baselines.of(case)[0])
    for name in dict.fromkeys(names):
        with suppress(Rejected):
            if (stored := baselines[name].find(case)) and not stored.failure:
                yield name, stored
