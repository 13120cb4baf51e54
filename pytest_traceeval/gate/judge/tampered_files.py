"""Explains a difference that comes from the stored file: a conflict, an LFS pointer or an editor's change."""

from collections.abc import Iterator
from dataclasses import replace

from ...findings import APPROVE, Finding
from ...runs.conflicts import CONFLICT, our_side
from ...runs.ledger import Ledger
from ...runs.stored import Stored
from ...values.binary.blobs import blobs_in
from ...values.canonical import Json
from ...values.diff.edits import TEXT, Edit
from ...values.paths import leaves
from ...values.pointers import POINTER_START, is_pointer


def is_conflicted(stored: Stored, ledger: Ledger) -> bool:
    """Whether git left conflict markers in the stored output. Markers that were approved do not count."""
    if stored.failure == CONFLICT:
        return True
    return _has_markers(stored.output) and stored.output_hash not in ledger.last_hashes.get(stored.key, ())


def with_cause(finding: Finding, approved: Stored, now: Stored, ledger: Ledger) -> Finding:
    """Return the finding of a differing output, reworded if the fault lies with the stored file."""

    def may_hold(sign: str) -> bool:
        # The details have all that differs, and are far quicker to search than a large output.
        return not finding.details or any(sign in line for line in finding.details)

    has_markers = may_hold("<<<<<<<") and is_conflicted(approved, ledger) and not _has_markers(now.output)
    if approved.failure == CONFLICT or has_markers:
        message = "Its approved output has a merge conflict: two branches approved different outputs."
        remedy = f"Settle any conflict in the subject, then approve the output that it gives: {APPROVE}"
        return Finding(CONFLICT, message, remedy=remedy)
    if may_hold(POINTER_START) and any(map(is_pointer, _texts(approved.output))):
        message = "Its approved output is a Git LFS pointer, and not the contents."
        return Finding(
            finding.name, message, remedy="Fetch them: `git lfs pull`, or in CI `lfs: true` (GitHub)."
        )
    both_text = isinstance(approved.output, str) and isinstance(now.output, str)
    if approved.flaw and not both_text and not blobs_in(now.output):
        return replace(
            finding,
            message=f"Its golden file cannot be read: {approved.flaw}. {finding.message}",
            remedy=f"Correct the file, or replace it with this output: {APPROVE}",
        )
    only_text = all(Edit(*edit).sort == TEXT for edit in finding.edits)
    was_approved = only_text and ledger.last_hashes.get(approved.key) == {now.output_hash}
    if was_approved and _differ_in_whitespace(approved.output, now.output):
        message = (
            "This output was approved, but the whitespace in its file has been rewritten since, as an editor "
            "or a hook such as trailing-whitespace or end-of-file-fixer does:"
        )
        remedy = f"Exclude the snapshots from that tool, then write it again: {APPROVE}"
        return replace(finding, message=message, remedy=remedy)
    return finding


def _has_markers(value: Json) -> bool:
    return any(our_side(text.encode("utf-8", "replace")) is not None for text in _texts(value))


def _differ_in_whitespace(one: Json, other: Json) -> bool:
    texts = [list(_texts(value)) for value in (one, other)]
    squeezed = [["".join(text.split()) for text in side] for side in texts]
    return texts[0] != texts[1] and squeezed[0] == squeezed[1]


def _texts(value: Json) -> Iterator[str]:
    return (part for _, part in leaves(value) if isinstance(part, str))
