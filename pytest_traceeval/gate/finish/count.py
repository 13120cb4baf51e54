"""Counting what was judged against what was asked for, so that a case left out cannot pass unnoticed."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from ...findings import LEAK, Finding, Rejected
from ...suites.case import Case
from ...values.text.one_line import count
from ..results import Result
from ..state import OpenSuite

_REMEDY = (
    "Look at `norecursedirs`, `testpaths` and `addopts`, for `collect_ignore`, a skip or an xfail in a "
    "conftest.py, or for a plugin that deselects. "
    "To leave cases out on purpose, give -k, -m, --deselect or --ignore on the command line."
)


def check_unrun(opened: OpenSuite, wanted: Collection[str], judged: Collection[str]) -> Iterator[Finding]:
    """Report the `wanted` keys that are not among the `judged` ones.

    A case that must not change is a leak. Any other is a note, but fails if the baseline is not the approved
    run, or if a scope is in force and nothing ran.
    """
    unrun = sorted(key for key in wanted if key not in judged)
    fixed = [key for key in unrun if (case := case_of(opened, key)) and opened.rules.holds_fixed(case)]
    if fixed:
        message = f"{count(len(fixed), 'case')} that must not change did not run, though no flag left it out:"
        yield Finding(
            LEAK, message.replace("it out", "them out") if fixed[1:] else message, tuple(fixed), _REMEDY
        )
    rest = sorted(set(unrun).difference(fixed if judged else ()))
    if rest:
        is_gated = opened.baselines.against is not opened.baselines.approved
        fails = is_gated or (opened.rules.membership is not None and not judged)
        message = f"{opened.suite.shown} was asked for, but {count(len(rest), 'case')} of it did not run:"
        yield Finding("suite-not-run", message, tuple(rest), _REMEDY, fails=fails)


def count_unchecked(opened: OpenSuite, results: Sequence[Result], *, whole: bool) -> int:
    """Return how many approved outputs no call was compared with. `whole` says that every case was read."""
    checked = {result.key for result in results if was_compared(result)}
    if whole and checked >= opened.cases.by_key.keys():
        return 0
    checked.update(r.proposal.moved_from for r in results if r.proposal and r.proposal.moved_from)
    with suppress(Rejected):
        return opened.store.approved.count_others(checked)
    return 0


def was_compared(result: Result) -> bool:
    """Whether the case ran far enough for its output to be compared."""
    return result.outcome != "skipped" and not any(f.traits.skips_comparison for f in result.findings)


def case_of(opened: OpenSuite, key: str) -> Case | None:
    """Return the case of a key. None for the key of a suite's order check or search."""
    with suppress(KeyError):
        return opened.cases.find(key)
    return None
