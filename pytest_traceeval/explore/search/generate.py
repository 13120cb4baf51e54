"""Runs hypothesis to generate inputs, and shrinks each new find in turn."""

import math
import time
from dataclasses import dataclass
from itertools import count

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.errors import Unsatisfiable

from ...errors import TraceevalError
from ..inputs.candidate import Candidate
from ..inputs.origins import Source
from .state import Find, SearchState

EXAMPLES = 1000
SHRINK_SECONDS = 120

# Each batch is one run of hypothesis. Its size is fixed, so a larger budget only adds to the same inputs.
_SETTINGS = hypothesis.settings(
    max_examples=1000,
    backend="hypothesis",
    database=None,
    deadline=None,
    derandomize=False,
    phases=(Phase.generate, Phase.shrink),
    print_blob=False,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


@dataclass(frozen=True)
class Budget:
    """The seed of a search, and how many inputs or seconds it may spend."""

    seed: int
    examples: int | None = None
    seconds: float | None = None


class _Found(Exception):
    pass


class _Stop(BaseException):
    """Leaves hypothesis at once. It would take an `Exception` for a failure, and shrink it."""


class Search:
    """Draws inputs from a source until the budget is spent, and shrinks each find."""

    def __init__(self, state: SearchState, source: Source, budget: Budget) -> None:
        self._state = state
        self._source = source
        self._seed = budget.seed
        self._examples = budget.examples or (math.inf if budget.seconds else EXAMPLES)
        seconds, now = budget.seconds or math.inf, time.monotonic()
        self._deadline, self._last_deadline = now + seconds, now + 2 * seconds
        self._shrink_deadline = math.inf
        self._target: Find | None = None
        self._settled: set[Find] = set()

    def run(self) -> None:
        """Search, leaving the finds in the state. Raises TraceevalError for a strategy that fails."""
        counts = self._state.counts
        for batch in count():
            before = counts.tried
            # A batch is repeated after a find, since its input may have a second finding. That costs no
            # calls.
            while self._run_batch(batch):
                pass
            if self._is_spent() or counts.tried == before:
                break
        while left := [find for find in self._state.finds if find not in self._settled]:
            self._aim_at(left[0])
            if self._source.reductions:
                self._state.reduce(left[0], self._source.reductions, self._shrink_deadline)

    def _run_batch(self, batch: int) -> bool:
        """Run hypothesis once, and return whether that ended in a find."""
        self._target = None
        shrunk = False

        @hypothesis.seed(f"{self._seed}/{batch}")
        @_SETTINGS
        @hypothesis.given(self._source.strategy)
        def test(candidate: Candidate) -> None:
            try:
                found = self._is_found(candidate)
            except Exception as error:
                raise _Stop from error
            if found:
                raise _Found

        try:
            with self._source.imports:
                test()
        except _Found:
            shrunk = True
        except _Stop as stop:
            if stop.__cause__:
                raise stop.__cause__ from None
        except Unsatisfiable:
            pass
        except Exception as error:
            cause = error if isinstance(error, TraceevalError) else f"{type(error).__name__}: {error}"
            raise TraceevalError(f"Inputs cannot be drawn from {self._source.name}: {cause}") from error
        return self._finish(shrunk)

    def _finish(self, shrunk: bool) -> bool:
        if (find := self._target) is None:
            return False
        if self._source.reductions:
            self._state.reduce(find, self._source.reductions, self._shrink_deadline)
        else:
            find.shrunk = shrunk
        return True

    def _is_found(self, candidate: Candidate) -> bool:
        state = self._state
        if self._target:
            if time.monotonic() >= self._shrink_deadline:
                raise _Stop
            return state.shows(self._target, candidate)
        if self._is_spent() and not state.has_tried(candidate):
            raise _Stop
        for find in state.finds_of(candidate):
            if find not in self._settled:
                self._aim_at(find)
                state.accept(find, candidate)
                reductions = self._source.reductions
                if reductions and self._source.reductions_suffice and any(reductions(candidate)):
                    raise _Stop
                return True
        return False

    def _aim_at(self, find: Find) -> None:
        self._target = find
        self._settled.add(find)
        self._shrink_deadline = min(time.monotonic() + SHRINK_SECONDS, self._last_deadline)

    def _is_spent(self) -> bool:
        tried = self._state.counts.tried
        return tried >= self._examples or (tried > 0 and time.monotonic() >= self._deadline)
