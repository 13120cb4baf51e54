"""What `traceeval review` shows: a suite's pending changes in groups, and each change as lines."""

import os
import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..findings import LEAK
from ..gate.approve.review import Change, Review
from ..report.commands import scope_flags
from ..report.groups import MOVED, NEW, REPLACED, Group, Member, group
from ..report.terminal import inert, shortened
from ..runs.stored import Stored
from ..values.canonical import dumps
from ..values.diff.differences import diff
from ..values.diff.explain import explain
from ..values.text.line_diff import line_diff
from ..values.text.one_line import brief, count, cut

_LINES = 20
_WIDTH = 240
_KEYS = 8
_ONE_BY_ONE = 50
_SEE_ALL = "-v, or [v]iew in a review, shows all"
_SAYS = {"new": NEW, "replaced": REPLACED, "moved": MOVED, "removed": "gone, whose output would be removed"}


@dataclass(frozen=True)
class Batch:
    """A group of like changes. Either all of them can be approved, or none."""

    group: Group
    changes: Sequence[Change]

    @property
    def is_refused(self) -> bool:
        return bool(self.changes[0].refusal)


def batches(changes: Collection[Change]) -> list[Batch]:
    """Returns the changes of one suite in groups, with leaks first and then the rarest."""
    by_key = {change.key: change for change in changes}
    return [Batch(one, [by_key[key] for key in one.cases]) for one in group(map(_member, changes))]


def other_failures(review: Review) -> list[Change]:
    """Returns the failed cases that no approval can fix, so that the review lists them too."""
    listed = {change.key for change in review.changes}
    found = []
    for result in review.pending.results:
        failing = [finding for finding in result.findings if finding.fails]
        if (
            result.outcome == "failed"
            and result.key not in listed
            and not all(f.traits.approvable for f in failing)
        ):
            found.append(Change(result.suite, result.key, "refused", refusal="it fails", findings=failing))
    return found


def _member(change: Change) -> Member:
    says = _SAYS.get(change.how, "")
    if change.refusal and not any(finding.name == LEAK for finding in change.findings):
        says = "that cannot be approved" + ("" if change.findings else f": {change.refusal}")
    return Member(change.suite, change.key, change.findings, says, _whole(change))


def _whole(change: Change) -> Stored | None:
    """Returns the output that a change adds or removes. None if it has both an old and a new one."""
    return None if change.before and change.after else change.before or change.after


def show_batch(batch: Batch, review: Review, *, whole: bool) -> None:
    """Prints a group's title and keys, and one example, or with `whole` all of every change."""
    one, several = batch.group, len(batch.changes) > 1
    say("")
    say(f"{one.suite}: {one.title}", "1;31" if one.leaks else "1")
    # An example that is cut short may show one edit over and over, and the others not at all.
    for words in () if whole else one.more_edits[:_LINES]:
        say(f"  also {words}")
    if not whole and len(one.more_edits) > _LINES:
        say(f"  {count(len(one.more_edits) - _LINES, 'more edit')}; {_SEE_ALL}")
    if several and not (whole or one.one_by_one):
        more = len(one.cases) - _KEYS
        say(f"  {', '.join(one.cases[:_KEYS])}{f' and {more:,} more' if more > 0 else ''}")
        say("  For example:")
    for change in batch.changes if whole else batch.changes[:1]:
        show_change(change, review, whole=whole)
    if one.one_by_one and not whole:
        for change in batch.changes[1:_ONE_BY_ONE]:
            if stored := _whole(change):
                say(f"{_heading(change, review)}  output {brief(stored.output, _WIDTH)}")
        if (more := len(one.cases) - _ONE_BY_ONE) > 0:
            say(f"  {count(more, 'more output')}, not shown; {_SEE_ALL}")
    warned: dict[tuple[str, str], list[str]] = defaultdict(list)
    for change in batch.changes:
        for warning in change.warnings:
            warned[warning.name, warning.message].append(change.key)
    for (name, message), (key, *others) in warned.items():
        say(f"  {name} (note)  {key}{f' and {len(others):,} more' if others else ''}  {message}", "33")
    if one.scope:
        say(f"  To allow only this: pytest {scope_flags(one.scope)}")


def _heading(change: Change, review: Review) -> str:
    moved = f" (was {change.before.key})" if change.before and change.before.key != change.key else ""
    case = review.opened.cases.by_key.get(change.key)
    has_input = case and review.opened.spec and not case.problem
    return f"  {change.key}{moved}" + (f"  input {brief(case.input, 100)}" if case and has_input else "")


def show_change(change: Change, review: Review, *, whole: bool) -> None:
    """Prints a case's key and input, and how its output differs."""
    say(_heading(change, review))
    lines, hidden = (_lines(change), 0) if whole else shortened(_lines(change), _LINES)
    for line in lines:
        colour = {"  +": "32", "  -": "31"}.get(line[:3], "")
        say(f"    {line if whole else cut(line, _WIDTH, _SEE_ALL)}", colour)
    if hidden:
        say(f"    {count(hidden, 'more line')}; {_SEE_ALL}")


def _lines(change: Change) -> list[str]:
    before, after = change.before, change.after
    if before and after and before.failure != after.failure:
        return [" -> ".join(one.failure or dumps(one.output, ensure_ascii=False) for one in (before, after))]
    if before and after:
        return list(explain(diff(before.output, after.output)).details)
    if not (stored := after or before):
        return [line for finding in change.findings for line in (finding.message, *finding.details)]
    if isinstance(text := stored.output, str) and "\n" in text:
        return line_diff("", text, "these lines") if after else line_diff(text, "", "these lines")
    return dumps(stored.output, indent=2, sort_keys=True, ensure_ascii=False).split("\n")


def say(text: str, style: str = "") -> None:
    """Prints a line as text, in an ANSI style where the output is a terminal."""
    coloured = style and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(f"\x1b[{style}m{inert(text)}\x1b[0m" if coloured else inert(text))
