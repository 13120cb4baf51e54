"""GitHub Actions: annotations on the cases' lines, and the job's summary."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..findings import LEAK, Finding
from ..values.text.one_line import count, printable
from . import markdown
from .groups import Member, group_results
from .session import Session, finding_text
from .terminal import most_severe_first

# GitHub keeps ten errors a step, and cuts each at 4,096 characters, both silently.
_MOST_ERRORS = 10
_MOST_CHARACTERS = 4000
# It drops a step's whole summary at 1 MiB, and one step may run pytest several times.
_SUMMARY_BYTES = 250_000
_CUT = "\n\nThe rest is in the JSON and HTML reports.\n"


def annotations(session: Session) -> Iterator[str]:
    """Yields an error for each failing suite or case: leaks first, and one of each group before the rest."""
    groups = group_results(session.results)
    examples = {(one.suite, one.cases[0]): index for index, one in enumerate(groups)}

    def order(failure: Member) -> tuple[bool, int]:
        rank = examples.get((failure.suite, failure.key), len(groups)) if failure.key else -1
        return failure.findings[0].name != LEAK, rank

    failures = sorted(_failures(session), key=order)
    for failure in failures[:_MOST_ERRORS]:
        names = ", ".join(dict.fromkeys(finding.name for finding in failure.findings))
        where = f"{failure.suite}/{failure.key}" if failure.key else failure.suite
        message = "\n\n".join(map(finding_text, failure.findings))
        yield _command("error", {**_place(session, failure), "title": f"{names} in {where}"[:200]}, message)
    if hidden := len(failures[_MOST_ERRORS:]):
        message = f"GitHub shows {_MOST_ERRORS} errors. See the job's summary for the rest."
        yield _command("warning", {"title": f"traceeval: {count(hidden, 'more failure')}"}, message)


def job_summary(session: Session) -> str:
    """Returns the Markdown report, shortened to fit GitHub's limit."""
    for most in (100, 30, 10, 3, 0):
        data = markdown.render(session, most).encode()
        if len(data) <= _SUMMARY_BYTES:
            return data.decode()
    # With no finding shown in full, there is no fenced block for the cut to leave open.
    return data[: _SUMMARY_BYTES - len(_CUT)].rpartition(b"\n")[0].decode() + _CUT


def _failures(session: Session) -> Iterator[Member]:
    """Yields the failing findings of each case, and those of each suite under an empty key."""
    found = [
        (result.suite, result.key, result.findings)
        for result in session.results
        if result.outcome == "failed"
    ]
    for suite in session.suites:
        refusals = [Finding(f"refused {w.action}", w.message) for w in suite.writes if w.refused]
        found.append((suite.name, "", (*suite.findings, *refusals)))
    for name, key, findings in found:
        if failing := most_severe_first([finding for finding in findings if finding.fails]):
            yield Member(name, key, failing)


def _place(session: Session, failure: Member) -> dict[str, str]:
    """Returns the case's file and line, or else those of the suite's settings, within the workspace."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE") or session.rootdir).resolve()
    sources = (session.sources.get((failure.suite, key)) for key in (failure.key, None))
    for file, line in filter(None, sources):
        if (real := file.resolve()).is_relative_to(workspace):
            return {"file": real.relative_to(workspace).as_posix(), "line": str(line)}
    return {}


def _command(name: str, properties: dict[str, str], message: str) -> str:
    def escaped(text: str) -> str:
        return text.replace("%", "%25").replace("\n", "%0A")

    text = "\n".join(map(printable, message.split("\n")))
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[:_MOST_CHARACTERS]}\n... {count(len(text) - _MOST_CHARACTERS, 'more character')}"
    listed = ",".join(
        f"{key}={escaped(printable(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{name} {listed}::{escaped(text)}"
