"""Comparing an output with the approved one."""

from collections.abc import Iterator

from ..findings import APPROVE, Finding, note
from ..runs.stored import Stored
from ..suites.settings.tables import Noise
from ..values.diff.differences import diff
from ..values.diff.edits import Edit
from ..values.diff.explain import explain
from ..values.text.one_line import brief
from .noise import sift


def check_approved(approved: Stored | None, now: Stored, noise: Noise) -> Iterator[Finding]:
    """Report how an output differs from the approved one, or that none is approved."""
    input_hash, output = now.input_hash, now.output
    if approved is None:
        remedy = "If it is right, approve it: pytest --snapshot-update"
        yield Finding(
            "missing-snapshot", f"No output has been approved. It is {brief(output, 200)}", remedy=remedy
        )
        return
    stored, approved = approved, approved.facing(now)
    remedy = f"If that is meant, approve it: `traceeval review`, or {APPROVE}"
    if approved.failure != now.failure:
        was, now_is = ("an error" if one.failure else brief(one.output) for one in (approved, now))
        message = f"What was approved is {was}, but the subject gives {now_is}"
        how = "now ending in an error" if now.failure else "no longer ending in an error"
        yield Finding("unapproved-change", message, remedy=remedy, edits=[Edit("", how, "", how)])
        return
    differences, notes = sift(diff(approved.output, output), noise, "approved", output)
    if approved.input_hash != input_hash:
        change = explain(differences)
        effect = f"differs {change.extent}:" if differences else "is the same."
        message = f"The approved output was made from another input. The output {effect}"
        yield Finding("input-changed", message, change.details, remedy, change.paths, edits=change.edits)
    elif differences:
        change = explain(differences)
        message = f"The output differs from the approved one {change.extent}:"
        yield Finding("unapproved-change", message, change.details, remedy, change.paths, edits=change.edits)
    else:
        yield from notes
        if stored.format < now.format and stored.output != approved.output != stored.verbatim:
            message = (
                "The approved output was stored without executable bits, empty folders or the types of "
                "arrays, so those are not compared. `pytest --snapshot-update` adds them."
            )
            yield note("partly-compared", message)
