"""Groups cases by their edits, so that many like changes are read once and the unusual one comes first.

The terminal, `traceeval review`, Markdown and the page all take their groups from here.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..findings import LEAK, Finding
from ..gate.results import Result
from ..runs.stored import Stored
from ..values.canonical import Json, same
from ..values.diff.alike import NAMED, each_in_words, group_by_edits, in_words
from ..values.diff.edits import Edit, outline
from ..values.diff.replacing import scopes_for
from ..values.text.one_line import count, printable

# A path is tried only at the start of a word or after a quote. Trying it everywhere is quadratic.
_PATH = r"""(?:(?<!\S)[^\s/]*+|(?<=['"])[^\s/'"]*+)/\S*"""
# What differs between like messages: quoted text, paths and numbers.
_PARTICULAR = re.compile(rf"""(?<!\w)'[^']*'|"[^"]*"|{_PATH}|\d+(?:[.,]\d+)*""")
_MESSAGE = 160
REPLACED = "whose approved output was deleted by hand, and was not this one"
MOVED = "with the same output under a new key or in a new form"
NEW = "with a first output"
_WORDS = {
    LEAK: "leaked",
    "unapproved-change": "",
    "changed": "",
    "input-changed": "got a new input",
    "missing-snapshot": NEW,
}


@dataclass(frozen=True)
class Member:
    """The facts about one case that grouping needs."""

    suite: str
    key: str
    findings: Sequence[Finding] = ()
    """The findings that it is listed for."""
    says: str = ""
    """Words to follow "3 cases", where the findings do not tell all. Members of a group have the same."""
    whole: Stored | None = None
    """Its output, if that is added or removed, so that there is nothing to compare it with."""


@dataclass(frozen=True)
class Group:
    """Cases of one suite that changed or failed alike."""

    suite: str
    title: str
    cases: tuple[str, ...]
    """Their keys. The first is the example."""
    leaks: bool = False
    scope: tuple[str, ...] = ()
    """The values of --traceeval-scope that cover the group, if a few do."""
    more_edits: tuple[str, ...] = ()
    """A description of each edit that the title has no room to name."""
    one_by_one: bool = False
    """Whether the cases add or remove differing outputs, so that one example is not enough."""
    rarest: Edit | None = None
    """The edit that the title starts with."""


def group_results(results: Iterable[Result]) -> list[Group]:
    """Groups every case that failed, or whose output awaits approval or was approved in this session."""
    return group(_member(result) for result in results if result.outcome == "failed" or result.proposal)


def _member(result: Result) -> Member:
    """Returns a result as a member of a group. In an update, what was approved is among its notes."""
    findings = [f for f in result.findings if f.fails or (result.proposal and f.traits.approvable)]
    says = ""
    if result.proposal and result.proposal.before is None and not result.proposal.first:
        findings, says = [], REPLACED
    elif not findings:
        says = MOVED
    is_whole = any(finding.name == "missing-snapshot" for finding in result.findings)
    return Member(result.suite, result.key, findings, says, result.stored if is_whole else None)


def group(members: Iterable[Member]) -> list[Group]:
    """Puts each member in exactly one group. Leaks come first, and then the rarest."""
    sorts: dict[tuple[str, str, tuple[str, ...]], dict[str, list[Edit]]] = defaultdict(dict)
    wholes: dict[tuple[str, str], Json] = {}
    for member in members:
        names = sorted({finding.name for finding in member.findings}, key=lambda name: (name != LEAK, name))
        edits = [edit for finding in member.findings for edit in _edits(finding)]
        if member.whole:
            wholes[member.suite, member.key] = member.whole.output
            edits.append(outline(member.whole.output))
        sorts[member.suite, member.says, tuple(names)][member.key] = list(dict.fromkeys(edits))
    groups = []
    for (suite, says, found), cases in sorts.items():
        for part in group_by_edits(cases):
            keys, held = tuple(sorted(part)), list(part.values())
            title = f"{count(len(keys), 'case')} {_words(says, found, held)}"
            outputs = [wholes[suite, key] for key in keys if (suite, key) in wholes]
            differ = not all(same(outputs[0], output) for output in outputs[1:])
            title += ". They differ, so read each" if differ else ""
            scope = scopes_for(held) if found in (("unapproved-change",), ("changed",)) else ()
            more = tuple(what + where for what, where in each_in_words(held)[NAMED:])
            rarest = next(iter(held[0]), None)
            groups.append(Group(suite, printable(title), keys, LEAK in found, scope, more, differ, rarest))
    return sorted(groups, key=lambda one: (not one.leaks, len(one.cases), one.suite, one.cases[0]))


def _edits(finding: Finding) -> list[Edit]:
    """Returns a finding's edits. One without differences gets a single edit, made from its message."""
    if finding.edits:
        return [Edit(*edit) for edit in finding.edits]
    if finding.name in ("missing-snapshot", "input-changed"):
        return []
    message = finding.message.removesuffix(":").removesuffix(".")
    if finding.name == LEAK:
        message = message.rpartition(", but ")[2]
    return [Edit("", _PARTICULAR.sub("...", message)[:_MESSAGE], "", message[:_MESSAGE])]


def _words(says: str, names: Sequence[str], cases: Sequence[Sequence[Edit]]) -> str:
    others = " and ".join(name for name in names if name not in _WORDS)
    parts = [says, *(_WORDS.get(name, "") for name in names), others and f"with {others}"]
    sort, edits = ", ".join(filter(None, parts)), in_words(cases)
    if not sort and cases[0] and not cases[0][0].path:
        # The edit is a finding's message, which cannot follow "3 cases" by itself.
        sort = f"with {' and '.join(names)}"
    return f"{sort}: {edits}" if sort and edits else sort or edits
