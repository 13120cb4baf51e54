"""A suite's subject at a commit. Its answers count only if the evidence shows that it ran the old code."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..errors import TraceevalError
from ..findings import Finding, Rejected
from ..runs.git import commands as git
from ..runs.git.tree import Tree
from ..subjects.answer import Answer, Calls, Request, Subject
from ..subjects.process.system import system
from ..subjects.spec import Launch
from ..suites.suite import Suite
from .changes.reach import TRACED, Reach
from .checkout import Checkout
from .commit import CommittedSubject
from .conftests import Start
from .evidence import TOOLS, Evidence, Refusal
from .outputs import Outputs
from .subject import CheckoutSubject, WatchedSubject, todays_subject
from .watch import Watch

UNWATCHED = "only Python's own files were watched in the two versions: other programs need strace"


class OldVersion(Outputs):
    """Calls a suite's subject in a checkout of a commit. Nothing is made or built before it is needed."""

    def __init__(
        self,
        name: str,
        tree: Tree,
        suite: Suite,
        subject: str | None,
        start: Start,
        at_once: int | None = None,
    ) -> None:
        """`name` is what messages call this version, and `subject` is None for the suite's default."""
        self._name, self._tree, self._suite, self._subject_name = name, tree, suite, subject
        self._start, self._at_once = start, at_once
        self._subject: CheckoutSubject | None = None
        self._today: WatchedSubject | None = None
        self._reach: Reach | None = None
        self._refusal: Finding | None = None
        self._inputs: set[str] = set()

    def beside(self, launch: Launch, session: str | None) -> Subject:
        """Return today's subject, watched as this one is."""
        self._today = todays_subject(replace(launch, first_variables=TRACED), self._tree.top, session)
        self._reach = Reach(self._today, self._tree)
        return self._reach

    def reached(self) -> list[tuple[str, int, bool]]:
        """Return the new marks on the changed lines. Only Python's lines are traced."""
        return self._reach.new_marks() if self._reach else []

    @property
    def unwatched(self) -> str:
        """Without strace, only a Python reports what it uses."""
        here = "the programs that today's subject starts were not watched, since it ran in pytest's process"
        return "; ".join([UNWATCHED] * (not system.can_trace()) + [here] * (not self._today))

    @cached_property
    def settings(self) -> Suite | None:
        """The suite as the commit describes it."""
        return self._committed.suite

    def call(self, request: Request, repeat: int) -> Calls:
        """Return the old version's answers. Raises Rejected if it cannot run, or may be today's code."""
        if not self._refusal:
            try:
                return self._call(request, repeat)
            except (Refusal, Rejected, TraceevalError, OSError) as error:
                finding = refusal_of(f"The subject {self._name}", error)
                # A refusal holds for later cases too, since a process may keep what it has read.
                self._refusal = None if isinstance(error, _OfOneCase) else finding
                raise Rejected(finding) from None
        raise Rejected(self._refusal)

    def close(self) -> Answer | None:
        """End its processes. The checkout stays, for any later call."""
        return self._subject.close() if self._subject else None

    @cached_property
    def _checkout(self) -> Checkout:
        return Checkout(self._tree)

    @cached_property
    def _committed(self) -> CommittedSubject:
        return CommittedSubject(self._checkout, self._suite, self._subject_name)

    @cached_property
    def _watch(self) -> Watch:
        return Watch(self._checkout.private, self._checkout.moved(self._suite.folder))

    @cached_property
    def _evidence(self) -> Evidence:
        tools = self._committed.todays_spec.env.get(TOOLS, "").split()
        return Evidence(self._checkout, self._watch, self._suite.shown, tools)

    def _call(self, request: Request, repeat: int) -> Calls:
        evidence, today = self._evidence, self._today
        evidence.today = today.watch if today else None
        self._subject = subject = self._subject or self._open()
        self._inputs.update(self._committed.give_named(request.input))
        calls = subject.call(request, repeat)
        evidence.check()
        ending = _ending(calls.first)
        try:
            if ending != ("output", 0) and not (
                today and today.last and ending == _ending(today.last) and ending[0] != "unstarted"
            ):
                evidence.explain_failure(self._watch.called["missed"])
            if ending[0] != "unstarted" and not subject.launch.spec.outputs:
                evidence.check_ran_the_commit(self._lent(request))
        except Refusal as refusal:
            raise _OfOneCase(str(refusal), refusal.remedy) from None
        return calls

    def _open(self) -> CheckoutSubject:
        check_differs(self._checkout, self._name, self._start)
        self._committed.complete()
        if self._committed.spec.build:
            self._evidence.check_may_build()
        try:
            subject = CheckoutSubject(
                self._suite, self._committed.spec, self._checkout, self._start, self._watch, self._at_once
            )
            subject.build()
        except Rejected:
            self._evidence.check()
            self._evidence.explain_failure(self._watch.built["missed"])
            raise
        return subject

    def _lent(self, request: Request) -> set[str]:
        """Return the checkout's files that came from today, whose use does not show that old code ran."""
        checkout, lent = self._checkout, set(self._committed.borrowed)
        if request.file and (request.is_path or request.whole_file):
            self._inputs.add(Path(os.path.relpath(checkout.moved(request.file), checkout.top)).as_posix())
        return lent | self._inputs | checkout.lent


class _OfOneCase(Refusal):
    """A refusal that need not hold for the other cases."""


def check_differs(checkout: Checkout, name: str, start: Start) -> None:
    """Raise Refusal if the checkout is the same as the working tree.

    In a pytest session, untracked files do not count, or a report or a log would be taken for the change.
    """
    changed = {one for one in checkout.changed if "__pycache__" not in one.split("/")}
    remedy = f"Name an older commit in place of {name}. For the last commit's change, that is code:HEAD~1."
    if not changed:
        raise Refusal("is the same as the working tree, so nothing would be compared.", remedy)
    if start.paths is not None and changed.isdisjoint(checkout.committed):
        tracked = git.fields(checkout.working_tree, "ls-files", "-z", "--recurse-submodules")
        if changed.isdisjoint(tracked):
            raise Refusal(
                f"differs from the working tree only in untracked files, such as {min(changed)}.",
                f"If they are the change, `git add` them. If not: {remedy}",
            )


def refusal_of(who: str, error: Exception) -> Finding:
    """Return the finding for whatever keeps an old version from being compared."""
    if isinstance(error, Rejected):
        remedy = "Make that work in a fresh clone of the commit, or name another commit."
        return replace(
            error.finding, message=f"{who} cannot be set up. {error.finding.message}", remedy=remedy
        )
    if isinstance(error, Refusal):
        return Finding("baseline-refused", f"{who} {error}", remedy=error.remedy)
    return Finding(
        "baseline-refused", f"{who} cannot be run: {error}", remedy="Correct that, or name another commit."
    )


def _ending(answer: Answer) -> tuple[str, object]:
    return answer.status, answer.output.get("exit", 0) if isinstance(answer.output, dict) else 0
