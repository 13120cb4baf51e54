"""The output against a run, where the scope or `preserve` says what may differ."""

import json
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..findings import LEAK, Finding
from ..runs.stored import Stored
from ..values.canonical import Json, digest
from ..values.diff import Difference, diff
from ..values.explain import explain
from ..values.paths import Location, locate
from .noise import sift

NEVER = "--snapshot-update will not accept this."


@dataclass(frozen=True)
class Bound:
    """Why a case may not differ from a run, and how far it may."""

    run: str
    why: str
    """To follow "This case is"."""
    widen: str
    """The edit that would allow it, to follow "or"."""
    paths: tuple[str, ...] = ()
    """What may change, in a case that is in scope."""
    new_fields: tuple[str, ...] = ()
    explained: Mapping[str, str] | None = None
    """Causes by the hash of the output. None where no cause will do."""

    def leak(
        self, what: str, undo: str = "Fix the change", details: Sequence[str] = (), paths: Sequence[str] = ()
    ) -> Finding:
        remedy = f"{undo}, or {self.widen}. {NEVER}"
        return Finding(LEAK, f"This case is {self.why}, but {what}", tuple(details), remedy, tuple(paths))


def check_leakage(bound: Bound, held: Stored, now: Stored, noise: float) -> Iterator[Finding]:
    # A case that is in scope may have a new input, but its output is still held to `paths`.
    if held.input_hash != now.input_hash and not bound.paths:
        yield bound.leak(f"its input is not the one that {bound.run} was made from.", "Restore the input")
        return
    if now.failure:
        if now.failure != held.failure:
            yield bound.leak(f"ends in {now.failure}, where {bound.run} has {held.failure or 'an output'}.")
        return
    if held.failure:
        yield _explained(bound, now, bound.leak(f"gives an output, where {bound.run} has {held.failure}."))
        return
    differences, notes = sift(forbidden(held.output, now.output, bound), noise, bound.run)
    if differences:
        told = explain(differences)
        leak = bound.leak(f"differs from {bound.run} {told.extent}:", details=told.details, paths=told.paths)
        yield _explained(bound, now, leak)
    else:
        yield from notes


def forbidden(before: Json, after: Json, bound: Bound) -> list[Difference]:
    differences = diff(before, after)
    if not differences:
        return []
    old, new = locate(bound.paths, before), locate(bound.paths, after)
    may_appear = locate(bound.new_fields, after)

    def allowed(difference: Difference) -> bool:
        if difference.change == "added":
            # What is added within a field that the run already has is no new field.
            return _covered(difference.after_at, difference.after, new, may_appear)
        if difference.change == "removed":
            return _covered(difference.before_at, difference.before, old)
        return _covered(difference.before_at, difference.before, old) and _covered(
            difference.after_at, difference.after, new
        )

    return [difference for difference in differences if not allowed(difference)]


def _covered(
    location: Location | None, value: Json, chosen: set[Location], also: Container[Location] = ()
) -> bool:
    """Whether the value lies within what was chosen, or is made of nothing else but that and `also`."""
    assert location is not None
    if any(location[:depth] in chosen for depth in range(len(location))):
        return True
    waiting = [(location, value)]
    while waiting:
        location, value = waiting.pop()
        if location not in chosen and location not in also:
            if not value or not isinstance(value, dict | list):
                return False
            members = value.items() if isinstance(value, dict) else enumerate(value)
            waiting.extend(((*location, key), member) for key, member in members)
    return True


def _explained(bound: Bound, now: Stored, leak: Finding) -> Finding:
    if bound.explained is None:
        return leak
    output = digest(now.output)
    if output in bound.explained:
        message = f"Explained: {bound.explained[output]}. {leak.message}"
        return Finding(LEAK, message, leak.details, paths=leak.paths, fails=False)
    key = "".join(
        c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(now.key, ensure_ascii=False)
    )
    block = f'[[scope.explained]]\ncase = {key}\noutput = "{output}"\ncause = "..."'
    remedy = f"{leak.remedy}\nTo accept this one output for a known cause, add:\n{block}"
    return Finding(LEAK, leak.message, leak.details, remedy, leak.paths)
