"""Recording in the ledger the outputs that git has merged from two branches' approvals."""

from collections.abc import Collection, Iterator, Mapping

from ...errors import TraceevalError
from ...runs.conflicts import CONFLICT
from ...runs.ledger import removal
from ...values.canonical import Json
from ..judge.tampered_files import is_conflicted
from ..results import Result
from ..state import OpenSuite


def as_merged(opened: OpenSuite, ran: Mapping[str, Result], unsettled: Collection[str]) -> Iterator[str]:
    """Yield the `unsettled` keys for which git's merge is right: the case passes, or it is gone."""
    base = opened.baselines.git_base
    for key in sorted(unsettled):
        result, stored = ran.get(key), opened.store.approved.get(key)
        if result and not result.proposal and result.outcome != "failed":
            if stored is None or not is_conflicted(stored, opened.store.ledger):
                yield key
        elif stored is None and opened.cases.is_gone(key):
            yield key
        elif not result and key in opened.cases.by_key and base and key in base.unsettled:
            raise TraceevalError(f"the change of {key} is not recorded, and it did not run. Run it too.")


def record_merges(opened: OpenSuite, changes: dict[str, dict[str, Json]], merged: Collection[str]) -> None:
    """Add a change for each merged key, and let every change name the approved hashes that it replaces."""
    ledger, base = opened.store.ledger, opened.baselines.git_base
    at_base = base.unsettled if base else {}
    for key in set(merged) - changes.keys():
        stored = opened.store.approved.get(key)
        output, input_hash = (stored.output_hash, stored.input_hash) if stored else (None, None)
        change = removal(key, output, input_hash) | {"after": output, "input_after": input_hash}
        tags = opened.cases.by_key[key].tags if stored else ()
        change |= {"form": stored.form} if stored and stored.form else {}
        changes[key] = change | ({"tags": list(tags)} if tags else {})
    for key, change in changes.items():
        if key in merged or key in ledger.forks or key in at_base or change["before"] == CONFLICT:
            sides = ledger.last_hashes.get(key, set()) | ({at_base[key]} if key in at_base else set())
            change["merges"] = sorted(sides, key=str)
