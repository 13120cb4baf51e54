"""The end of a session for one suite: its own findings, then the update and the freeze."""

from dataclasses import dataclass, field

from ..errors import TraceevalError
from ..findings import Finding
from ..runs.store import Unfinished
from ..runs.stored import Stored
from .approval import Sitting, commit, decide
from .audit import Audit, audit
from .freezing import freeze
from .gate import Gate


@dataclass(frozen=True)
class Write:
    """What came of an update or a freeze."""

    action: str
    refused: bool
    message: str


@dataclass
class Conclusion:
    name: str
    findings: list[Finding] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    scopes: list[str] = field(default_factory=list)
    """The scopes that the branch's ledger entries declare, where they stand in for a committed one."""
    writes: list[Write] = field(default_factory=list)
    unused: list[Stored] = field(default_factory=list)
    """The approved outputs whose cases are gone, and which are still there."""

    @property
    def fails(self) -> bool:
        return any(finding.fails for finding in self.findings) or any(write.refused for write in self.writes)


def conclude(gate: Gate, sitting: Sitting, *, whole: bool) -> Conclusion:
    """`whole` says that the suite's folder was asked for, and not only some files or cases in it."""
    options = gate.options
    found = audit(gate) if whole or options.update or options.freeze else Audit()
    found.findings += sitting.faults
    conclusion = Conclusion(
        gate.suite.name, list(found.findings), found.summary, gate.history.inherited, unused=found.unused
    )
    if options.update:
        _update(gate, sitting, found, conclusion)
    if options.freeze is not None:
        try:
            message = f"froze {gate.store.shown}/{options.freeze}: {freeze(gate, sitting, options.freeze)}"
            conclusion.writes.append(Write("freeze", False, message))
        except TraceevalError as error:
            conclusion.writes.append(Write("freeze", True, refusal(error, "frozen")))
    return conclusion


def refusal(error: TraceevalError, done: str) -> str:
    return str(error) if isinstance(error, Unfinished) else f"nothing was {done}: {error}"


def _update(gate: Gate, sitting: Sitting, found: Audit, conclusion: Conclusion) -> None:
    try:
        plan = decide(gate, sitting, found)
        if plan:
            commit(gate, plan)
    except TraceevalError as error:
        conclusion.writes.append(Write("update", True, refusal(error, "written")))
        return
    message = f"approved in {gate.store.approved.shown}: {plan.describe()}" if plan else "nothing to approve"
    conclusion.writes.append(Write("update", False, message))
    if plan.removed:
        conclusion.unused = []
        conclusion.findings = [f.as_note() if f.name == "unused-snapshot" else f for f in conclusion.findings]
