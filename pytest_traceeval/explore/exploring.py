"""One exploration from start to end, for the command and for the pytest item."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from ..errors import TraceevalError, suggest
from ..gate.gate import Gate
from .hunt import Hunt
from .isolation import isolated
from .probe import name_of
from .search import Budget, Search
from .sources import source_of
from .telling import gap_lines


def other_name(gate: Gate, asked: str | None) -> str | None:
    """The subject to compare with: the one asked for, or `[explore]`'s, or else the only other one."""
    suite = gate.suite
    if gate.options.subject is not None and gate.spec is None:
        raise _unknown(gate, gate.options.subject)
    if not gate.can_call:
        raise TraceevalError(f"{suite.shown}: exploring needs a subject that can be given new inputs.")
    others = [name for name, spec in suite.subjects.items() if name != name_of(gate) and not spec.outputs]
    if asked is None:
        preferred = suite.explore and suite.explore.against_subject
        return preferred if preferred in others else others[0] if len(others) == 1 else None
    if asked not in suite.subjects:
        raise _unknown(gate, asked)
    if asked not in others:
        why = "is the subject itself" if asked == name_of(gate) else "has only recorded outputs"
        raise TraceevalError(f"{suite.shown}: nothing can be compared with {asked}, which {why}.")
    return asked


@contextmanager
def other_gate(gate: Gate, name: str | None) -> Iterator[Gate | None]:
    if name is None:
        yield None
        return
    with closed(Gate(gate.suite, replace(gate.options, subject=name), gate.catalog)) as other:
        yield other


@contextmanager
def closed(gate: Gate) -> Iterator[Gate]:
    """A server that is left with answers to spare may have given one to the wrong input."""
    with closing(gate):
        yield gate
    for fault in gate.faults:
        raise TraceevalError(f"{gate.suite.shown}: {name_of(gate)} cannot be trusted. {fault.message}")


def explore(hunt: Hunt, budget: Budget) -> str:
    """Search, and say where the inputs came from. A search that could judge nothing is a TraceevalError."""
    with isolated():
        source = source_of(hunt.probe.gate)
        Search(hunt, source, budget).run()
    tally, other = hunt.tally, hunt.probe.other
    if hunt.finds or (tally.usable and (other is None or tally.answered)):
        return source.name
    if not tally.tried:
        cause = f"no input could be drawn from {source.name}."
    elif other and tally.usable:
        cause = (
            f"none of the {tally.tried:,} inputs from {source.name} could be compared with {name_of(other)}."
        )
    else:
        cause = f"none of the {tally.tried:,} inputs from {source.name} was usable."
    raise TraceevalError("\n".join([f"{hunt.probe.suite.shown}: {cause}", *gap_lines(tally)]))


def _unknown(gate: Gate, name: str) -> TraceevalError:
    suite = gate.suite
    return TraceevalError(f"{suite.shown} has no subject {name!r}. {suggest(name, suite.subjects)}")
