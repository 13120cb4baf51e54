"""Many cases as a few lines for a terminal: each group once, with a count and an example."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..findings import LEAK, TO_EXPLAIN, Finding
from ..gate.results import Result
from ..values.text.one_line import count
from .commands import case_name, scope_flags
from .groups import Group, group_results
from .session import Session
from .terminal import Line, failure, heading, inert, most_severe_first, share_lines, short

MANY = 10
"""This many failures, or fewer, are always shown one by one."""
_FEW_LEAKS = 3
_LARGEST = 3
_REMEDIES = 20
_ROOM = 60
_NO_BLOCK = "For a leak with a known cause, -v prints the block that explains it."
_HEADING = re.compile(r"(\S.*?)(?<! ) ++lines differ \(- before, \+ after\).*")
_UNCHANGED = re.compile(r"  @@ line \d+|   .*")


def are_many(failed: Sequence[Result]) -> bool:
    """Whether to show the failures in groups. A few dozen that mostly differ are shown one by one."""
    if len(failed) <= MANY:
        return False
    return len(failed) > 3 * MANY or 2 * len(group_results(failed)) <= len(failed)


def failure_lines(failed: Sequence[Result], room: int, *, examples: bool = True) -> Iterator[Line]:
    """Yields the groups of the failed cases in about `room` lines, and then what to do about them."""
    advice = list(_advice(failed))
    yield from group_lines(failed, max(room - len(advice), MANY), examples=examples)
    yield from ((line, None) for line in advice)


def without_blocks(failed: Sequence[Result]) -> dict[str, tuple[str, str]]:
    """Returns shorter remedies for `with_remedies`, if there are many leaks.

    Each leaves out the block of settings that would explain its leak.
    """
    remedies = {}
    for result in failed:
        for finding in result.findings:
            start, found, _ = finding.remedy.partition(TO_EXPLAIN)
            if found:
                where = case_name(result.suite, result.key)
                remedies[heading(finding, where)] = finding.remedy, start + _NO_BLOCK
    return remedies if len(remedies) > MANY else {}


def approved_lines(session: Session) -> Iterator[Line]:
    """Yields the groups of the outputs that an update changed, or would have if it had not been refused."""
    taken = [
        r for r in session.results if r.outcome != "failed" and r.proposal and r.proposal.before is not None
    ]
    changed = [result for result in taken if any(finding.traits.approvable for finding in result.findings)]
    return group_lines(changed, _ROOM // 2 if session.fails else _ROOM)


def group_lines(results: Sequence[Result], room: int, *, examples: bool = True) -> Iterator[Line]:
    """Yields each group's title with as much of one example as fits. What does not fit is counted."""
    by_name = {(result.suite, result.key): result for result in results}
    groups = group_results(results)
    if len(groups) > room:
        yield from _rarest_and_largest(groups, room)
        return
    chosen = [by_name[one.suite, one.cases[0]] for one in groups]
    bodies: list[Sequence[str]] = [_in_full(one, result) for one, result in zip(groups, chosen, strict=True)]
    left = room - len(groups) if examples else 0
    is_cut = sum(map(len, bodies)) > left
    if is_cut:
        bodies = share_lines([_in_short(result) for result in chosen], left - 1)
    for one, body in zip(groups, bodies, strict=True):
        yield _title(one, names_example=not body)
        yield from ((line, None) for line in body)
    if is_cut and examples:
        yield "The examples are cut short; -v shows more.", None


def _title(one: Group, *, names_example: bool) -> Line:
    example = f"  ({case_name(one.suite, one.cases[0])})" if names_example else ""
    return inert(f"{one.suite}: {one.title}{example}"), "red" if one.leaks else "bold"


def _rarest_and_largest(groups: Sequence[Group], room: int) -> Iterator[Line]:
    """Yields only the rarest groups and the largest. The largest show what the change was meant to do."""
    largest = set(sorted(range(len(groups)), key=lambda index: len(groups[index].cases))[-_LARGEST:])
    kept = largest.union(range(room - _LARGEST - 1))
    yield from (_title(groups[index], names_example=True) for index in sorted(kept))
    rest = [one for index, one in enumerate(groups) if index not in kept]
    cases = count(sum(len(one.cases) for one in rest), "case")
    yield f"{count(len(rest), 'more group')}, with {cases}. -v shows each case.", None


def _in_full(one: Group, result: Result) -> list[str]:
    findings = tuple(replace(finding, remedy="") for finding in result.findings)
    lines = failure(replace(result, findings=findings), 0).split("\n")
    lines += [f"covered by {scope_flags(one.scope)}"] if one.scope else []
    return [f"  {line}" for line in lines]


def _in_short(result: Result) -> list[str]:
    finding = most_severe_first(result.findings)[0]
    details = list(dict.fromkeys(_only_changes(finding.details)) if finding.edits else finding.details)
    details = details[-4:] if finding.traits.shown_whole else details[:MANY]
    name = case_name(result.suite, result.key)
    first = f"  {name}  input {result.input}" if result.input else f"  {name}"
    return [inert(first), *(f"    {inert(short(line))}" for line in details)]


def _only_changes(details: Sequence[str]) -> Iterator[str]:
    """Yields the details, with each text diff reduced to its changed lines, prefixed by the text's path."""
    path = None
    for line in details:
        if not line.startswith(" "):
            heading = _HEADING.fullmatch(line)
            path = heading[1] if heading else None
        if path is None:
            yield line
        elif line.startswith(" ") and not _UNCHANGED.fullmatch(line):
            yield path + line


def _advice(failed: Sequence[Result]) -> Iterator[str]:
    """Yields each line of the remedies once. A line that applies to only some cases names the first."""
    named: dict[str, list[tuple[str, Finding]]] = defaultdict(list)
    for result in sorted(failed, key=lambda result: (result.suite, result.key)):
        for finding in (finding for finding in result.findings if finding.fails):
            named[finding.name].append((case_name(result.suite, result.key), finding))
    for name in sorted(named, key=lambda name: (name != LEAK, name)):
        lines = list(_remedies(named[name]))
        lines += _explaining([finding for _, finding in named[name]])
        yield from (inert(f"  {line}" if n else f"{name}: {line}") for n, line in enumerate(lines))
    yield "-v shows every failure, and -k SUITE/KEY runs one case."


def _remedies(findings: Sequence[tuple[str, Finding]]) -> Iterator[str]:
    cases: dict[str, dict[str, None]] = defaultdict(dict)
    for case, finding in findings:
        for line in filter(None, finding.remedy.partition(TO_EXPLAIN)[0].split("\n")):
            cases[line][case] = None
    everyone = len(dict(findings))
    # Lines that each name their own case's file must not crowd out one that many share.
    shown = set(sorted(cases, key=lambda line: -len(cases[line]))[:_REMEDIES])
    for line in (line for line in cases if line in shown):
        first, *others = cases[line]
        more = f" and {len(others):,} more" if others else ""
        yield line if len(cases[line]) == everyone else f"{line}  ({first}{more})"
    if len(cases) > len(shown):
        yield f"{count(len(cases) - len(shown), 'more line')} of advice, for other cases."


def _explaining(findings: Sequence[Finding]) -> list[str]:
    """Returns the block of settings that would explain each leak, or only a hint if there are many."""
    blocks = [block for finding in findings if (block := finding.remedy.partition(TO_EXPLAIN)[2])]
    if len(blocks) > _FEW_LEAKS:
        return [_NO_BLOCK]
    return [line for block in blocks for line in (TO_EXPLAIN + block).split("\n")]
