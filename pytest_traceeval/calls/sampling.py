"""Picks a few deterministic calls that cover the same lines and branches as all the recorded ones."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from random import Random

from ..errors import TraceevalError
from ..values.text.one_line import count
from .confirming import FOR_A_CASE, repeated
from .package import Package
from .programs import RESULT, callee, parsed, with_imports
from .replay.workers import Worker, outputs_of
from .search.narrowing import VARIES

_ORDERS = 4
_CHOICES = 30
"""How many candidate calls are kept for each probe. This bounds the memory."""


class Sample:
    """The calls that `traceeval record` writes."""

    def __init__(
        self, package: Package, programs: Sequence[str], home: Path, progress: Callable[[str], None]
    ) -> None:
        self.left_out: Counter[str] = Counter()
        self._package = package
        self._home = home
        self._probes: dict[str, frozenset[object]] = {}
        self._times: Counter[object] = Counter()
        self._views: dict[str, Mapping[str, str]] = {}
        """The views of each call that has proved deterministic."""
        with closing(Worker(package, home)) as self._worker:
            if reason := self._worker.greeting.get("unstarted"):
                raise TraceevalError(
                    f"{package.name} cannot be imported with no environment variables: {reason}"
                )
            programs = sorted(programs, key=len)
            self._modules = self._worker.greeting["modules"]
            for start in range(0, len(programs), 250):
                progress(f"replaying: {start:,} of {count(len(programs), 'call')}")
                self._measure(programs[start : start + 250])
            while True:
                progress("choosing steady calls")
                chosen = sorted(self._cover())
                if not (unfit := self._unsteady(chosen) or self._disturbing(chosen)):
                    break
                for code, reason in unfit.items():
                    del self._probes[code]
                    self.left_out[reason] += 1
        self.calls = [(callee(parsed(code).last), with_imports(code, self._modules)) for code in chosen]
        """The name of each call's function, and its program."""

    def _measure(self, codes: Sequence[str]) -> None:
        """Run each call twice. Note what it covers, or else why it is left out."""
        once, again = (outputs_of([self._worker], codes, FOR_A_CASE) for _ in range(2))
        for code, (output,), (second,) in zip(codes, once, again, strict=True):
            if reason := output.left_out or VARIES * (output.views != second.views):
                self.left_out[reason] += 1
            else:
                # How a call ends counts as coverage too: in a value, or in an exception of some type.
                ending = (
                    callee(parsed(code).last),
                    output.views[RESULT].partition(":")[0] * bool(output.blame),
                )
                probes = frozenset((*output.probes, ending))
                if any(self._times[probe] < _CHOICES for probe in probes):
                    self._probes[code] = probes
                    self._times.update(probes)

    def _cover(self) -> Iterator[str]:
        """Yield calls greedily: the one that adds the most coverage, and of equals the shortest."""
        waiting = [
            (-len(probes), code not in self._views, len(code), code) for code, probes in self._probes.items()
        ]
        heapq.heapify(waiting)
        covered: set[object] = set()
        while waiting:
            gain, _, _, code = best = heapq.heappop(waiting)
            if (left := len(self._probes[code] - covered)) == -gain:
                covered |= self._probes[code]
                yield code
            elif left:
                heapq.heappush(waiting, (-left, *best[1:]))

    def _unsteady(self, chosen: Sequence[str]) -> dict[str, str]:
        """Run the new calls in fresh processes, and return those that cannot be cases, with the reason."""
        new, unfit = [code for code in chosen if code not in self._views], {}
        whole = [with_imports(code, self._modules) for code in new]
        for code, (outputs,) in zip(
            new, repeated([self._package], self._home, whole, FOR_A_CASE), strict=True
        ):
            views = outputs[0].views
            if reason := outputs[0].left_out or VARIES * any(one.views != views for one in outputs):
                unfit[code] = reason
            elif any("<project>" in text for text in views.values()):
                unfit[code] = "show the project's path"
            else:
                self._views[code] = views
        return unfit

    def _disturbing(self, chosen: Sequence[str]) -> dict[str, str]:
        """Return a call that changes what a later one gives, if any. A suite's cases share processes."""

        def differing(codes: Sequence[str]) -> list[int]:
            outputs = outputs_of([self._worker], codes, FOR_A_CASE)
            return [at for at, (one,) in enumerate(outputs) if one.views != self._views[codes[at]]]

        for seed in range(_ORDERS):
            order = Random(seed).sample([*chosen, *chosen], 2 * len(chosen))
            for victim in differing(order)[:1]:
                harmless, harmful = -1, victim
                while harmful - harmless > 1:
                    middle = (harmless + harmful) // 2
                    is_harmed = middle in differing([*order[:middle], order[victim]])
                    harmless, harmful = (harmless, middle) if is_harmed else (middle, harmful)
                return {order[harmful - 1 if harmful else victim]: "change what later calls give"}
        return {}
