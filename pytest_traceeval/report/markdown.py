"""The verdict as Markdown, for a file in the repository or a CI job's summary."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..gate.declaration.verdict import Viability
from ..gate.results import Result, SuiteOutcome
from ..values.text.one_line import count, printable
from .commands import scope_flags
from .groups import Group, group_results
from .session import Session, finding_text
from .terminal import metric_rows, severity, standing

_MARKUP = re.compile(r"[\\`*\[\]|~#!$]|(?<![^\W_])_|_(?![^\W_])|:(?=[:/\w])|(?<=www)\.")
_STARTS_A_BLOCK = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=\+(?: |$)|-(?:[ -]|$)))")


def render(session: Session, most: int | None = None) -> str:
    """Returns the report. `most` limits each suite's groups, findings and tables of metrics."""
    outcomes = Counter(result.outcome for result in session.results)
    tally = ", ".join(f"{times:,} {outcome}" for outcome, times in sorted(outcomes.items())) or "No case ran"
    blocks = [f"# traceeval: {'failed' if session.fails else 'passed'}"]
    blocks += [f"{escape(suite.name)}: {escape(line)}" for suite in session.suites for line in suite.scopes]
    blocks.append(f"{tally}.{' The session did not run to its end.' if session.interrupted else ''}")
    blocks += session.stamp
    if others := [*session.collection_errors, *session.other_failures]:
        more = f", and {len(others) - 10:,} more" if others[10:] else ""
        blocks.append(f"pytest failed apart from the cases too: {escape(', '.join(others[:10]))}{more}.")
    elif session.exit_code and not replace(session, exit_code=0).fails:
        blocks.append(f"pytest exited with code {session.exit_code}.")
    blocks += session.unchecked
    for suite in session.suites:
        results = session.by_suite[suite.name]
        blocks.append(f"## {escape(suite.name)}")
        blocks += map(
            escape, [*suite.summary, *(one.message for one in suite.writes), *session.caveats(suite)]
        )
        if declared := session.declared.get(suite.name):
            blocks += _declared(declared)
        elif suite.name in session.declared:
            blocks.append("There is no verdict: the ledger shows no declaration. Run `traceeval declare`.")
        groups = group_results(results)
        blocks += _groups(groups, most)
        blocks += _findings(suite, results, groups, most)
        blocks += _metrics(results, most)
    return "\n\n".join(blocks) + "\n"


def escape(text: str) -> str:
    """Escapes users' text, so that it makes no markup, link, mention or emoji."""
    marked = _MARKUP.sub(lambda match: "\\" + match[0], printable(text))
    marked = _STARTS_A_BLOCK.sub(lambda match: match[0] + "\\", marked)
    marked = marked.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # GitHub looks for addresses, mentions and issues once escapes are undone; only a comment stops that.
    marked = re.sub(r"@(?=[\w\\.-])|#(?=\d)", lambda match: match[0] + "<!---->", marked)
    return re.sub(r"^ | $", "&#32;", marked)


def fenced(text: str) -> str:
    """Returns users' text as a code block, with a fence that nothing in the text can close."""
    text = "\n".join(map(printable, text.split("\n")))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: bool = False) -> str:
    rule = ["---", *("--:" if numbers else "---" for _ in header[1:])]
    lines = [list(map(escape, header)), rule, *(list(map(escape, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _declared(declared: Viability) -> Iterator[str]:
    entry = declared.declaration
    yield f"### Verdict: {'viable' if declared.viable else 'not viable'}"
    runs = ", ".join(f"{one.get('run')} ({one.get('subject')})" for one in declared.compared)
    facts = [
        f"Candidate: {entry.get('candidate')}",
        f"Policy: {' '.join(str(entry.get('policy') or 'none stated').split())}",
        f"Declared: {entry['when'][:10]}, the last of {count(declared.declarations, 'declaration')}",
        f"Candidates compared against this declaration: {len(declared.compared)}"
        + (f", frozen as {runs}" if runs else ""),
    ]
    if not declared.frozen:
        facts.append("This session was not frozen, so it is not counted as a comparison")
    if declared.compared_earlier:
        facts.append(f"Candidates compared against earlier declarations: {declared.compared_earlier}")
    yield "\n".join(f"- {escape(fact)}" for fact in facts)
    rows = ((one.condition, "yes" if one.holds else "NO", one.evidence) for one in declared.conditions)
    yield _table(["Condition", "Holds", "Evidence"], rows)


def _groups(groups: Sequence[Group], most: int | None) -> Iterator[str]:
    if all(len(one.cases) == 1 for one in groups):
        return
    yield "### Groups"
    if shown := groups[:most]:
        rows = ((one.title, one.cases[0], scope_flags(one.scope)) for one in shown)
        yield _table(["Cases that are alike, the rarest first", "For example", "Covered by"], rows)
    if rest := groups[len(shown) :]:
        cases = count(sum(len(one.cases) for one in rest), "case")
        yield f"The HTML report has {count(len(rest), 'more group')}, with {cases}."


def _findings(
    suite: SuiteOutcome, results: Sequence[Result], groups: Sequence[Group], most: int | None
) -> Iterator[str]:
    found = [(finding, "the suite", "") for finding in suite.findings]
    found += [(finding, result.key, result.outcome) for result in results for finding in result.findings]
    if not found:
        yield "No finding."
        return
    # Each group's example comes before the rest, so that a shortened report keeps the odd case.
    examples = {one.cases[0]: index for index, one in enumerate(groups)} | {"the suite": -1}
    found.sort(key=lambda one: (severity(one[0], one[2]), examples.get(one[1], len(examples))))
    tally = Counter((finding.name, standing(finding, outcome)) for finding, _, outcome in found)
    yield "### Findings"
    yield _table(["Finding", "Standing", "Times"], ((*key, f"{times:,}") for key, times in tally.items()))
    for finding, where, outcome in found[:most]:
        yield f"**{escape(finding.name)}** ({standing(finding, outcome)}) in {escape(where)}"
        yield fenced(finding_text(finding, whole=most is None))
    if most is not None and len(found) > most:
        yield f"{count(len(found) - most, 'more finding')} are in the JSON and HTML reports."


def _metrics(results: Sequence[Result], most: int | None) -> Iterator[str]:
    measured = [result for result in results if result.metrics and result.controls]
    if measured:
        yield "### Metrics beside the controls"
        yield "A metric that is 0 in every column is left out."
    for result in measured[:most]:
        same = ["same output", "", *("yes" if one["same"] else "no" for one in result.controls.values())]
        yield _table([result.key, "this run", *result.controls], [*metric_rows(result), same], numbers=True)
    if most is not None and len(measured) > most:
        yield f"The metrics of {count(len(measured) - most, 'more case')} are in the JSON and HTML reports."
