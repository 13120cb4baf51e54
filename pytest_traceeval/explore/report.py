"""What an exploration prints."""

from collections.abc import Iterator
from dataclasses import replace

from ..findings import Finding
from ..gate.judge.requests import ONE_CALL
from ..values.text.one_line import command_line, count
from .case_files import json_line, json_lines
from .search.examiner import Examiner, name_of
from .search.generate import Budget
from .search.state import Counts, Find, SearchState

_EXAMPLE = 200


def finding_of(find: Find) -> Finding:
    """Merge the findings that have the find's name into one."""
    first, *rest = [finding for finding in find.examined.findings if finding.name == find.name]
    more = (line for finding in rest for line in (finding.message, *finding.details))
    return replace(first, details=(*first.details, *more))


def input_lines(find: Find) -> Iterator[str]:
    """Yield the lines that show the find's smallest input."""
    candidate = find.examined.candidate
    origin = f", from {candidate.origin.key}" if candidate.origin else ""
    yield f"Smallest input{origin}{'' if find.shrunk else ' (shrinking was cut short)'}:"
    yield from (f"  {line}" for line in json_lines(candidate.input))
    for name, value in candidate.fields.items():
        yield f"With {name}: {json_line(value)}"
    if find.places:
        yield f"Caused by {', '.join(find.places)}"


def summary(state: SearchState, source: str, seed: int) -> Iterator[str]:
    """Yield the closing lines: how many inputs were tried, usable and compared."""
    counts, examiner = state.counts, state.examiner
    found = count(len(state.finds), "find") if state.finds else "No find"
    yield f"{found} in {count(counts.tried, 'input')} from {source}, with seed {seed}."
    scoped = examiner.runner.opened.rules.scope is not None
    outside = f", {counts.outside:,} of them outside the scope" if scoped else "; the suite has no scope"
    compared = f"; {counts.compared:,} compared with {examiner.other.name}" if examiner.other else ""
    yield f"  {counts.usable:,} usable{outside}{compared}."
    yield from gap_lines(counts)


def gap_lines(counts: Counts) -> Iterator[str]:
    """Yield a line for each reason why some inputs were of no use, with an example."""
    for cause, times in counts.gaps.most_common():
        example = counts.examples[cause].partition("\n")[0]
        yield f"  {times:,} {cause}. The first: {example[:_EXAMPLE]}{'...' * (len(example) > _EXAMPLE)}"


def cautions(state: SearchState) -> Iterator[str]:
    """Yield each thing that the search could not check, so that "No find" does not hide it."""
    examiner, scope = state.examiner, state.examiner.runner.opened.rules.scope
    if examiner.other is None:
        yield "leaks not looked for: no subject is named to compare with (--against-subject)"
    elif not state.counts.compared:
        yield "leaks not looked for: the scope let every usable input change"
    elif scope and (scope.cases or scope.tags) and not (scope.when or scope.inputs):
        yield "the scope has no `when` or `inputs`, so it holds only mutations of the cases that are in it"
    if examiner.runner.opened.repeat == 1:
        yield ONE_CALL


def command(examiner: Examiner, budget: Budget, tried: int) -> str:
    """Return the command that tries the same inputs again."""
    suite = examiner.suite
    words = ["traceeval", "explore", suite.project.show(suite.folder)]
    words += ["--subject", name_of(examiner.runner)] if name_of(examiner.runner) != suite.subject else []
    words += ["--against-subject", examiner.other.name] if examiner.other else []
    return command_line([*words, "--seed", str(budget.seed), "--examples", str(tried)])
