"""Approve or reject the last session's changes, without running the subject again.

Cases that changed in the same way are shown together, the rarest first. The rules are those of
--snapshot-update: a leak is refused, and so is an output whose code, case or approved output has changed.
"""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path

from ...errors import TraceevalError
from ...gate.approve import pending
from ...gate.approve.review import Change, Review
from ...gate.closing import refusal
from ...report.commands import case_name, pin
from ...report.terminal import finding_lines
from ...runs.git.stamp import describe
from ...runs.ledger import describe_weakening
from ...suites.globs import matches
from ...suites.project import Project
from ...values.limits import DEEPEST, raise_recursion_limit
from ...values.text.one_line import count
from ..changes import Batch, batches, other_failures, say, show_batch, show_change
from ..project import add_rootdir, find_project

_ANSWERS = {word: word[0] for word in ("accept", "reject", "skip", "each", "view", "quit", *"arsevq")}


class _Stop(Exception):
    """The reviewer quit, or the input ended. What was decided so far stands."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="source", type=Path, metavar="DIR", help="what --traceeval-pending wrote"
    )
    parser.add_argument(
        "--accept", action="append", metavar="GLOB", help="approve these keys without asking (repeatable)"
    )
    parser.add_argument(
        "--case",
        action="append",
        metavar="SUITE/KEY[@HASH]",
        help="approve exactly this case; with the hash from the page, only that output (repeatable)",
    )
    parser.add_argument(
        "--weakened", action="store_true", help="list each checks-weakened instead; --reason approves them"
    )
    parser.add_argument("--reason", default="", metavar="TEXT", help="why approved outputs change")
    parser.add_argument("--list", action="store_true", help="show the changes, and approve nothing")
    parser.add_argument("--json", action="store_true", help="with --list: print the groups as JSON")
    parser.add_argument("-v", "--verbose", action="store_true", help="show all of every change")
    parser.add_argument("--allow-ci", action="store_true", help="approve although CI is set")
    add_rootdir(parser)


def run(args: argparse.Namespace) -> int:
    """Lists or approves what is pending, as the arguments say. Returns 1 if anything was refused."""
    if args.json and not args.list:
        raise TraceevalError("--json is the form of a list. Add --list.")
    if args.weakened and (args.accept or args.case or args.json):
        raise TraceevalError("--weakened approves no output, so it takes no --accept, --case or --json.")
    # The outputs are read before their suites' limits on nesting are known, so allow the deepest.
    raise_recursion_limit(DEEPEST)
    project = find_project(args.rootdir)
    assert project.cache
    folder = args.source or project.cache / "d" / pending.CACHED
    written, suites = pending.last_written(folder), pending.read(folder)
    if suites is None and args.source:
        raise TraceevalError(
            f"{folder} holds no pending outputs. pytest writes them with --traceeval-pending DIR."
        )
    if args.weakened:
        return _review_weakened([one for one in suites or () if one.weakened], project, args)
    reviews = [_open(suite, project, args) for suite in suites or ()]
    reviews = [one for one in reviews if one.changes or one.obstacle()]
    dialogue = _Dialogue(args, _chosen(args, [change for one in reviews for change in one.changes]))
    with redirect_stdout(sys.stderr if args.json else sys.stdout):
        if not reviews:
            say("Nothing to review." if suites is not None else "Nothing to review. Run pytest first.")
        for one in reviews:
            code = one.pending.code
            dialogue.walk(one)
            # An approval may write golden files. The other suites must not take that for changed code.
            for suite in suites or ():
                suite.code = one.pending.code if suite.code == code else suite.code
    if args.json:
        groups = [batch.group for batch in dialogue.listed]
        print(
            json.dumps({"groups": [{"suite": g.suite, "title": g.title, "cases": g.cases} for g in groups]})
        )
    if not args.source and dialogue.decided and written == pending.last_written(folder):
        with suppress(OSError):
            pending.write(folder, suites or ())
    return 1 if dialogue.refused else 0


def _open(suite: pending.Pending, project: Project, args: argparse.Namespace) -> Review:
    # --list writes nothing, so it is allowed in CI.
    one = Review(suite, project, allow_ci=args.allow_ci or args.list, imported=bool(args.source))
    if args.source and suite.code:
        here = "" if one.has_same_code else " This checkout has other code."
        with redirect_stdout(sys.stderr if args.json else sys.stdout):
            say(f"{one.opened.suite.name}: these outputs came from {describe(suite.code)}.{here}")
    return one


def _review_weakened(suites: Sequence[pending.Pending], project: Project, args: argparse.Namespace) -> int:
    """Lists or approves each checks-weakened.

    Some show only on the machine that ran the gate, so a local --snapshot-update cannot approve them.
    """
    approving = bool(args.reason.strip()) and not args.list
    for suite in suites:
        one = _open(suite, project, args)
        name = one.opened.suite.name
        for record in suite.weakened:
            say(f"{name}: {describe_weakening(record)}")
        if approving:
            say(f"{name}: approved {one.approve_weakened(args.reason).describe()}")
    if not (suites and approving):
        say('To approve them all, add --reason "why".' if suites else "No weaker check awaits approval.")
    return 0


def _chosen(args: argparse.Namespace, changes: Sequence[Change]) -> set[tuple[str, str]] | None:
    """Returns the suite and key of each change that --accept or --case names. None without those flags."""
    if not (args.accept or args.case):
        return None
    chosen = list(_named(args.case or (), changes))
    for glob in args.accept or ():
        if not (found := [change for change in changes if matches(change.suite, change.key, [glob])]):
            raise TraceevalError(
                f"--accept: {glob!r} matches no pending change. `traceeval review --list` shows them."
            )
        chosen += found
    return {(change.suite, change.key) for change in chosen}


def _named(names: Sequence[str], changes: Sequence[Change]) -> Iterator[Change]:
    known: dict[str, list[Change]] = {}
    for change in changes:
        name = case_name(change.suite, change.key)
        stored = change.after or change.before
        for form in (name, *([f"{name}@{pin(stored)}"] if stored else [])):
            known.setdefault(form, []).append(change)
    for name in names:
        found, unpinned = known.get(name, []), known.get(name.rpartition("@")[0])
        if why := next((change.refusal for change in found or unpinned or () if change.refusal), ""):
            raise TraceevalError(f"--case: {name} cannot be approved, so nothing was: {why}")
        if len(found) > 1:
            raise TraceevalError(f"--case: {name} names more than one case. Use --accept.")
        if not found and unpinned:
            raise TraceevalError(
                f"--case: {name} is not the output that is pending now, so nothing was approved. "
                "Look at the new one: `traceeval review --list`."
            )
        if not found:
            raise TraceevalError(
                f"--case: {name} is not pending, so nothing was approved. See `traceeval review --list`."
            )
        yield found[0]


class _Dialogue:
    def __init__(self, args: argparse.Namespace, chosen: set[tuple[str, str]] | None) -> None:
        self._args = args
        self._chosen = chosen
        self._stopped = False
        self.listed: list[Batch] = []
        self.refused = False
        self.decided = False

    def walk(self, review: Review) -> None:
        name, chosen, args = review.opened.suite.name, self._chosen, self._args
        changes = [change for change in review.changes if chosen is None or (name, change.key) in chosen]
        if self._stopped or (chosen is not None and not changes):
            return
        if scope := review.opened.options.scope:
            say(f"{name}: made under the scope {', '.join(scope)}")
        if obstacle := review.obstacle():
            self._refuse(f"{name}: nothing can be approved: {obstacle}")
        self.refused = self.refused or any(change.refusal for change in changes)
        listed = batches([*changes, *(other_failures(review) if chosen is None else ())])
        self.listed += listed
        changes = [change for change in changes if not change.refusal]
        verdicts = {} if chosen is None else {change.key: "a" for change in changes}
        with suppress(_Stop):
            for batch in () if args.json else listed:
                show_batch(batch, review, whole=args.verbose)
                if batch.group.leaks:
                    example = batch.changes[0]
                    say(f"  {name}/{example.key} is refused: {example.refusal}", "31")
                if chosen is None and not (args.list or obstacle or batch.is_refused):
                    self._decide(review, batch, verdicts)
        if not (args.list or obstacle):
            self._write(review, changes, verdicts)

    def _decide(self, review: Review, batch: Batch, verdicts: dict[str, str]) -> None:
        several = len(batch.changes) > 1
        options = (
            "[a]ccept all, [r]eject all, [s]kip, [e]ach in turn" if several else "[a]ccept, [r]eject, [s]kip"
        )
        prompt = f"{options}, [v]iew in full, [q]uit? "
        # Whole words only, so that "abort" accepts nothing.
        while (answer := _ANSWERS.get(self._ask(prompt).lower(), "")) not in ("a", "r", "s"):
            if answer == "q":
                self._stopped = True
                raise _Stop
            if answer == "v":
                for change in batch.changes:
                    show_change(change, review, whole=True)
            elif answer == "e" and several:
                for change in batch.changes:
                    (single,) = batches([change])
                    show_batch(single, review, whole=self._args.verbose)
                    self._decide(review, single, verdicts)
                return
        verdicts.update(dict.fromkeys(batch.group.cases, answer))

    def _write(self, review: Review, changes: Sequence[Change], verdicts: dict[str, str]) -> None:
        name = review.opened.suite.name
        accepted, rejected = ({key for key, verdict in verdicts.items() if verdict == v} for v in "ar")
        reason = self._args.reason
        with suppress(_Stop):
            while self._chosen is None and not reason.strip() and review.needs_reason(accepted):
                reason = self._ask("Why? This goes into the ledger: ")
        try:
            if accepted and self._chosen is None:
                review.read()
            plan = review.approve(accepted, reason)
        except TraceevalError as error:
            self._refuse(f"{name}: {refusal(error, 'written')}".replace("--traceeval-reason", "--reason"))
            accepted = set()
        else:
            left = len(changes) - len(accepted) - len(rejected)
            tally = [f"approved {plan.describe()}" if plan else "approved nothing"]
            tally += [f"{count(len(rejected), 'case')} rejected"] if rejected else []
            tally += [f"{count(left, 'case')} still pending"] if left else []
            say(f"{name}: {'; '.join(tally)}.")
            for finding in review.ignored_files() if plan else ():
                for line in finding_lines(finding, name, 0):
                    say(line, "33")
        review.drop(accepted | rejected)
        self.decided = self.decided or bool(accepted | rejected)

    def _ask(self, prompt: str) -> str:
        try:
            return input(prompt).strip()
        except EOFError:
            say("")
            self._refuse("There is no more input. Without a terminal, use --accept GLOB --reason TEXT.")
            self._stopped = True
            raise _Stop from None

    def _refuse(self, message: str) -> None:
        self.refused = True
        say(message.replace("--traceeval-allow-ci", "--allow-ci"), "31")
