"""The dialogue of `traceeval review`."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from ..errors import TraceevalError
from ..gate import pending
from ..gate.conclusion import refusal
from ..gate.review import Change, Review
from ..report.groups import Group, differences, group
from ..report.terminal import inert
from ..suites.globs import matches
from ..values.canonical import indented
from ..values.explain import explain
from ..values.text import brief, count
from .project import find_project

_LINES = 20
_KEYS = 8
_ANSWERS = {word: word[0] for word in ("accept", "reject", "skip", "each", "view", "quit", *"arsevq")}


class _Stop(Exception):
    """The reviewer has had enough. What was decided so far stands."""


def review(args: argparse.Namespace) -> int:
    project = find_project(args.rootdir)
    assert project.cache
    folder = args.source or project.cache / "d" / pending.CACHED
    stamp, suites = pending.stamp(folder), pending.read(folder)
    if suites is None and args.source:
        raise TraceevalError(
            f"{folder} holds no pending outputs. pytest writes them with --traceeval-pending DIR."
        )
    reviews = [Review(suite, project, allow_ci=args.allow_ci) for suite in suites or ()]
    reviews = [one for one in reviews if one.changes or one.obstacle()]
    for glob in args.accept or ():
        if not any(matches(change.suite, change.key, [glob]) for one in reviews for change in one.changes):
            raise TraceevalError(
                f"--accept: {glob!r} matches no pending change. `traceeval review --list` shows them."
            )
    if not reviews:
        _say("Nothing to review." if suites is not None else "Nothing to review. Run pytest first.")
        return 0
    dialogue = _Dialogue(args)
    for one in reviews:
        dialogue.walk(one)
    if not args.source and dialogue.decided and stamp == pending.stamp(folder):
        with suppress(OSError):
            pending.write(folder, suites or ())
    return 1 if dialogue.refused else 0


class _Dialogue:
    def __init__(self, args: argparse.Namespace) -> None:
        self._globs: Sequence[str] = args.accept or ()
        self._reason: str = args.reason
        self._listing: bool = args.list
        self._stopped = False
        self.refused = False
        self.decided = False

    def walk(self, review: Review) -> None:
        name = review.gate.suite.name
        changes = [c for c in review.changes if not self._globs or matches(name, c.key, self._globs)]
        if self._stopped or (self._globs and not changes):
            return
        if scope := review.gate.options.scope:
            _say(f"{name}: made under the scope {', '.join(scope)}")
        for change in changes:
            if change.refusal:
                self._refuse(f"{name}/{change.key} is refused: {change.refusal}")
        obstacle = review.obstacle()
        if obstacle:
            self._refuse(f"{name}: nothing can be approved: {obstacle}")
        changes = [change for change in changes if not change.refusal]
        verdicts = dict.fromkeys((change.key for change in changes), "a") if self._globs else {}
        with suppress(_Stop):
            for one in group(changes):
                _show(name, one, _LINES)
                if not (self._globs or self._listing or obstacle):
                    self._decide(name, one, verdicts)
        if not (self._listing or obstacle):
            self._write(review, changes, verdicts)

    def _decide(self, name: str, one: Group, verdicts: dict[str, str]) -> None:
        several = len(one.changes) > 1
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
                for change in one.changes:
                    _show_change(change, None)
            elif answer == "e" and several:
                for change in one.changes:
                    (single,) = group([change])
                    _show(name, single, _LINES)
                    self._decide(name, single, verdicts)
                return
        verdicts.update(dict.fromkeys((change.key for change in one.changes), answer))

    def _write(self, review: Review, changes: Sequence[Change], verdicts: dict[str, str]) -> None:
        name = review.gate.suite.name
        accepted, rejected = ({key for key, verdict in verdicts.items() if verdict == v} for v in "ar")
        reason = self._reason
        with suppress(_Stop):
            while not self._globs and not reason.strip() and review.needs_reason(accepted):
                reason = self._ask("Why? This goes into the ledger: ")
        try:
            if accepted and not self._globs:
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
            _say(f"{name}: {'; '.join(tally)}.")
        review.drop(accepted | rejected)
        self.decided = self.decided or bool(accepted | rejected)

    def _ask(self, prompt: str) -> str:
        try:
            return input(prompt).strip()
        except EOFError:
            _say("")
            self._refuse("There is no more input. Without a terminal, use --accept GLOB --reason TEXT.")
            self._stopped = True
            raise _Stop from None

    def _refuse(self, message: str) -> None:
        self.refused = True
        _say(message.replace("--traceeval-allow-ci", "--allow-ci"), "31")


def _show(name: str, one: Group, limit: int) -> None:
    _say("")
    _say(f"{name}: {one.title}", "1")
    if len(one.changes) > 1:
        keys = ", ".join(change.key for change in one.changes[:_KEYS])
        more = len(one.changes) - _KEYS
        _say(f"  {keys} and {more:,} more" if more > 0 else f"  {keys}")
        _say("  For example:")
    _show_change(one.changes[0], limit)


def _show_change(change: Change, limit: int | None) -> None:
    moved = change.before and change.before.key != change.key
    _say(f"  {change.key}" + (f" (was {change.before.key})" if change.before and moved else ""))
    if change.before and change.after and change.before.failure != change.after.failure:
        lines = [" -> ".join(one.failure or brief(one.output) for one in (change.before, change.after))]
    elif change.before and change.after:
        lines = list(explain(differences(change)).details)
    else:
        stored = change.after or change.before
        lines = indented(stored.output if stored else None).decode().rstrip("\n").split("\n")
    for line in lines[:limit]:
        _say(
            f"    {line}",
            {"  +": "32", "  -": "31"}.get(line[:3], "") if change.before and change.after else "",
        )
    if limit and len(lines) > limit:
        _say(f"    {len(lines) - limit:,} more; [v]iew in a review shows all")


def _say(text: str, style: str = "") -> None:
    coloured = style and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(f"\x1b[{style}m{inert(text)}\x1b[0m" if coloured else inert(text))
