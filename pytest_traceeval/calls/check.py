"""One run of `traceeval check`: record, replay, search, narrow down and confirm."""

import math
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from ..errors import TraceevalError
from ..versions.changes.hunks import Hunk, joined
from .checkouts import Checkouts
from .confirming import FOR_A_CASE, repeated
from .programs import RESULT, with_imports
from .recording.session import Recording, record
from .replay.guard import STOPS
from .replay.views import RAISES, TYPE
from .replay.workers import Output, Worker
from .search.changes import ChangedCode
from .search.differences import Sort
from .search.narrowing import VARIES, Narrowing, Suspect
from .search.ranking import Notice, notice_of, notices, ranked
from .search.search import Search

_SEARCH_SHARE = 0.7
"""The share of the time that goes to making new calls. The rest goes to shrinking and to causes."""
_LEAST_SECONDS = 20
_NOT_REPLAYED = "were not made again for want of time (see --seconds)"
_FOR_A_HANG = FOR_A_CASE._replace(seconds=10)


@dataclass(frozen=True)
class Find:
    """A difference between the two versions: a program that shows it, and the lines that cause it."""

    code: str
    old: str
    new: str
    sort: Sort
    calls: int = 1
    hunks: Sequence[Hunk] = ()
    is_cause_shown: bool = False
    """Whether undoing the hunks gave the old output back. If not, they are only lines that the call ran."""
    notice: Notice = Notice.NONE
    old_views: Mapping[str, str] = field(default_factory=dict)


