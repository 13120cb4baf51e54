"""Which cases a session should have run, so that the gate can count those that it did not."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...errors import TraceevalError
from ...findings import Finding
from ...gate.finish.count import case_of, count_unchecked
from ...gate.fixture_suite import function_of, test_of
from ...gate.options import Options
from ...gate.results import Result, SuiteOutcome
from ...gate.start.reopening import reopen
from ...gate.start.stored_suites import stored_suites
from ...gate.state import OpenSuite
from ...runs.names import TESTS_SUITE
from ...suites.project import Project
from ..collect.asked import Asked
from ..collected import Collected


def wanted(opened: OpenSuite, asked: Asked, collected: Collected) -> set[str]:
    """Return the keys of the cases that were asked for, and that none of the user's flags deselected."""
    if opened.suite.name == TESTS_SUITE:
        return _wanted_checks(opened, asked, collected)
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


def judged(opened: OpenSuite, results: Sequence[Result], collected: Collected) -> set[str]:
    """Return the keys that have a result. A skip is one only if the case, or the test, declares it itself.

    In an update any skip is one, because the ledger then records the case as unchecked.
    """
    if opened.options.update:
        return {result.key for result in results}
    tests = set(collected.tests)

    def is_own_skip(key: str) -> bool:
        if opened.suite.name == TESTS_SUITE:
            return test_of(key) in tests
        case = case_of(opened, key)
        return case is None or bool(case.skip)

    def is_judged(result: Result) -> bool:
        if result.outcome == "xfailed" and opened.suite.name != TESTS_SUITE:
            # A mark that a conftest.py adds would hide a changed output as well as a skip does.
            case = case_of(opened, result.key)
            changed = any(f.name == "unapproved-change" for f in result.findings)
            return case is None or case.xfail is not None or not changed
        return result.outcome != "skipped" or is_own_skip(result.key)

    return {result.key for result in filter(is_judged, results)}


def _means_everything(asked: Asked, options: Options) -> bool:
    """A run against a baseline that names no path is meant for the whole project, whatever `testpaths` is."""
    return asked.from_testpaths and options.against is not None


def _wanted_checks(opened: OpenSuite, asked: Asked, collected: Collected) -> set[str]:
    """The fixture's checks are selected by their tests."""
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
    """Report each stored suite that `testpaths` keeps pytest from. `met` are the settings of the others.

    That is a note, since `testpaths` is the user's to narrow, unless the run is meant for everything.
    """
    for settings in stored_suites(project, options) if asked.from_testpaths else ():
        shown, folder = project.show(settings), project.show(settings.parent)
        if shown in met or asked.holds(settings) or asked.ignores(settings):
            continue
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
