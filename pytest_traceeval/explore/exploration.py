"""One exploration from start to end, for the command and for the pytest item."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from ..checks.answers import describe
from ..errors import TraceevalError, suggest
from ..findings import LEAK
from ..gate.baselines.live import LiveBaseline
from ..gate.judge.live import OtherVersion
from ..gate.judge.runner import Runner
from ..gate.state import OpenSuite
from ..suites.settings.tables import APPROVED, CODE, SUBJECT
from .inputs.isolation import isolated
from .inputs.origins import source_of
from .report import gap_lines
from .search.examiner import name_of
from .search.generate import Budget, Search
from .search.state import SearchState


def other_name(runner: Runner, asked: str | None) -> str | None:
    """Return the subject to compare with: the one asked for, or `[explore]`'s, or else the only other one."""
    suite = runner.opened.suite
    if runner.opened.options.subject is not None and runner.opened.spec is None:
        raise _unknown(runner, runner.opened.options.subject)
    if not runner.opened.can_call:
        raise TraceevalError(f"{suite.shown}: exploring needs a subject that can be given new inputs.")
    if any(case.on_disk for case in runner.opened.cases):
        spec = runner.opened.spec
        form = (
            'are objects such as {"args": ["a.txt"], "files": {"a.txt": "..."}}, and no {file} in the command'
            if spec and spec.io == "cli"
            else 'are what the files hold: input = "$text" under [fields], with a subject that takes text '
            '(for a command, io = "text", where {file} is a file of that text)'
        )
        raise TraceevalError(
            f'{suite.shown}: exploring makes values, not files, so it cannot make a "$file" or a "$dir". '
            f"Explore a second suite whose inputs {form}."
        )
    others = [name for name, spec in suite.subjects.items() if name != name_of(runner) and not spec.outputs]
    preferred = suite.explore.against_subject if suite.explore else None
    if (asked or preferred or "").startswith(CODE):
        return asked or preferred
    if asked is None:
        return preferred if preferred in others else others[0] if len(others) == 1 else None
    asked = asked.removeprefix(SUBJECT)
    if asked not in suite.subjects:
        raise _unknown(runner, asked)
    if asked not in others:
        why = "is the subject itself" if asked == name_of(runner) else "has only recorded outputs"
        raise TraceevalError(f"{suite.shown}: nothing can be compared with {asked}, which {why}.")
    return asked


@contextmanager
def other_version(runner: Runner, name: str | None) -> Iterator[OtherVersion | None]:
    """Open the subject or the commit to compare with. Yield None where there is none."""
    if name is None:
        yield None
        return
    opened = runner.opened
    baseline = LiveBaseline(name, opened.suite, opened.options)
    if not baseline.commit:
        # Another subject may take other inputs.
        opened = OpenSuite(
            opened.suite, replace(opened.options, subject=name, against=APPROVED), opened.cases
        )
    other = OtherVersion(opened, baseline)
    try:
        yield other
    finally:
        fault = other.close()
    if fault:
        raise _untrusted(runner, name, f"The subject {describe(fault)}")


@contextmanager
def closed(runner: Runner) -> Iterator[Runner]:
    """Close the runner at the end, and raise TraceevalError if its subject cannot be trusted."""
    with closing(runner):
        yield runner
    for fault in runner.faults:
        raise _untrusted(runner, name_of(runner), fault.message)


def _untrusted(runner: Runner, name: str, cause: str) -> TraceevalError:
    """Return the error for a faulty subject. A server with spare answers may have mixed up its inputs."""
    return TraceevalError(f"{runner.opened.suite.shown}: {name} cannot be trusted. {cause}")


def explore(state: SearchState, budget: Budget) -> str:
    """Search, and return where the inputs came from. Raises TraceevalError if no input could be judged."""
    with isolated(), closing(state.causes):
        source = source_of(state.examiner.runner)
        Search(state, source, budget).run()
        for find in state.finds:
            find.places = (
                [hunk.place for hunk in state.causes.hunks(find.examined)] if find.name == LEAK else ()
            )
    counts, other = state.counts, state.examiner.other
    if state.finds or (counts.usable and (other is None or counts.answered)):
        return source.name
    if not counts.tried:
        cause = f"no input could be drawn from {source.name}."
    elif other and counts.usable:
        cause = f"none of the {counts.tried:,} inputs from {source.name} could be compared with {other.name}."
    else:
        cause = f"none of the {counts.tried:,} inputs from {source.name} was usable."
    raise TraceevalError("\n".join([f"{state.examiner.suite.shown}: {cause}", *gap_lines(counts)]))


def _unknown(runner: Runner, name: str) -> TraceevalError:
    suite = runner.opened.suite
    return TraceevalError(f"{suite.shown} has no subject {name!r}. {suggest(name, suite.subjects)}")