class Check:
    """One run of the command. Its results are kept up to date, so that Ctrl-C can still report them."""

    def __init__(self, checkouts: Checkouts, progress: Callable[[str], None]) -> None:
        self.checkouts = checkouts
        self.recordings: dict[str, Recording] = {}
        self.recorded = self.unchanged = self.generated = 0
        self.left_out: Counter[str] = Counter()
        self.finds: list[Find] = []
        self.unshown = 0
        """How many groups of differing calls got no example, and so are not among the finds."""
        self.changed: list[tuple[str, int]] = []
        """The file and number of each changed line that does something."""
        self.unreached: list[tuple[str, int]] = []
        self.is_finished = False
        self._progress = progress
        self._home = checkouts.home
        self._versions = checkouts.old, checkouts.today

    def run(self, seconds: float) -> None:
        """Look for finds. On Ctrl-C, confirm those that are known, and then raise KeyboardInterrupt."""
        old, today = (one.package for one in self._versions)
        with closing(Worker(old, self._home)) as before, closing(Worker(today, self._home)) as after:
            if reason := before.greeting.get("unstarted"):
                raise TraceevalError(
                    f"{old.name} cannot be imported as it was at {self.checkouts.since}: {reason}\n"
                    "It is imported in a checkout of its own, and with no environment variables."
                )
            if reason := after.greeting.get("unstarted"):
                if STOPS in reason:
                    raise TraceevalError(f"Today's {old.name} cannot be imported: {reason}")
                code = f"import {old.name}\n{old.name}.__name__"
                views = {RESULT: repr(old.name), TYPE.format(RESULT): repr("str")}
                self.finds.append(Find(code, views[RESULT], RAISES + reason, Sort.RAISES, old_views=views))
            else:
                self._search([before, after], seconds)
        self.is_finished = True

    def _search(self, workers: Sequence[Worker], seconds: float) -> None:
        started, hunks = time.monotonic(), self.checkouts.diff.hunks
        # One after the other, since the tests may use a port or a database.
        for name, version in zip((self.checkouts.since, "today"), self._versions, strict=True):
            self.recordings[name] = record(version, self._progress)
        replaying = max(seconds / 2, (time.monotonic() - started) / 2, _LEAST_SECONDS)
        programs = dict.fromkeys(code for one in self.recordings.values() for code in one.programs)
        self.recorded, noticed = len(programs), notices(*self.recordings.values())
        changed = [ChangedCode(one, hunks, is_old=one is self.checkouts.old) for one in self._versions]
        search, narrowing = Search(workers, changed, self._progress), None
        narrow = partial(Narrowing, search, self.checkouts, partial(ranked, noticed=noticed))
        try:
            search.compare_names()
            search.queue(programs)
            search.replay(time.monotonic() + replaying)
            search.run(time.monotonic() + seconds * _SEARCH_SHARE)
            narrowing = narrow()
            narrowing.run(
                time.monotonic() + max(seconds * (1 - _SEARCH_SHARE), _LEAST_SECONDS), self._progress
            )
            self._conclude(search, narrowing, changed[1], noticed)
            # "No find" may be reported only once every recorded call has been made.
            if self.finds:
                return
            has_more, narrowing = bool(search.waiting), None
            search.replay(math.inf)
            if search.replay_alone(programs, time.monotonic() + replaying) or has_more:
                narrowing = narrow()
                narrowing.run(time.monotonic() + _LEAST_SECONDS, self._progress)
                self._conclude(search, narrowing, changed[1], noticed)
        except KeyboardInterrupt:
            for worker in workers:
                worker.restart()
            narrowing = narrowing or narrow()
            narrowing.run(0, self._progress)
            self._conclude(search, narrowing, changed[1], noticed)
            raise

    def _conclude(
        self, search: Search, narrowing: Narrowing, changed: ChangedCode, noticed: Mapping[str, Notice]
    ) -> None:
        """Confirm each group's example, and set the finds and the counts."""
        self.unchanged, self.generated = search.unchanged, search.generated
        self.left_out = search.left_out + Counter({_NOT_REPLAYED: len(search.waiting)})
        self.changed = sorted(changed.lines)
        self.unreached = [line for line in self.changed if changed.lines[line] not in search.reached[1]]
        known: dict[str, tuple[Output, Output] | str] = {}
        while True:
            self._progress("confirming")
            groups, by_code = narrowing.groups(), dict[str, list[Suspect]]()
            for group in groups:
                if group[0].is_example and not _is_covered_by_others(group[0], groups):
                    by_code.setdefault(with_imports(group[0].code, search.modules), []).extend(group)
            known |= self._confirmed(
                {code: group[0] for code, group in by_code.items() if code not in known}, search
            )
            failed = [
                (group[0], why) for code, group in by_code.items() if isinstance(why := known[code], str)
            ]
            if not failed:
                break
            # The group may still hold a real difference, so it gets another example.
            for example, why in failed:
                narrowing.drop(example)
                self.left_out[why] += 1
            narrowing.run(0, self._progress)
        self.left_out = self.left_out + Counter({VARIES: narrowing.varying})
        self.unshown, self.finds = sum(not group[0].is_example for group in groups), []
        for code, group in by_code.items():
            example, outputs = group[0], known[code]
            assert not isinstance(outputs, str)
            old, new = map(_text, outputs)
            hunks = joined(example.cause or narrowing.guessed(example))
            calls, notice = len({one.origin.call.code for one in group}), notice_of(group, noticed)
            sort, views = example.difference.sort, outputs[0].views
            self.finds.append(Find(code, old, new, sort, calls, hunks, bool(example.cause), notice, views))

    def _confirmed(
        self, examples: Mapping[str, Suspect], search: Search
    ) -> dict[str, tuple[Output, Output] | str]:
        """Run each program in fresh processes. Return its two outputs, or else why it is left out."""
        slow = [code for code, one in examples.items() if one.difference.sort is Sort.HANGS]
        quick = [code for code in examples if code not in slow]
        run = partial(repeated, [one.package for one in self._versions], self._home)
        found: dict[str, tuple[Output, Output] | str] = {}
        for code, (old, new) in zip(
            quick + slow, run(quick, FOR_A_CASE) + run(slow, _FOR_A_HANG, 1), strict=True
        ):
            before, after = ({search.renamed.sub("_", _text(one)) for one in side} for side in (old, new))
            varies = len(before) > 1 or len(after) > 1 or before == after
            found[code] = (
                old[0].left_out or new[0].left_out * (code in quick) or VARIES * varies or (old[0], new[0])
            )
        return found


def _text(output: Output) -> str:
    return output.views.get(RESULT, output.left_out)


def _is_covered_by_others(example: Suspect, groups: Sequence[Sequence[Suspect]]) -> bool:
    """Whether a call differs only because it runs into several causes that have finds of their own."""
    cause = example.cause or frozenset()
    parts = [one for one, *_ in groups if one.is_example and one.cause and one.cause < cause]
    is_covered = frozenset().union(*(one.cause or () for one in parts)) == cause
    return is_covered and any(one.difference.sort is example.difference.sort for one in parts)
