"""Storing a session's outputs as a frozen run."""

from itertools import chain

from ...errors import TraceevalError
from ...runs import json_files
from ...runs.folder_run import frozen_files
from ...runs.names import MANIFEST
from ...runs.stored import rejection_as_error
from ...values.canonical import digest
from ...values.text.one_line import count
from ..declaration.terms import declaration_in_force
from ..results import SuiteResults
from ..start.admission import check_freeze
from ..state import OpenSuite


def freeze(opened: OpenSuite, done: SuiteResults, name: str) -> str:
    """Store the results as the run `name`, and return a summary. Raises TraceevalError to refuse."""
    if done.incomplete:
        raise TraceevalError(f"{done.incomplete}.")
    stopped = (f for result in done.results for f in result.findings if f.traits.stops_suite)
    if fault := next(chain(done.faults, stopped), None):
        raise TraceevalError(f"{fault.name} must be put right first.")
    documents = {
        result.key: frozen_files(
            result.stored, {f.name for f in result.findings if f.fails}, opened.store.texts
        )
        for result in done.results
        if result.stored
    }
    if not documents:
        raise TraceevalError("no case was run.")
    subject = opened.spec.name if opened.spec else None
    hashes = {key: sealed for key, (sealed, _) in documents.items()}
    manifest = {"format": json_files.FORMAT, "run": name, "subject": subject, "cases": hashes}
    files = {f"{name}/{file}": data for _, own in documents.values() for file, data in own.items()}
    files[f"{name}/{MANIFEST}"] = json_files.serialize(manifest)
    with rejection_as_error(), opened.store.writing():
        check_freeze(opened, name)
        files |= opened.store.ledger.new_entry(
            "freeze",
            opened.suite.project.rootdir,
            run=name,
            subject=subject,
            reason=opened.options.reason.strip() or None,
            manifest=digest(manifest),
            declaration=declaration_in_force(opened),
        )
        opened.store.write(files)
    absent = len(opened.cases.by_key.keys() - documents.keys())
    return count(len(documents), "case") + (f"; {absent:,} did not run and are not in it" if absent else "")
