"""Deciding what an update writes, and writing it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from ...errors import TraceevalError
from ...findings import UNUSED
from ...runs.ledger import removal
from ...runs.stored import Stored, rejection_as_error
from ...suites.case import Case
from ...values.binary.blobs import blobs_in, with_bytes_of
from ...values.canonical import Json, canonical, same
from ...values.cleaning.scrub import scrub
from ...values.text.one_line import count
from ..branch.merges import as_merged, record_merges
from ..cleaning import in_todays_format
from ..finish.audit import Audit
from ..finish.count import was_compared
from ..judge.outcome import is_wanted
from ..results import Result, SuiteResults
from ..start.admission import check_update
from ..state import OpenSuite

_LONGEST_INPUT = 200


@dataclass(frozen=True)
class Plan:
    """What one approval writes and removes."""

    accepted: Sequence[Result] = ()
    removed: Sequence[Stored] = ()
    unchecked: Sequence[str] = ()
    """The keys whose outputs were not compared with anything in this session."""
    forgotten: Sequence[str] = ()
    """The keys whose cases and outputs were deleted by hand, so that only the ledger still has them."""
    merged: Sequence[str] = ()
    """The keys whose outputs stay as git has merged them."""
    weakened: Sequence[Json] = ()

    def __bool__(self) -> bool:
        return bool(self.accepted or self.removed or self.forgotten or self.merged or self.weakened)

    def describe(self) -> str:
        """Count its changes by sort, as in "2 new, 1 changed"."""
        proposals = [result.proposal for result in self.accepted if result.proposal]
        numbers = {
            "new": sum(p.before is None for p in proposals),
            "changed": sum(p.before is not None and not p.first for p in proposals),
            "moved": sum(p.first and p.moved_from is not None for p in proposals),
            "stored in a new form": sum(
                p.first and p.before is not None and not p.moved_from for p in proposals
            ),
            "removed": len(self.removed) + len(self.forgotten),
            "recorded as stored": len(set(self.merged) - set(self.forgotten)),
            "with weaker checks": len(self.weakened),
        }
        return ", ".join(f"{number:,} {word}" for word, number in numbers.items() if number)


def decide(opened: OpenSuite, done: SuiteResults, audit: Audit) -> Plan:
    """Return what may be written. This is the one place that decides that.

    Raises TraceevalError, with the reason, where nothing may be.
    """
    options, results = opened.options, done.results
    check_update(opened)
    if done.incomplete:
        raise TraceevalError(f"{done.incomplete}.")
    blocking = {f.name for result in results for f in result.findings if f.fails and f.traits.blocks_update}
    of_suite = {finding.name for finding in audit.findings if finding.fails} - {UNUSED, *blocking}
    if blocking := blocking | {f"the suite's own {name}" for name in of_suite}:
        raise TraceevalError(f"{' and '.join(sorted(blocking))} must be put right first.")
    ran = {result.key: result for result in results}
    left_out = [case for case in opened.cases if case.key not in ran]
    if opened.rules.membership and (
        outside := [case.key for case in left_out if opened.rules.holds_fixed(case)]
    ):
        raise TraceevalError(
            "under a scope every case outside it must run, as must one that it holds to an edit, "
            f"but {count(len(outside), 'such case')} did not "
            f"({', '.join(outside[:3])}{', ...' if len(outside) > 3 else ''}). Update the whole suite."
        )
    accepted = [result for result in results if result.proposal and is_wanted(result.proposal, options)]
    is_partial = options.root or any(case.key not in done.beyond_reach for case in left_out)
    tidying = options.update == "all" and not options.keep_unused
    removing = tidying and not is_partial
    weakened = [*(result.weakened for result in results if result.weakened), *audit.weakened]
    unchecked = [key for key, result in ran.items() if not was_compared(result)]
    run, reason = opened.store.approved, options.reason.strip()
    plan = Plan(
        accepted=sorted(accepted, key=lambda result: result.key),
        removed=[one for one in audit.unused if removing or (tidying and run.is_judged_alone(one.key))],
        unchecked=sorted([*unchecked, *(case.key for case in left_out)]),
        forgotten=audit.forgotten if removing and reason else (),
        merged=list(as_merged(opened, ran, audit.unsettled)) if options.update == "all" and reason else (),
        weakened=weakened if options.update == "all" else (),
    )
    if plan.weakened and not reason:
        raise TraceevalError('approving checks-weakened needs --traceeval-reason "why".')
    changed = sum(not result.proposal.first for result in accepted if result.proposal) + len(plan.removed)
    if changed and not reason:
        raise TraceevalError(
            f'changing or removing {count(changed, "approved output")} needs --traceeval-reason "why".'
        )
    return plan


def commit(opened: OpenSuite, plan: Plan) -> None:
    """Write a plan and its ledger entry, whole or not at all.

    Raises TraceevalError, and writes nothing, if the store is no longer as the cases saw it.
    """
    store = opened.store
    changes: dict[str, dict[str, Json]] = {}
    moved = [result.proposal.moved_from for result in plan.accepted if result.proposal]
    keys = [*(one.key for one in plan.accepted), *(one.key for one in plan.removed), *filter(None, moved)]
    with rejection_as_error(), store.writing(keys):
        for stored in plan.removed:
            _expect(opened, stored.key, stored.output_hash, stored.input_hash)
            changes[stored.key] = removal(stored.key, stored.output_hash, stored.input_hash)
        for key in plan.forgotten:
            _expect(opened, key, None, None)
            if known := store.ledger.approved.get(key):
                changes[key] = removal(key, known["after"], known.get("input_after"))
        outputs = [_to_write(opened, result, changes) for result in plan.accepted]
        removed = changes.keys() - {stored.key for stored in outputs}
        if opened.options.reason.strip():
            record_merges(opened, changes, plan.merged)
        entry = store.ledger.new_entry(
            "approve",
            opened.suite.project.rootdir,
            reason=opened.options.reason.strip() or None,
            scope=_scope(opened),
            changes=[changes[key] for key in sorted(changes)],
            unchecked=list(plan.unchecked),
            **({"weakened": list(plan.weakened)} if plan.weakened else {}),
        )
        store.approve(outputs, removed, entry)


def _to_write(opened: OpenSuite, result: Result, changes: dict[str, dict[str, Json]]) -> Stored:
    """Return the output to write for a result, and add the ledger's record of that to `changes`."""
    stored, proposal = result.stored, result.proposal
    assert stored and proposal
    old = _expect(opened, proposal.moved_from or stored.key, proposal.before, proposal.input_before)
    if old and proposal.first:
        # It differs only within `noise`, if at all, so the approved value is kept.
        # A move keeps the hash, by which the git gate knows that it changed nothing else.
        kept = old if proposal.moved_from and not old.verbatim else _renewed(opened, old, stored)
        stored = replace(
            stored, input_hash=old.input_hash, output=kept.output, failure=old.failure, format=kept.format
        )
        stored = opened.store.approved.as_held(replace(stored, parsed=old.parsed, unparsed=None))
    elif old and blobs_in(stored.output):
        stored = opened.store.approved.as_held(
            replace(stored, output=with_bytes_of(stored.output, old.output))
        )
    case = opened.cases.find(stored.key)
    stored = replace(stored, input=_short_input(opened, case))
    change: dict[str, Json] = {"before": proposal.before, "input_before": proposal.input_before}
    if old and proposal.moved_from:
        _expect(opened, stored.key, None, None)
        changes[old.key] = removal(old.key, old.output_hash, old.input_hash)
        change = {"before": None, "input_before": None, "moved_from": old.key}
    elif old is None and (known := opened.store.ledger.approved.get(stored.key)):
        # Its output was deleted by hand, and the ledger goes on from what it last recorded.
        change = {"before": known["after"], "input_before": known.get("input_after")}
    after: dict[str, Json] = {
        "case": stored.key,
        "after": stored.output_hash,
        "input_after": stored.input_hash,
    }
    after |= {"form": stored.form} if stored.form else {}
    after |= {"given": case.given} if case.given else {}
    after |= {"known_faults": list(proposal.faults)} if proposal.faults else {}
    changes[stored.key] = change | after | ({"tags": list(proposal.tags)} if proposal.tags else {})
    return stored


