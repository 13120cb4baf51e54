"""What `traceeval why` prints, and its JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..values.canonical import Json
from ..values.text.one_line import count
from ..versions.changes.hunks import Hunk
from ..versions.changes.statements import explore_command, unreached, unreached_note
from .changes import DifferingCase
from .failing_tests import FailingTests
from .investigation import STOPPED, Cause, Investigation

_GIST = 44
_SHOWN = 3


def cause_lines(found: Investigation, *, verbose: bool) -> Iterator[str]:
    """Yield a row for each hunk of each cause, and below them the cause's cases."""
    causes = found.causes
    hunks = [hunk for cause in causes for hunk in cause.hunks]
    place = max((len(hunk.place) for hunk in hunks), default=0)
    gist = max((len(_gist(hunk)) for hunk in hunks), default=0)
    effect = max((len(summary(found, cause)) for cause in causes), default=0)
    for cause in causes:
        rows = [f"{hunk.place:{place}}   {_gist(hunk):{gist}}" for hunk in cause.hunks]
        rows[0] += f"   {summary(found, cause):{effect}}   {_paths(cause)}"
        rows[1:] = [f"{row}   (part of the same cause)" for row in rows[1:]]
        yield from (row.rstrip() + _extent(hunk) for row, hunk in zip(rows, cause.hunks, strict=True))
        yield from _cases_below(found, [*cause.leaking, *cause.in_scope], verbose)
    reasons: dict[str, list[DifferingCase]] = {}
    for change in unexplained(found):
        reasons.setdefault(change.unexplained, []).append(change)
    for reason, changes in reasons.items():
        yield f"{count(len(changes), found.noun)} unexplained: {reason}"
        yield from _cases_below(found, changes, verbose)


def summary(found: Investigation, cause: Cause) -> str:
    """Say what a cause does, as in "leaks into 2 cases"."""
    if isinstance(found, FailingTests):
        return f"breaks {count(len(cause.in_scope), 'test')}"
    parts = [f"leaks into {count(len(cause.leaking), 'case')}"] if cause.leaking else []
    if cause.in_scope:
        scoped = all(change.opened.rules.membership for change in cause.in_scope)
        parts.append(f"changes {count(len(cause.in_scope), 'case')}{' in scope' * scoped}")
    return " and ".join(parts)


def tally(found: Investigation) -> str:
    """Say how much was compared, how much differs, and what the search cost."""
    cases = count(found.compared, found.noun)
    number = len(found.changes) - len(unexplained(found))
    explained = count(number, "change")
    if isinstance(found, FailingTests):
        explained = f"{number:,} of {count(len(found.changes), 'failure')}"
    hunks = count(len(counted_hunks(found)), "hunk")
    return f"{hunks} since {found.since}, {cases}, {explained} explained in {count(found.trials, 'trial')}"


def notes(found: Investigation, *, verbose: bool = False) -> Iterator[str]:
    """Yield the notes on the hunks that are in no cause, and on the changed lines that no case ran."""
    # `explore` cannot make inputs that are files.
    suites = (one for one, cases in found.cases.items() if one.can_call and not any(c.on_disk for c in cases))
    command = next((explore_command(one.suite.name, f"code:{found.since}") for one in suites), "")
    yield from _other_hunks(found, command)
    if lines := unreached(found.reached):
        yield unreached_note(lines, command, verbose)


def _other_hunks(found: Investigation, command: str) -> Iterator[str]:
    if not found.is_finished:
        yield "Stopped early, so other cases may differ too, and nothing is known of the other hunks."
    elif isinstance(found, FailingTests) and not found.changes:
        yield "No test fails."
    elif (rest := unnoticed(found)) and not isinstance(found, FailingTests):
        hunks = count(len(rest), "more hunk" if found.causes else "hunk")
        if unexplained(found):
            yield f"{hunks} {'is' if len(rest) == 1 else 'are'} in no cause that was found."
            return
        verb, they = ("changes", "it does") if len(rest) == 1 else ("change", "they do")
        is_whole = all(len(cases) == len(opened.cases.by_key) for opened, cases in found.cases.items())
        what = "no case's output" if is_whole else "none of these cases"
        advice = f": `{command}` looks for an input that {they} change" if command else "."
        yield f"{hunks} {verb} {what}{advice}"
    elif not found.diff.hunks:
        yield f"No file differs from {found.since}. To start from an earlier commit, give --since REF."


