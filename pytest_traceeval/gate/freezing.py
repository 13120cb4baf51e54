"""Storing a session's outputs as a frozen run."""

from itertools import chain

from ..errors import TraceevalError
from ..findings import Rejected
from ..runs import extension
from ..runs.names import file_name
from ..runs.run import MANIFEST, frozen_document
from ..values.canonical import digest
from ..values.text import count
from .admission import check_freeze
from .approval import Sitting
from .declaration import declaration_in_force
from .gate import Gate


def freeze(gate: Gate, sitting: Sitting, name: str) -> str:
    """Says what was stored. Raises TraceevalError, with why, where nothing is."""
    if sitting.incomplete:
        raise TraceevalError(f"{sitting.incomplete}.")
    unbuilt = (f for result in sitting.results for f in result.findings if f.name == "build-failed")
    if fault := next(chain(sitting.faults, unbuilt), None):
        raise TraceevalError(f"{fault.name} must be put right first.")
    documents = {
        result.key: frozen_document(result.entry, {f.name for f in result.findings if f.fails})
        for result in sitting.results
        if result.entry
    }
    if not documents:
        raise TraceevalError("no case was run.")
    subject = gate.spec.name if gate.spec else None
    hashes = {key: digest(document) for key, document in documents.items()}
    manifest = {"format": extension.FORMAT, "run": name, "subject": subject, "cases": hashes}
    files = {f"{name}/{file_name(key)}": extension.serialize(document) for key, document in documents.items()}
    files[f"{name}/{MANIFEST}"] = extension.serialize(manifest)
    try:
        with gate.store.writing():
            check_freeze(gate, name)
            files |= gate.store.ledger.new_entry(
                "freeze",
                gate.suite.project.rootdir,
                run=name,
                subject=subject,
                reason=gate.options.reason.strip() or None,
                manifest=digest(manifest),
                declaration=declaration_in_force(gate),
            )
            gate.store.write(files)
    except Rejected as rejected:
        raise TraceevalError(rejected.finding.message) from None
    absent = len(gate.catalog.by_key.keys() - documents.keys())
    return count(len(documents), "case") + (f"; {absent:,} did not run and are not in it" if absent else "")
