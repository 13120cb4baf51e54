"""The page and the Markdown of `traceeval check`."""

from functools import partial

from ..calls import report
from ..calls.check import Check, Find
from ..findings import Finding
from ..report.html.page import Card, Outputs, Page, ShownCause, Side, Standing
from ..report.markdown import escape, fenced
from ..values.text.one_line import count

_IN_A_SUMMARY = 20


def page_of_finds(check: Check) -> Page:
    """Return the page on which each find is a case, beside the lines that cause it."""
    name, since = check.checkouts.today.package.name, check.checkouts.since
    cards, causes = [], []
    for number, find in enumerate(check.finds, 1):
        key = f"{number:02} {find.code.rpartition(chr(10))[2][:80]}"
        details = tuple(report.example_lines(find, since, is_whole=False))
        finding = Finding("changed", f"{report.place(find)} {report.summary(find)}.", details)
        cards.append(Card(name, key, "differs", [finding], outputs=partial(_outputs, find, since)))
        patch = "".join(hunk.text for hunk in find.hunks)
        causes.append(ShownCause(report.place(find), report.summary(find), patch, [(name, key)], False))
    notes = list(report.notes(check, verbose=False))
    is_proven = check.is_finished and check.unchanged
    standing: Standing = "fails" if cards else "passes" if is_proven else "unproven"
    return Page(standing, report.verdict(check), report.tally(check), cards, causes=causes, notes=notes)


def _outputs(find: Find, since: str) -> Outputs:
    return Outputs([Side(since, find.old), Side("today", find.new)], find.code, "Program")


def markdown_of_finds(check: Check) -> str:
    """Return the report for a pull request's summary."""
    blocks = [f"# traceeval check: {escape(report.verdict(check))}", escape(report.tally(check))]
    for find in check.finds[:_IN_A_SUMMARY]:
        imports = [f">>> {line}" for line in find.code.split("\n") if line.startswith("import ")]
        blocks.append(f"**{escape(report.place(find))}** {escape(report.summary(find))}")
        blocks.append(
            fenced("\n".join([*imports, *report.example_lines(find, check.checkouts.since, is_whole=False)]))
        )
    if rest := check.finds[_IN_A_SUMMARY:]:
        blocks.append(f"The JSON and HTML reports have {count(len(rest), 'more find')}.")
    if notes := list(report.notes(check, verbose=False)):
        blocks.append(fenced("\n".join(notes)))
    return "\n\n".join(blocks) + "\n"
