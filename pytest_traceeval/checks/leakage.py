"""Comparing an output with a run, where the scope or `preserve` says what may differ."""

import json
from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from ..findings import TO_EXPLAIN, Finding
from ..runs.stored import Stored
from ..suites.settings.tables import Noise
from ..values.canonical import Json, canonical, digest
from ..values.cleaning.unordered import Unordered
from ..values.diff.differences import Difference, diff, location_of
from ..values.diff.explain import explain
from ..values.diff.replacing import Replacement, can_become, compose, partly_replaced
from ..values.paths import Location, locate, part_at, step, step_by_id
from .bound import AllowedEdits, Bound
from .noise import sift


def check_leakage(bound: Bound, stored: Stored, now: Stored, noise: Noise) -> Iterator[Finding]:
    """Report each difference from the `stored` output that the bound does not allow."""
    stored = stored.facing(now)
    # A case that is in scope may have a new input, but its output is still held to `paths` and `edits`.
    if stored.input_hash != now.input_hash and not bound.in_scope:
        yield bound.leak(f"its input is not the one that {bound.run} was made from.", "Restore the input")
        return
    if now.failure:
        if now.failure != stored.failure:
            yield bound.leak(f"ends in {now.failure}, where {bound.run} has {stored.failure or 'an output'}.")
        return
    if stored.failure:
        yield _explained(bound, now, bound.leak(f"gives an output, where {bound.run} has {stored.failure}."))
        return
    differences, notes = sift(forbidden(stored.output, now.output, bound), noise, bound.run, now.output)
    if differences:
        change = explain(differences)
        beyond = "beyond that it " if bound.edits else ""
        leak = bound.leak(
            f"{beyond}differs from {bound.run} {change.extent}:", details=change.details, paths=change.paths
        )
        yield _explained(bound, now, replace(leak, edits=change.edits))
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
    return _unexplained_by_edits(left, before, after, bound.edits) if bound.edits else left


def _unexplained_by_edits(
    differences: Sequence[Difference], before: Json, after: Json, edits: Sequence[AllowedEdits]
) -> list[Difference]:
    """Return the differences that no replacement explains. A text's is reduced to the unexplained part."""
    places = [(locate(one.paths, before), locate(one.paths, after), one.replacements) for one in edits]

    def replacements(old_at: Location, new_at: Location) -> Sequence[Replacement]:
        here = (some for old, new, some in places if _covered(old_at, "", old) and _covered(new_at, "", new))
        return reduce(compose, here, list[Replacement]())

    def is_replaced(one: Difference, old_at: Location = (), new_at: Location = ()) -> bool:
        if not (isinstance(one.before, str) and isinstance(one.after, str)):
            return False
        allowed = replacements((*old_at, *(one.before_at or ())), (*new_at, *(one.after_at or ())))
        return can_become(one.before, one.after, allowed)

    # A list's member whose id was edited looks like one removed member and one added member.
    texts = sorted({text for one in edits for pair in one.replacements for text in pair}, key=len)[::-1]
    removed: dict[Hashable, list[Difference]] = defaultdict(list)
    members = [one for one in differences if isinstance((location_of(one) or ("",))[-1], int)]
    for one in (one for one in members if one.change == "removed"):
        removed[_pairing_key(one, before, texts)].append(one)
    renamed = set()
    for added in (one for one in members if one.change == "added"):
        candidates = removed[_pairing_key(added, after, texts)]
        for index, candidate in enumerate(candidates):
            inner = diff(candidate.before, added.after)
            if inner and all(
                is_replaced(part, candidate.before_at or (), added.after_at or ()) for part in inner
            ):
                renamed |= {id(added), id(candidates.pop(index))}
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


def _pairing_key(member: Difference, output: Json, texts: Sequence[str]) -> Hashable:
    """Return a key that pairs a removed member with the added one that it became: its list and its index.

    An edit may move a member of an unordered list. There the key has the member's text without the edits'
    `texts`, in place of the index.
    """
    *parent, index = location_of(member)
    value = member.before if member.change == "removed" else member.after
    # The list is identified by its path, since two lists may swap their locations within an unordered one.
    last = step(index) if member.path.endswith(step(index)) else step_by_id(value["id"])
    if not isinstance(part_at(output, parent), Unordered):
        return member.path.removesuffix(last), index
    rest = reduce(lambda text, part: text.replace(canonical(part)[1:-1], ""), texts, canonical(value))
    return member.path.removesuffix(last), rest


def _covered(
    location: Location | None, value: Json, chosen: set[Location], also: Container[Location] = ()
) -> bool:
    """Whether the value is inside a `chosen` location, or consists only of parts in `chosen` or `also`."""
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