def why_no_patch(found: Investigation, spoiled: Sequence[str], verbose: bool) -> str:
    """Say why there is no patch that undoes only the leaks, or return "". `spoiled` is from `check_patch`."""
    if not found.is_finished:
        return STOPPED
    if any(change.leaks for change in unexplained(found)):
        return "a leak is unexplained"
    if not spoiled:
        return ""
    if both := [hunk.place for hunk in found.leaking_and_in_scope]:
        return f"one hunk both leaks and makes the change in scope, at {some(both, verbose)}"
    return f"undoing the hunks that leak would break or change {some(spoiled, verbose)}"


def as_json(found: Investigation) -> dict[str, Json]:
    """Return the report that --json writes."""
    causes = [
        {
            "hunks": [hunk.as_json() for hunk in cause.hunks],
            "cases": [_case(one, True) for one in cause.leaking]
            + [_case(one, False) for one in cause.in_scope],
        }
        for cause in found.causes
    ]
    return {
        "format": 1,
        "hunks": len(counted_hunks(found)),
        "trials": found.trials,
        "causes": causes,
        "unnoticed": [hunk.as_json() for hunk in unnoticed(found)],
        "unexplained": [_case(one, one.leaks) | {"reason": one.unexplained} for one in unexplained(found)],
        "unreached": [stretch._asdict() for stretch in unreached(found.reached)],
        "finished": found.is_finished,
    }


def unexplained(found: Investigation) -> list[DifferingCase]:
    """Return the cases that have no cause."""
    return [change for change in found.changes if change.unexplained]


def counted_hunks(found: Investigation) -> list[Hunk]:
    """Return the hunks, less those of case files and snapshots that are in no cause."""
    blamed = found.blamed
    data = {case.file for opened in found.cases for case in opened.cases}
    for opened in found.cases:
        data |= {opened.suite.project.snapshots}
        data.update(filter(None, map(opened.store.approved.project_file, opened.cases.by_key)))
    data = {path.resolve() for path in data}

    def is_data(path: Path) -> bool:
        return not data.isdisjoint((path, *path.parents))

    return [hunk for hunk in found.diff.hunks if hunk in blamed or not is_data(found.top / hunk.file)]


def unnoticed(found: Investigation) -> list[Hunk]:
    """Return the hunks that are in no cause, once the search has finished."""
    blamed = found.blamed
    return [hunk for hunk in counted_hunks(found) if found.is_finished and hunk not in blamed]


def _cases_below(found: Investigation, changes: Sequence[DifferingCase], verbose: bool) -> list[str]:
    """Name the first few cases, or with `verbose` all. A node id gets a line of its own, to be copied."""
    if isinstance(found, FailingTests):
        return [f"    {one}" for one in some([one.case.key for one in changes], verbose, "\0").split("\0")]
    return [f"    {some([f'{one.opened.suite.name}/{one.case.key}' for one in changes], verbose)}"]


def some(names: Sequence[str], verbose: bool, between: str = ", ") -> str:
    """List the first few names and count the rest, or with `verbose` list all."""
    if verbose or len(names) <= _SHOWN + 1:
        return between.join(names)
    return (
        f"{between.join(names[:_SHOWN])}{between.lstrip(',')}and {len(names) - _SHOWN:,} more; -v shows all"
    )


def _gist(hunk: Hunk) -> str:
    gist = " ".join(hunk.gist.split())
    return gist if len(gist) <= _GIST else f"{gist[: _GIST - 3]}..."


def _extent(hunk: Hunk) -> str:
    """Return the range of a hunk of several lines, since its row shows only one of them."""
    is_long = len(hunk.added) > 1 and not hunk.whole
    return f"   (lines {hunk.start}-{hunk.start + len(hunk.added) - 1})" if is_long else ""


def _paths(cause: Cause) -> str:
    sample = (cause.leaking or cause.in_scope)[:100]
    paths = Counter(path for change in sample for path in change.paths(bool(cause.leaking)) if path != "$")
    return ", ".join([*(path for path, _ in paths.most_common(2)), *(["..."] if len(paths) > 2 else [])])


def _case(change: DifferingCase, leaks: bool) -> dict[str, Json]:
    return {"suite": change.opened.suite.name, "key": change.case.key, "leaks": leaks}
