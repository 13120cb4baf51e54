"""Where a suite's inputs come from, and how one is made smaller."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace

from hypothesis.strategies import SearchStrategy

from ...errors import TraceevalError
from ...findings import Rejected
from ...gate.judge.runner import Runner
from ...suites.guard import guarded
from ...suites.reading.listing import FOUND
from ...suites.suite import Suite
from ...values.canonical import Json
from ...values.convert import NotJson, to_json
from ...values.paths import path_of
from ...values.reading import MAX_NESTING, Unreadable, read_json
from ...values.text.one_line import count
from ..shrink.reductions import smaller_values
from .candidate import Candidate, Reductions
from .mutations import mutations


@dataclass(frozen=True)
class Source:
    """A strategy that gives a suite's inputs, with the way to shrink them."""

    name: str
    strategy: SearchStrategy[Candidate]
    reductions: Reductions | None
    """What makes an input smaller. None where only the strategy knows which inputs are valid."""
    reductions_suffice: bool = False
    """Whether to skip hypothesis's own shrinking, which on a graph takes ten times as long."""
    imports: AbstractContextManager[None] = field(default_factory=nullcontext)


def source_of(runner: Runner) -> Source:
    """Choose the suite's `strategy`, else its `schema`, else its kind's, else mutations of its cases."""
    suite = runner.opened.suite
    if suite.strategy:
        name = f"the strategy {suite.strategy}"
        return Source(name, _candidates(suite, name, _own_strategy(suite)), None, imports=suite.imports)
    if suite.schema is not None:
        return Source("the schema", _schema(suite)[0].map(_candidate), reductions_of(suite))
    with _in_kind(suite, "strategy"):
        strategy = suite.kind.strategy(suite) if suite.kind.strategy else None
    if strategy is not None:
        name = "the kind's strategy"
        reductions = reductions_of(suite, plain=False) if suite.kind.reductions else None
        return Source(name, _candidates(suite, name, strategy), reductions, reductions_suffice=True)
    # An xfail would only lead back to its known fault, and a saved find would change what a seed gives.
    cases = [
        case
        for case in runner.opened.cases
        if not (case.problem or case.skip or case.xfail or case.key.startswith(f"{FOUND}/"))
    ]
    if not cases:
        raise TraceevalError(
            f"{suite.shown}: there is no case to make inputs from. Add one, or a `strategy` or a `schema`."
        )
    name = f"mutations of {count(len(cases), 'case')}"
    return Source(name, mutations(cases), reductions_of(suite), reductions_suffice=True)


def reductions_of(suite: Suite, *, plain: bool = True) -> Reductions:
    """Return the function that gives smaller inputs: the kind's, or with `plain` one for any JSON.

    An input that fits the suite's schema is only ever reduced to others that fit it.
    """
    fits = _schema(suite)[1] if suite.schema is not None and not suite.strategy else lambda _: True

    def reductions(candidate: Candidate) -> Iterator[Candidate]:
        held = fits(candidate.input)
        for value in _smaller(suite, candidate.input, plain):
            if not held or fits(value):
                yield replace(candidate, input=value)

    return reductions


def _smaller(suite: Suite, value: Json, plain: bool) -> Iterator[Json]:
    levels = suite.limits.nesting
    with _in_kind(suite, "reductions"):
        # A copy, so that the kind cannot change the find.
        own = suite.kind.reductions and suite.kind.reductions(suite, to_json(value, levels))
        if own is not None:
            yield from (to_json(one, levels) for one in own)
            return
    if plain:
        yield from smaller_values(value)


def _own_strategy(suite: Suite) -> object:
    try:
        found = suite.imports.load(str(suite.strategy))
        with suite.imports:
            return found() if callable(found) else found
    except Exception as error:
        raise TraceevalError(
            f"{suite.shown}: strategy: {suite.strategy} cannot be used: {type(error).__name__}: {error}"
        ) from None


@contextmanager
def _in_kind(suite: Suite, part: str) -> Iterator[None]:
    """Turn whatever a part of the kind raises into a TraceevalError."""
    try:
        with guarded(part):
            yield
    except Rejected as rejected:
        finding = rejected.finding
        raise TraceevalError("\n".join([f"{suite.shown}: {finding.message}", *finding.details])) from None


def _schema(suite: Suite) -> tuple[SearchStrategy[Json], Callable[[Json], bool]]:
    from .schemas import inputs_of

    schema, place = suite.schema, f"{suite.shown}: schema"
    try:
        if not isinstance(schema, dict):
            path = suite.folder / str(schema)
            place = suite.project.show(path)
            schema = read_json(path)
        return inputs_of(schema)
    except Unreadable as error:
        raise TraceevalError(error.at(place)) from None
    except ValueError as error:
        raise TraceevalError(f"{place}: {error}") from None


def _candidates(suite: Suite, name: str, strategy: object) -> SearchStrategy[Candidate]:
    if not isinstance(strategy, SearchStrategy):
        raise TraceevalError(
            f"{suite.shown}: {name} is not a hypothesis strategy or a "
            f"function that returns one, but of the type {type(strategy).__name__}."
        )
    return strategy.map(_candidate)


def _candidate(value: object) -> Candidate:
    try:
        return Candidate(to_json(value, MAX_NESTING - 1))
    except NotJson as error:
        cause = f"at {path_of(error.location)}, {error.without_encode}"
        raise TraceevalError(f"it gave an input that is not JSON: {cause}.") from None