def _renewed(opened: OpenSuite, old: Stored, now: Stored) -> Stored:
    """Return the approved output in today's format, with what it lacks taken from today's output."""
    output = in_todays_format(opened.suite, old).facing(now).output
    return replace(now, output=with_bytes_of(output, output))


def _short_input(opened: OpenSuite, case: Case) -> Json:
    """Return the case's input, unless it is long, is only a path, or holds something that is scrubbed."""
    if not case.stores_input or case.on_disk or len(canonical(case.input)) > _LONGEST_INPUT:
        return None
    rules = [replace(rule, path="$") for rule in opened.suite.scrub]
    return None if rules and not same(scrub(rules, case.input, ()), case.input) else case.input


def _expect(opened: OpenSuite, key: str, output: str | None, input_hash: str | None) -> Stored | None:
    """Return the key's approved output. Raises TraceevalError unless it has these hashes."""
    stored = opened.store.approved.get(key)
    if (stored and stored.output_hash, stored and stored.input_hash) != (output, input_hash):
        raise TraceevalError(f"the approved output of {key} has changed since the case ran. Run it again.")
    return stored


def _scope(opened: OpenSuite) -> Json:
    scope = opened.rules.scope
    return scope and {key: value for key, value in asdict(scope).items() if value and key != "from_flags"}
