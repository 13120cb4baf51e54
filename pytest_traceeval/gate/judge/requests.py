"""What a subject is sent for a case, how often, and what that number of calls cannot check."""

from ...findings import Finding
from ...subjects.answer import Request
from ...subjects.surroundings import cannot_vary
from ...suites.case import Case
from ..state import OpenSuite

ONE_CALL = "determinism not checked: repeat is 1"
ONE_PROCESS = "hash order not checked: all calls were made in one process"
_NOT_VARIED = ", so `vary` went unchecked too"


def request_of(case: Case) -> Request:
    """Return what the subject is sent for a case."""
    members = case.on_disk.members if case.on_disk else None
    return Request(case.input, case.key, case.file, case.whole_file, case.on_disk is not None, members)


def repeat_of(case: Case, repeat: int) -> int:
    """Return how often a case is called: `repeat` times, unless it asks for fewer."""
    return min(repeat, case.repeat or repeat)


def check_input(opened: OpenSuite, case: Case) -> list[Finding]:
    """Check a case before any call. After a failing finding, the subject is not called."""
    suite = opened.suite
    if opened.spec and opened.spec.io == "text" and not (isinstance(case.input, str) or suite.pattern):
        message = f'{suite.project.show(case.file)}:{case.line}: with io = "text" the input must be a string'
        return [Finding("invalid-case", message, remedy='Make it one, or set input = "$text" in [fields].')]
    if opened.spec and opened.spec.io == "cli":
        from ...subjects.commands import cli_input

        try:
            cli_input.read_input(request_of(case), opened.spec, suite.limits)
        except ValueError as error:
            message = f'{suite.project.show(case.file)}:{case.line}: with io = "cli", {error}'
            remedy = f'Write it as {cli_input.FORM}, or set input = "$file" or "$dir" in [fields].'
            return [Finding("invalid-case", message, remedy=remedy)]
    if check := suite.kind.check_input:
        from .evidence import findings_of

        return findings_of("check_input", check, suite, case)
    return []


def unchecked_by_calls(opened: OpenSuite, case: Case, repeat: int) -> str:
    """Say which part of the determinism check `repeat` calls leave out. Empty if they leave out none."""
    spec, options = opened.spec, opened.options
    if spec is None:
        return ""
    if spec.outputs:
        further = ", nor were settle and variants" if case.settle or case.variants else ""
        return f"determinism not checked{further}: the outputs are recorded"
    has_one_process = (repeat == 2 or spec.processes == 1) and not spec.command
    if repeat == 1:
        return ONE_CALL + _NOT_VARIED * bool(spec.varied)
    if has_one_process or spec.runs_in_process(asked=options.in_process, debugging=options.debugging):
        return ONE_PROCESS + _NOT_VARIED * bool(spec.varied)
    return cannot_vary(spec.varied)
