"""A short cut past the judge, for a plain case that gives its approved output."""

from ...runs.folder_run import FolderRun
from ...runs.stored import WHOLE
from ...subjects.answer import Calls
from ...suites.case import Case
from ...values.canonical import plainly_same
from ..cleaning import cleans
from ..results import Result
from ..state import OpenSuite
from .requests import repeat_of, unchecked_by_calls


def only_compares(opened: OpenSuite) -> bool:
    """Whether the suite and the session ask only that JSON outputs equal the approved ones in our store."""
    suite, rules, baselines, run = opened.suite, opened.rules, opened.baselines, opened.store.approved
    checks_more = cleans(suite) or suite.kind.observe or suite.kind.metrics or suite.kind.checks
    binds_more = rules.preserve or rules.membership or baselines.against is not baselines.approved
    writes = opened.options.update or opened.options.freeze is not None
    is_json = opened.can_call and suite.io == "json" and type(run) is FolderRun and run.texts == "none"
    return is_json and not (checks_more or binds_more or writes)


def judge_unchanged(opened: OpenSuite, case: Case, calls: Calls) -> Result | None:
    """Where a suite `only_compares`, pass a plain case whose calls all gave its approved output.

    It gives what `judge_called` would, or None. A new check must keep its cases out of here.
    """
    answer, answers = calls.first, [one for some in calls.processes for one in some]
    asks_more = case.expectation or case.xfail or case.settle or case.variants or case.on_disk
    # Equal replies are one object, and `==` would take 1 for 1.0.
    is_unanimous = answer.status == "output" and len(set(map(id, answers))) == 1
    if asks_more or not is_unanimous or calls.printed or calls.mutated:
        return None
    held = opened.baselines.approved.preload(case)
    if not held or (held.key, held.input_hash, held.format) != (case.key, case.input_hash, WHOLE):
        return None
    if held.failure or held.as_text or not plainly_same(held.output, answer.output):
        return None
    unchecked = unchecked_by_calls(opened, case, repeat_of(case, opened.repeat))
    return Result(opened.suite.name, case.key, "passed", (), len(answers), unchecked)
