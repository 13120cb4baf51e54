"""What is refused before any case runs."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ..errors import TraceevalError, suggest
from ..findings import Rejected
from ..runs import extension
from ..runs.base import is_git
from ..runs.names import OWNER, TESTS_SUITE, check_run_name
from ..runs.stored import Stored
from ..suites.globs import matches
from ..suites.suite import APPROVED, Scope
from ..values.reading import Unreadable
from .gate import Gate
from .options import Options
from .scoping import scope_of_flags


def admit(gates: Sequence[Gate], options: Options) -> None:
    """Raises TraceevalError unless these suites can be run together with these options."""
    _check_names(gates)
    for gate in gates:
        _check_rootdir(gate)
    chosen = [gate for gate in gates if gate.is_chosen]
    if options.subject is not None and not chosen:
        known = {name for gate in gates for name in gate.suite.subjects}
        raise TraceevalError(
            f"--traceeval-subject: no suite has the subject {options.subject!r}. "
            f"{suggest(options.subject, known)}"
        )
    rooted = [gate for gate in gates if gate.suite.name != TESTS_SUITE]
    if options.root is not None and len(rooted) != 1:
        raise TraceevalError(
            f"--traceeval-root stands in for one suite's root, but {len(rooted)} are selected. Name one."
        )
    if options.against not in (None, APPROVED, options.freeze) and not is_git(options.against):
        runs = {run for gate in chosen for run in gate.store.frozen_names}
        if options.against not in runs:
            raise TraceevalError(
                f"--traceeval-against: no suite has the run {options.against!r}. "
                f"{suggest(str(options.against), runs | {APPROVED})} For a git ref, write "
                f"git:{options.against}"
            )
    if options.scope:
        _check_selectors(chosen, scope_of_flags(options), "--traceeval-scope")
    for gate in chosen:
        if not options.scope and gate.suite.scope:
            _check_selectors([gate], gate.suite.scope, f"{gate.suite.shown}: [scope]")
        if options.update:
            check_update(gate)
        if options.freeze is not None:
            check_freeze(gate, options.freeze)
    if options.freeze is not None and not chosen:
        raise TraceevalError("--traceeval-freeze: no suite is selected, so there is nothing to freeze.")


def check_update(gate: Gate) -> None:
    if os.environ.get("CI") and not gate.options.allow_ci:
        raise TraceevalError(
            "CI is set, so nothing is approved here. If that is meant, add --traceeval-allow-ci."
        )
    if gate.options.subject is not None:
        raise TraceevalError(
            "An output is approved only from a suite's own `subject`, and not through --traceeval-subject. "
            "To keep another subject's outputs, use --traceeval-freeze."
        )
    _check_write(gate)


def check_freeze(gate: Gate, name: str) -> None:
    try:
        check_run_name(name)
    except ValueError as error:
        raise TraceevalError(f"--traceeval-freeze: {error}") from None
    if gate.options.shard:
        raise TraceevalError(
            "--traceeval-freeze: a run is written once, so it cannot be frozen a shard at a time."
        )
    if gate.store.has_run(name):
        raise TraceevalError(
            f"--traceeval-freeze: {gate.store.shown}/{name} exists, and a frozen run is written once. "
            "Choose another name."
        )
    _check_write(gate)


def _check_write(gate: Gate) -> None:
    if gate.repeat < gate.suite.repeat:
        raise TraceevalError(
            f"Nothing is stored with --traceeval-repeat {gate.repeat}: {gate.suite.shown} asks for "
            f"{gate.suite.repeat} calls."
        )
    gate.store.check_owner()


def _check_names(gates: Sequence[Gate]) -> None:
    seen: dict[str, Gate] = {}
    for gate in gates:
        if (other := seen.setdefault(gate.suite.name.casefold(), gate)) is not gate:
            raise TraceevalError(
                f"{other.suite.shown} and {gate.suite.shown} are both named {gate.suite.name!r}, "
                "so they would share their snapshots. Give one of them another `name`."
            )


def _check_rootdir(gate: Gate) -> None:
    """With no ini file, pytest's rootdir follows the working folder, and would start a second store."""
    project = gate.suite.project
    if gate.store.folder.exists() or not project.snapshots.is_relative_to(project.rootdir):
        return
    for above in project.rootdir.parents:
        store = above / gate.store.folder.relative_to(project.rootdir)
        with suppress(Unreadable):
            if (owner := extension.read(store / OWNER, path=str)) and above / owner[
                "path"
            ] == gate.suite.folder:
                raise TraceevalError(
                    f"The snapshots of {gate.suite.name} are in {store}, but pytest's rootdir is "
                    f"{project.rootdir}. "
                    f"Run pytest from {above}, or put a pytest.ini there so that it is found from anywhere."
                )


def _check_selectors(gates: Sequence[Gate], scope: Scope, place: str) -> None:
    """A misspelt selector would look like a scope, and hold nothing."""

    def selects(test: Callable[[Gate, str, Sequence[str]], bool]) -> bool:
        return any(test(gate, key, tags) for gate in gates for key, tags in _known_cases(gate))

    for glob in scope.cases:
        if not selects(lambda gate, key, _: matches(gate.suite.name, key, [glob])):  # noqa: B023
            keys = [key for gate in gates for key in gate.catalog.by_key][:1000]
            hint = suggest(glob, keys) if len(keys) < 6 else f"Keys look like {keys[0]!r}."
            raise TraceevalError(f"{place}: the glob {glob!r} selects no case. {hint}")
    for tag in scope.tags:
        if not selects(lambda _, __, tags: tag in tags):  # noqa: B023
            known = {tag for gate in gates for case in gate.catalog for tag in case.tags}
            raise TraceevalError(f"{place}: the tag {tag!r} selects no case. {suggest(tag, known)}")
    memberships = [gate.history.membership for gate in gates if gate.history.membership]
    for name in scope.when:
        if memberships and all(name in membership.unknown for membership in memberships):
            raise TraceevalError(f"{place}: when:{name} cannot be used: {memberships[0].unknown[name]}")


def _known_cases(gate: Gate) -> Iterator[tuple[str, Sequence[str]]]:
    """The keys and tags of today's cases, then of removed ones: removing a case needs a scope too."""
    for case in gate.catalog:
        yield case.key, case.tags
    try:
        yield from gate.store.ledger.tags.items()
        for run in {APPROVED, gate.history.against}:
            for stray in gate.history.pairing(run).strays:
                if isinstance(stray, Stored):
                    yield stray.key, stray.raw.tags if stray.raw else ()
    except Rejected:
        return
