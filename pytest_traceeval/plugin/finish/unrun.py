"""Which cases a session should have run, so that the gate can count those that it did not."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import TraceevalError
from ...findings import Finding
from ...gate.finish.count import case_of, check_unrun, count_unchecked
from ...gate.options import Options
from ...gate.results import Result, SuiteOutcome
from ...gate.start.stored_suites import stored_suites
from ...gate.state import OpenSuite
from ...suites.check_keys import function_of, test_of
from ...suites.project import Project
from ..collect.asked import Asked
from ..collected import Collected


def unrun_cases(
    opened: OpenSuite, results: Sequence[Result], asked: Asked, collected: Collected
) -> Iterator[Finding]:
    """Report the cases of a suite of files that were asked for and not judged."""

    def is_judged(result: Result) -> bool:
        case = case_of(opened, result.key) if result.outcome in ("skipped", "xfailed") else None
        return case is None or opened.counts_as_run(case, result)

    return check_unrun(opened, _wanted_cases(opened, asked, collected), _judged(opened, results, is_judged))


def unrun_checks(
    opened: OpenSuite, results: Sequence[Result], asked: Asked, collected: Collected
) -> Iterator[Finding]:
    """Report the checks of ordinary tests that were asked for and not judged."""
    tests = set(collected.tests)
    # A test's own skip is a result, but that of its whole module or folder is not.
    judged = _judged(opened, results, lambda one: one.outcome != "skipped" or test_of(one.key) in tests)
    return check_unrun(opened, _wanted_checks(opened, asked, collected), judged)


def _wanted_cases(opened: OpenSuite, asked: Asked, collected: Collected) -> set[str]:
    """Return the keys of the cases that were asked for, and that none of the user's flags deselected."""
    suite = opened.suite
    keys = {*collected.selected.get(suite.name, {}).values(), *collected.dropped.get(suite.name, ())}
    if collected.last_failed:
        return keys
    if asked.holds(suite.folder) or _means_everything(asked, opened.options):
        files = {case.file for case in opened.cases}
        ignored = set(filter(asked.ignores, files))
        keys.update(case.key for case in opened.cases if case.file not in ignored)
    elif any(path.is_relative_to(suite.folder) for path in asked.whole):
        keys.update(case.key for case in opened.cases.in_files(asked.holds))
    return keys.difference(collected.deselected.get(suite.name, ()))


def _judged(opened: OpenSuite, results: Sequence[Result], is_judged: Callable[[Result], bool]) -> set[str]:
    """Return the judged keys. In an update a skip counts too, since the ledger records it as unchecked."""
    return {result.key for result in results if opened.options.update or is_judged(result)}


def _means_everything(asked: Asked, options: Options) -> bool:
    """Whether the whole project must run, whatever `testpaths` is: a baseline is given, and no path."""
    return asked.from_testpaths and options.against is not None


def _wanted_checks(opened: OpenSuite, asked: Asked, collected: Collected) -> set[str]:
    """Return the keys of the checks whose tests were asked for, and not deselected by a flag."""
    name = opened.suite.name
    dropped, deselected = set(collected.dropped.get(name, ())), set(collected.deselected.get(name, ()))
    tests = set(collected.tests)
    # A stored check whose parameters are gone goes with the other tests of its function.
    functions = set(map(function_of, deselected))
    everywhere = _means_everything(asked, opened.options)

    def is_wanted(test: str, file: Path) -> bool:
        if test in dropped:
            return True
        if (
            collected.last_failed
            or test in deselected
            or (test not in tests and function_of(test) in functions)
        ):
            return False
        return asked.holds(file) or (everywhere and not asked.ignores(file))

    return {case.key for case in opened.cases if is_wanted(test_of(case.key), case.file)}


def outside_testpaths(
    project: Project, options: Options, asked: Asked, met: Collection[str]
) -> Iterator[SuiteOutcome]:
    """Report each stored suite that lies outside `testpaths`. `met` are the collected suites' settings files.

    That is a note, since `testpaths` is the user's to narrow, unless the run is meant for everything.
    """
    for settings in stored_suites(project, options) if asked.from_testpaths else ():
        shown, folder = project.show(settings), project.show(settings.parent)
        if shown in met or asked.holds(settings) or asked.ignores(settings):
            continue
        from ...gate.start.reopening import reopen

        message = f"The suite in {folder} has stored outputs, but lies outside pytest's `testpaths`."
        remedy = f"Add {folder} to `testpaths`, or name it."
        finding = Finding("suite-not-run", message, remedy=remedy, fails=_means_everything(asked, options))
        try:
            opened = reopen(shown, project, replace(options, root=None))
        except TraceevalError:
            yield SuiteOutcome(folder, [finding])
            continue
        if opened.is_chosen:
            yield SuiteOutcome(
                opened.suite.name, [finding], unchecked=count_unchecked(opened, (), whole=False)
            )
