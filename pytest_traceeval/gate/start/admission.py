"""Refuses a session before any case runs, if its flags, suites or checkout cannot give a sound verdict."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import TraceevalError, suggest
from ...findings import Rejected
from ...runs import json_files
from ...runs.git import commands as git
from ...runs.git.base import is_git
from ...runs.names import OWNER, check_run_name
from ...runs.stored import Stored
from ...suites.globs import matches
from ...suites.settings.ini import options_in
from ...suites.settings.tables import APPROVED, Scope, is_live
from ...values.reading import Unreadable
from ...values.text.one_line import command_line, count
from ..baselines.scope import files_of, input_matches, scope_of_flags
from ..baselines.stored import StoredRun
from ..options import Options
from ..state import OpenSuite


def admit(suites: Sequence[OpenSuite], options: Options) -> None:
    """Raise TraceevalError unless these suites can be run together with these options."""
    _check_names(suites)
    for opened in suites:
        _check_one_store(opened)
        if options.update or opened.baselines.git_base:
            _check_not_sparse(opened)
    chosen = [opened for opened in suites if opened.is_chosen]
    if options.subject is not None and not chosen:
        known = {name for opened in suites for name in opened.suite.subjects}
        raise TraceevalError(
            f"--traceeval-subject: no suite has the subject {options.subject!r}. "
            f"{suggest(options.subject, known)}"
        )
    rooted = [opened for opened in suites if opened.suite.takes_root]
    if options.root is not None and len(rooted) != 1:
        raise TraceevalError(
            f"--traceeval-root stands in for one suite's root, but {len(rooted)} are selected. Name one."
        )
    if is_live(options.against):
        if chosen and not any(opened.baselines.against.is_live for opened in chosen):
            raise TraceevalError(
                f"--traceeval-against: no selected suite has a subject for {options.against}."
            )
    elif options.against not in (None, APPROVED, options.freeze) and not is_git(options.against):
        runs = {run for opened in chosen for run in opened.store.frozen_names}
        if options.against not in runs:
            raise TraceevalError(
                f"--traceeval-against: no suite has the run {options.against!r}. "
                f"{suggest(str(options.against), runs | {APPROVED})} For a git ref, write "
                f"git:{options.against}"
            )
    if options.scope:
        _check_selectors(chosen, scope_of_flags(options), "--traceeval-scope")
    for opened in chosen:
        if not options.scope and opened.suite.scope:
            _check_selectors([opened], opened.suite.scope, f"{opened.suite.shown}: [scope]")
        if options.update:
            check_update(opened)
        if options.freeze is not None:
            check_freeze(opened, options.freeze)
    if options.freeze is not None and not chosen:
        raise TraceevalError("--traceeval-freeze: no suite is selected, so there is nothing to freeze.")


def check_update(opened: OpenSuite) -> None:
    """Raise TraceevalError unless this session may approve outputs in the suite."""
    if os.environ.get("CI") and not opened.options.allow_ci:
        raise TraceevalError(
            "CI is set, so nothing is approved here. If that is meant, add --traceeval-allow-ci."
        )
    if opened.options.subject is not None:
        raise TraceevalError(
            "An output is approved only from a suite's own `subject`, and not through --traceeval-subject. "
            "To keep another subject's outputs, use --traceeval-freeze."
        )
    _check_write(opened)


def check_freeze(opened: OpenSuite, name: str) -> None:
    """Raise TraceevalError unless this session may freeze a run of this name."""
    try:
        check_run_name(name)
    except ValueError as error:
        raise TraceevalError(f"--traceeval-freeze: {error}") from None
    if opened.options.shard:
        raise TraceevalError(
            "--traceeval-freeze: a run is written once, so it cannot be frozen a shard at a time."
        )
    if opened.store.has_run(name):
        raise TraceevalError(
            f"--traceeval-freeze: {opened.store.shown}/{name} exists, and a frozen run is written once. "
            "Choose another name."
        )
    _check_write(opened)


def _check_write(opened: OpenSuite) -> None:
    if opened.baselines.against.is_live:
        raise TraceevalError(
            f"Nothing is stored in a comparison with {opened.baselines.against.name}. "
            "To store outputs, use --traceeval-against approved."
        )
    if opened.repeat < opened.suite.repeat:
        raise TraceevalError(
            f"Nothing is stored with --traceeval-repeat {opened.repeat}: {opened.suite.shown} asks for "
            f"{opened.suite.repeat} calls."
        )
    opened.store.check_owner()
    _check_one_store(opened)


def _check_one_store(opened: OpenSuite) -> None:
    """Raise TraceevalError if the suite's outputs are in the store of another rootdir, above or below.

    In a second store every output would be a first one, and so be approved with no reason or scope.
    """
    suite, project = opened.suite, opened.suite.project
    exists = opened.store.folder.exists()
    if exists and not (opened.options.update or opened.options.freeze):
        return
    for rootdir in sorted(_with_parents({project.rootdir, *opened.cases.folders()}) - {project.rootdir}):
        if exists and rootdir in project.rootdir.parents:
            continue
        for store in _possible_stores(opened, rootdir):
            with suppress(Unreadable):
                owner = json_files.read(store / OWNER, path=str)
                if owner and suite.is_stored_by(rootdir, owner["path"]):
                    raise TraceevalError(
                        f"The snapshots of {suite.name} are in {store}, but pytest's rootdir is "
                        f"{project.rootdir}. Run pytest from {rootdir}, or put a pytest.ini there and name a "
                        "path within it."
                    )


def _check_not_sparse(opened: OpenSuite) -> None:
    """Raise TraceevalError if a sparse checkout leaves out files of the suite, which would seem deleted."""
    suite = opened.suite
    for folder in sorted({opened.store.folder, *suite.own_folders}):
        if absent := git.left_out(folder):
            top = git.top(folder)
            add = ["git", "-C", os.path.relpath(top), "sparse-checkout", "add"]
            raise TraceevalError(
                f"The sparse checkout leaves out {count(len(absent), 'file')} of "
                f"{suite.project.show(folder)}, which the suite {suite.name} needs. Add them: "
                f"`{command_line([*add, os.path.relpath(folder.resolve(), top)])}`"
            )


def _with_parents(folders: Iterable[Path]) -> set[Path]:
    return {one for folder in folders for one in (folder, *folder.parents)}


def _possible_stores(opened: OpenSuite, rootdir: Path) -> set[Path]:
    project = opened.suite.project
    places = {os.path.relpath(project.snapshots, project.rootdir)}
    with suppress(TraceevalError):
        places.add((options_in(rootdir) or {}).get("traceeval_snapshots", "snapshots"))
    stores = {Path(os.path.normpath(rootdir / place / opened.suite.name)) for place in places}
    return stores - {opened.store.folder}


def _check_names(suites: Sequence[OpenSuite]) -> None:
    seen: dict[str, OpenSuite] = {}
    for opened in suites:
        if (other := seen.setdefault(opened.suite.name.casefold(), opened)) is not opened:
            raise TraceevalError(
                f"{other.suite.shown} and {opened.suite.shown} are both named {opened.suite.name!r}, "
                "so they would share their snapshots. Give one of them another `name`."
            )


def _check_selectors(suites: Sequence[OpenSuite], scope: Scope, place: str) -> None:
    """Raise TraceevalError for a selector that matches no case, since it is probably misspelt."""

    def selects(test: Callable[[OpenSuite, str, Sequence[str]], bool]) -> bool:
        return any(test(opened, key, tags) for opened in suites for key, tags in _known_cases(opened))

    for glob in scope.cases:
        if not selects(lambda opened, key, _: matches(opened.suite.name, key, [glob])):  # noqa: B023
            keys = [key for opened in suites for key in opened.cases.by_key][:1000]
            hint = suggest(glob, keys) if len(keys) < 6 else f"Keys look like {keys[0]!r}."
            raise TraceevalError(f"{place}: the glob {glob!r} selects no case. {hint}")
    for tag in scope.tags:
        if not selects(lambda _, __, tags: tag in tags):  # noqa: B023
            known = {tag for opened in suites for case in opened.cases for tag in case.tags}
            raise TraceevalError(f"{place}: the tag {tag!r} selects no case. {suggest(tag, known)}")
    for pattern in scope.inputs if all(opened.cases.knows_inputs for opened in suites) else ():
        cases = (case for opened in suites for case in opened.cases)
        if not any(input_matches(pattern, one.input, files_of(one)) for one in cases):
            raise TraceevalError(f"{place}: input:{pattern} selects no case, since no input has a match.")
    memberships = [opened.rules.membership for opened in suites if opened.rules.membership]
    for name in scope.when:
        if memberships and all(name in membership.unknown for membership in memberships):
            raise TraceevalError(f"{place}: when:{name} cannot be used: {memberships[0].unknown[name]}")


def _known_cases(opened: OpenSuite) -> Iterator[tuple[str, Sequence[str]]]:
    """Yield the keys and tags of today's cases, then of removed ones: removing a case needs a scope too."""
    for case in opened.cases:
        yield case.key, case.tags
    try:
        yield from opened.store.ledger.tags.items()
        for baseline in (opened.baselines.approved, opened.baselines.against, opened.baselines.frozen):
            for stray in baseline.strays if isinstance(baseline, StoredRun) else ():
                if isinstance(stray, Stored):
                    yield stray.key, stray.raw.tags if stray.raw else ()
    except Rejected:
        return
