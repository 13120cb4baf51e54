"""What the page says of a whole session: its verdict, why no case ran, and what to do next."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..findings import has_leak
from ..report.html.page import Card, Standing
from ..report.session import Session
from ..values.text.one_line import command_line, count, printable

_OUTCOMES = ("failed", "xfailed", "skipped", "passed")
_NOTHING_COLLECTED = 5
"""pytest's exit code where it had nothing to run."""
_LISTED = 10


def heading(session: Session) -> tuple[Standing, str, str]:
    """Return the session's standing, its verdict in a word or two, and its counts."""
    outcomes = Counter[str](result.outcome for result in session.results)
    told = ", ".join(f"{outcomes[name]:,} {name}" for name in _OUTCOMES if outcomes[name])
    sentences = [f"{count(len(session.rows), 'case')}: {told}." if told else "0 cases."]
    if failing := sum(suite.fails for suite in session.suites):
        sentences.append(f"{count(failing, 'failing suite')}.")
    if session.other_failures:
        sentences.append(f"{count(len(session.other_failures), 'other test')} failed.")
    sentences += session.unchecked
    if session.interrupted:
        sentences.append("The session did not run to its end.")
    tally = " ".join([*sentences, *session.stamp])
    if _any_ran(session):
        return ("fails", "Failed", tally) if session.fails else ("passes", "Passed", tally)
    if session.fails and session.exit_code != _NOTHING_COLLECTED:
        return "fails", "Failed: no case ran", tally
    return "unproven", "No case ran", tally


def notes(session: Session) -> Iterator[str]:
    """Yield why no case ran, if none did, and any failures other than those of cases."""
    if not _any_ran(session):
        yield f"No case ran, because {_why_none_ran(session)}."
    if session.collection_errors:
        yield _listed("Errors in collection:", session.collection_errors)
    if session.other_failures:
        yield _listed("These tests failed too. pytest's own output says why:", session.other_failures)
    failures = (result.outcome == "failed" for result in session.results)
    is_explained = session.other_failures or any(failures) or any(suite.fails for suite in session.suites)
    if session.exit_code and _any_ran(session) and not (is_explained or session.collection_errors):
        yield f"No case failed, but pytest exited with code {session.exit_code}. Its own output says why."


def next_steps(session: Session, cards: Sequence[Card], scope: Sequence[str]) -> Iterator[str]:
    """Yield the steps to a passing session, in order. `scope` is that of the command line."""
    failed = [result for result in session.results if result.outcome == "failed"]
    leaks = sum(has_leak(result.findings) for result in failed)
    broken = sum(not (result.proposal or has_leak(result.findings)) for result in failed)
    waiting = sum(bool(card.approval) and card.suite not in session.obstacles for card in cards)
    if leaks:
        why = command_line(["traceeval", "why", *(f"--scope={one}" for one in scope)])
        yield (
            f"Fix the leak into {count(leaks, 'case')}, or widen the scope. "
            f"`{why}` names the lines that cause it."
        )
    if broken:
        yield f"Mend {count(broken, 'case')} that no approval can settle. Each one's findings say how."
    for suite in session.suites:
        remedies = (finding.remedy for finding in suite.findings if finding.fails and finding.remedy)
        yield from (f"{suite.name}: {' '.join(remedy.split())}" for remedy in dict.fromkeys(remedies))
    if waiting:
        yield (
            f"Read the {count(waiting, 'output')} awaiting approval. Tick the groups or cases that are "
            "right, give a reason, and run the command that appears below."
        )
    for name in sorted({result.suite for result in failed if result.proposal} & session.obstacles.keys()):
        yield f"Nothing in {name} can be approved from this run: {session.obstacles[name]}"


def _why_none_ran(session: Session) -> str:
    if session.collection_errors:
        return "pytest met an error while it collected the cases and tests"
    if session.rows:
        reasons = Counter(result.reason or "no reason given" for result in session.results)
        told = "; ".join(f"{reason} ({count(cases, 'case')})" for reason, cases in reasons.most_common(3))
        return f"every case was skipped: {told}"
    if session.interrupted:
        return "the session stopped before its first case"
    if session.deselected:
        return f"the command line's selection, such as -k or -m, left out all {session.deselected:,}"
    for suite in session.suites:
        for finding in suite.findings:
            if finding.fails:
                return f"of {finding.name} in {suite.name}: {finding.message.rstrip('.:')}"
    if session.shard:
        return f"shard {session.shard[0]} of {session.shard[1]} holds none"
    return "the paths that pytest was given hold no case"


def _listed(lead: str, lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
    return "\n".join([lead, *map(printable, lines[:_LISTED]), *more])


def _any_ran(session: Session) -> bool:
    return any(result.outcome != "skipped" for result in session.results)
