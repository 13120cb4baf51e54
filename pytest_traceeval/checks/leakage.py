"""The output against a run, where the scope or `preserve` says what may differ."""

import json
from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from ..findings import TO_EXPLAIN, Finding
from ..runs.stored import Stored
from ..suites.settings.tables import Noise
from ..values.canonical import Json, canonical, digest
from ..values.cleaning.unordered import Unordered, at
from ..values.diff.differences import Difference, diff
from ..values.diff.explain import explain
from ..values.diff.replacing import Replacement, in_turn, leads_to, partly_replaced
from ..values.paths import Location, locate, step, step_by_id
from .bound import AllowedEdits, Bound
from .noise import sift


def check_leakage(bound: Bound, held: Stored, now: Stored, noise: Noise) -> Iterator[Finding]:
    """Report whatever differs from `held` that the bound does not allow."""
    held = held.facing(now)
    # A case that is in scope may have a new input, but its output is still held to `paths` and `edits`.
    if held.input_hash != now.input_hash and not bound.in_scope:
        yield bound.leak(f"its input is not the one that {bound.run} was made from.", "Restore the input")
        return
    if now.failure:
        if now.failure != held.failure:
            yield bound.leak(f"ends in {now.failure}, where {bound.run} has {held.failure or 'an output'}.")
        return
    if held.failure:
        yield _explained(bound, now, bound.leak(f"gives an output, where {bound.run} has {held.failure}."))
        return
    differences, notes = sift(forbidden(held.output, now.output, bound), noise, bound.run, now.output)
    if differences:
        told = explain(differences)
        beyond = "beyond that it " if bound.edits else ""
        leak = bound.leak(
            f"{beyond}differs from {bound.run} {told.extent}:", details=told.details, paths=told.paths
        )
        yield _explained(bound, now, replace(leak, edits=told.edits))
    else:
        yield from notes


def forbidden(before: Json, after: Json, bound: Bound) -> list[Difference]:
    """Return the differences that lie outside what the bound allows."""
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

    left = [difference for difference in differences if not allowed(difference)]
    return _beyond_edits(left, before, after, bound.edits) if bound.edits else left


def _beyond_edits(
    differences: Sequence[Difference], before: Json, after: Json, edits: Sequence[AllowedEdits]
) -> list[Difference]:
    """The differences that no replacement accounts for. In a text, only the rest of it is left to differ."""
    places = [(locate(one.paths, before), locate(one.paths, after), one.replacements) for one in edits]

    def replacements(old_at: Location, new_at: Location) -> Sequence[Replacement]:
        here = (some for old, new, some in places if _covered(old_at, "", old) and _covered(new_at, "", new))
        return reduce(in_turn, here, list[Replacement]())

    def is_replaced(one: Difference, old_at: Location = (), new_at: Location = ()) -> bool:
        if not (isinstance(one.before, str) and isinstance(one.after, str)):
            return False
        allowed = replacements((*old_at, *(one.before_at or ())), (*new_at, *(one.after_at or ())))
        return leads_to(one.before, one.after, allowed)

    # A list's member whose id has been edited looks like one that went and another that came.
    texts = sorted({text for one in edits for pair in one.replacements for text in pair}, key=len)[::-1]
    gone: dict[Hashable, list[Difference]] = defaultdict(list)
    members = [one for one in differences if isinstance((one.before_at or one.after_at or ("",))[-1], int)]
    for one in (one for one in members if one.change == "removed"):
        gone[_seat(one, before, texts)].append(one)
    renamed = set()
    for come in (one for one in members if one.change == "added"):
        candidates = gone[_seat(come, after, texts)]
        for index, went in enumerate(candidates):
            inner = diff(went.before, come.after)
            if inner and all(is_replaced(part, went.before_at or (), come.after_at or ()) for part in inner):
                renamed |= {id(come), id(candidates.pop(index))}
                break
    left = []
    for one in differences:
        if id(one) in renamed or is_replaced(one):
            continue
        if isinstance(one.before, str) and isinstance(one.after, str):
            nearer = partly_replaced(
                one.before, one.after, replacements(one.before_at or (), one.after_at or ())
            )
            one = one if nearer == one.after else replace(one, before=nearer)
        left.append(one)
    return left


def _seat(member: Difference, output: Json, texts: Sequence[str]) -> Hashable:
    """What a member that went shares with the one that it became: its list, and its index there.

    In an unordered list an edit may move it, so there it is what the member holds besides the edits' `texts`.
    """
    *parent, index = member.before_at or member.after_at or ()
    value = member.before if member.change == "removed" else member.after
    # The path tells the list, since two lists may swap their locations within an unordered one.
    last = step(index) if member.path.endswith(step(index)) else step_by_id(value["id"])
    if not isinstance(at(output, tuple(parent)), Unordered):
        return member.path.removesuffix(last), index
    rest = reduce(lambda text, part: text.replace(canonical(part)[1:-1], ""), texts, canonical(value))
    return member.path.removesuffix(last), rest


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
        return replace(leak.as_note(), message=message)
    key = "".join(
        c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(now.key, ensure_ascii=False)
    )
    block = f'[[scope.explained]]\ncase = {key}\noutput = "{output}"\ncause = "..."'
    remedy = f"{leak.remedy}\n{TO_EXPLAIN}\n{block}"
    return replace(leak, remedy=remedy)
