"""What `traceeval check` prints, and its JSON."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ..values.canonical import Json
from ..values.text.one_line import count
from ..versions.changes.statements import stretches
from .check import Check, Find
from .programs import split_imports
from .recording.session import Recording
from .search.differences import Sort

_SHOWN_FINDS, _SHOWN_PLACES, _WIDTH = 20, 12, 240


def tally(check: Check) -> str:
    """Say how much was recorded, tried and reached."""
    tests = count(len({name for one in check.recordings.values() for name in one.tests}), "test")
    reached = len(check.changed) - len(check.unreached)
    return (
        f"Recorded {count(check.recorded, 'call')} of {check.checkouts.today.package.name} from {tests}, and "
        f"made {check.generated:,} more. {reached:,} of {count(len(check.changed), 'changed line')} "
        f"{'was' if reached == 1 else 'were'} reached."
    )


def verdict(check: Check) -> str:
    """Say how many finds there are."""
    found = count(len(check.finds), "find") if check.finds else "No find"
    return f"{found} since {check.checkouts.since}{'' if check.is_finished else ', when it was stopped'}"


def place(find: Find) -> str:
    """Return the files and line numbers that cause a find."""
    places = [hunk.place for hunk in find.hunks]
    if not places:
        return "(no line is known)"
    more = f" and {len(places) - 3} more" if len(places) > 3 else ""
    return ", ".join(places[:3]) + more + " (probably)" * (not find.is_cause_shown)


def summary(find: Find) -> str:
    """Say what a find's cause does."""
    calls = f"changes {count(find.calls, 'call')}, {find.notice.words}"
    return calls if find.sort is Sort.VALUE else f"{calls}: {find.sort.words}"


def example_lines(find: Find, since: str, *, is_whole: bool) -> Iterator[str]:
    """Yield a find's program and its two outputs. Unless `is_whole`, a long output is cut short."""
    yield from (
        f">>> {line}" for line in (find.code if is_whole else split_imports(find.code)[1]).split("\n")
    )
    same = next(
        (at for at, pair in enumerate(zip(find.old, find.new, strict=False)) if pair[0] != pair[1]), 0
    )
    start = max(same - _WIDTH // 3, 0) if max(len(find.old), len(find.new)) > _WIDTH and not is_whole else 0
    end = None if is_whole else start + _WIDTH
    for name, text in ((since, find.old), ("today", find.new)):
        label = f"{name}:".ljust(max(len(since), 5) + 1)
        yield f"{label} {'...' * bool(start)}{text[start:end]}{'...' * bool(end and text[end:])}"


def find_lines(check: Check, *, verbose: bool) -> Iterator[str]:
    """Yield the lines of the first finds, or with `verbose` of all."""
    for find in check.finds[: None if verbose else _SHOWN_FINDS]:
        yield f"{place(find)}   {summary(find)}"
        yield from (f"    {line}" for line in example_lines(find, check.checkouts.since, is_whole=verbose))
        yield ""
    if not verbose and len(check.finds) > _SHOWN_FINDS:
        yield f"{count(len(check.finds) - _SHOWN_FINDS, 'more find')}; -v shows all."


def notes(check: Check, *, verbose: bool) -> Iterator[str]:
    """Yield a line for each thing that was not compared, so that "No find" does not hide it."""
    if check.unshown:
        yield f"{count(check.unshown, 'more group')} of calls may differ, and were not narrowed down."
    if places := [stretch.place for stretch in stretches(check.unreached)]:
        yield f"Not reached: {_some(places, None if verbose else _SHOWN_PLACES)}"
    old, new = (one.tests for one in check.recordings.values()) if len(check.recordings) > 1 else ({}, {})
    broken = [name for name in old if old[name].has_passed and name in new and not new[name].has_passed]
    # A parameter may be the text of a variable.
    if failing := sorted({name.partition("[")[0] for name in broken}):
        yield f"Tests that passed before and fail today: {_some(failing, None if verbose else 3)}"
    if lent := check.checkouts.lent:
        names = _some(lent, None if verbose else 3)
        yield f"Not compared, since git ignores them and both versions got today's: {names}"
    yield from gap_lines(check.recordings, check.left_out)


def _some(names: list[str], most: int | None) -> str:
    shown = names[:most]
    return ", ".join(shown) + f" and {len(names) - len(shown):,} more; -v shows all" * (shown != names)


def gap_lines(recordings: Mapping[str, Recording], left_out: Counter[str]) -> Iterator[str]:
    """Say how many calls could not be kept or were left out, and why."""
    for name, recording in recordings.items():
        if recording.trouble:
            yield f"The tests of {name} did not run to their end:"
            yield from (f"    {line}" for line in recording.trouble.split("\n"))
    if reasons := sum((one.not_kept for one in recordings.values()), Counter[str]()):
        made = count(reasons.total() + sum(one.kept for one in recordings.values()), "call")
        yield f"Not kept: {reasons.total():,} of the {made} that the tests made, repeats included. Calls that"
        yield from (f"    {why}: {times:,}" for why, times in reasons.most_common())
    if left_out:
        yield "Left out: calls that"
        yield from (f"    {why}: {times:,}" for why, times in left_out.most_common())


def as_json(check: Check) -> dict[str, Json]:
    """Return the report that --json writes."""
    finds = [
        {
            "code": find.code,
            "old": find.old,
            "new": find.new,
            "calls": find.calls,
            "hunks": [hunk.as_json() for hunk in find.hunks],
            "cause_shown": find.is_cause_shown,
            "sort": find.sort.name.lower(),
            "tests": find.notice.name.lower(),
        }
        for find in check.finds
    ]
    return {
        "format": 1,
        "finds": finds,
        "unreached": [stretch._asdict() for stretch in stretches(check.unreached)],
        "recorded": check.recorded,
        "unchanged": check.unchanged,
        "generated": check.generated,
        "not_kept": dict(sum((one.not_kept for one in check.recordings.values()), Counter[str]())),
        "left_out": dict(check.left_out),
        "finished": check.is_finished,
    }
