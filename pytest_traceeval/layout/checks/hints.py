"""Checks that the hints which a subject reports are true of the input, and that none is left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from ...values.canonical import Json
from ...values.text.one_line import brief
from ..demands import Contest, EnteredBlock, Pair, contests_of, crossings, drawn_order, entered_blocks
from ..graph.topology import Block, named
from ..observing import Observed
from .faults import Fault
from .order import paths_of

NAME = "layout-hint"
_Hinted = set[tuple[str, tuple[str, ...]]]


def check_hints(seen: Observed) -> Iterator[Fault]:
    """Yields what the output's `diagnostics` say wrongly or, where the table asks for hints, leave out."""
    diagnostics, exact = seen.drawn.root.raw.get("diagnostics"), seen.table.hints == "exact"
    lists: dict[str, list[Json]] = {"hints": [], "conflicts": [], "ties": []}
    for key in lists:
        found = diagnostics.get(key, []) if isinstance(diagnostics, dict) else []
        if isinstance(found, list):
            lists[key] = found
        elif exact or key != "ties":
            yield Fault(NAME, f"`{key}` is {brief(found)}, not a list", (f"$.diagnostics.{key}",))

    hinted: _Hinted = set()
    for place, hint in enumerate(lists["hints"]):
        if problem := _hint_problem(seen, hint, hinted):
            yield _at("hint", place, problem)
    conflicts = [
        _ids(conflict.get("edges", conflict.get("edge"))) if isinstance(conflict, dict) else ()
        for conflict in lists["conflicts"]
    ]
    for place, edges in enumerate(conflicts):
        if unknown := [edge for edge in edges if edge not in seen.given.edges]:
            yield _at("conflict", place, f"{named(unknown)} is not an edge")
        # Without `hints` a subject may mean something else by a conflict.
        elif not edges and seen.table.hints:
            yield _at("conflict", place, "it names no `edges`")
    if exact:
        entered = list(entered_blocks(seen))
        yield from _missing(seen, entered, hinted, {edge for edges in conflicts for edge in edges})
        yield from _false_places(seen, entered, lists["hints"])
        faults = list(_against_the_demands(seen, entered, conflicts, lists["ties"]))
        reported = [one for one in entered if _is_required(one) or (one.edge, one.block.members) in hinted]
        if faults and len(reported) < len(entered):
            # The subject may or may not have used an optional hint that it omits. A fault must hold for both.
            either = {fault.paths for fault in _against_the_demands(seen, reported, conflicts, lists["ties"])}
            faults = [fault for fault in faults if fault.paths in either]
        yield from faults
    elif seen.table.hints:
        covered = {edge for edge, _ in hinted}.union(*conflicts)
        for edge in seen.given.visible_edges:
            if edge.id not in covered and crossings(seen.given, edge):
                line = f"edge {edge.id} crosses a boundary, but has neither a hint nor a conflict"
                yield Fault(NAME, line, (seen.given.edge_path(edge.id),))


def _at(sort: str, place: int, problem: str) -> Fault:
    return Fault(NAME, f"{sort} {place}: {problem}", (f"$.diagnostics.{sort}s[{place}]",))


def _is_required(one: EnteredBlock) -> bool:
    return one.is_destination and not one.is_local


def _missing(
    seen: Observed, entered: Sequence[EnteredBlock], hinted: _Hinted, in_conflict: set[str]
) -> Iterator[Fault]:
    """Yields a fault for each hint left out. Of each optional sort, a subject gives all hints or none."""
    sorts = {(one.is_destination, one.is_local) for one in entered if (one.edge, one.block.members) in hinted}
    for one in entered:
        due = _is_required(one) or (one.is_destination, one.is_local) in sorts
        # On a cycle some edge must be handled last, when its block may have been ordered already.
        excused = one.on_a_cycle and one.edge in in_conflict
        if due and not excused and (one.edge, one.block.members) not in hinted:
            line = f"edge {one.edge} enters {one.block}, but has no hint for it"
            yield Fault(NAME, line, (seen.given.edge_path(one.edge),))


def _false_places(seen: Observed, entered: Sequence[EnteredBlock], hints: Sequence[Json]) -> Iterator[Fault]:
    """Yields a fault for each `place` that is not a number, or contradicts the order of the sources.

    The scale is the subject's own, so only hints into one rank, from sources in one rank, are compared.
    """
    by_hint = {(one.edge, one.block.members): one for one in entered}
    comparable: dict[object, list[tuple[EnteredBlock, Fraction, Json]]] = defaultdict(list)
    for index, hint in enumerate(hints):
        if not isinstance(hint, dict) or "place" not in hint:
            continue
        if (place := _number(hint["place"])) is None:
            yield _at("hint", index, f"its `place` is {brief(hint['place'])}, not a number or a fraction")
            continue
        edges = _ids(hint.get("edge"))
        one = by_hint.get((edges[0], tuple(sorted(_ids(hint.get("block")))))) if edges else None
        if not one or len(seen.given.edges[one.edge].sources) > 1:
            continue
        own, parent = seen.blocks[one.source.id], seen.given.nodes[one.block.members[0]].parent
        others = comparable[parent, one.block.rank, one.source.parent, own.rank]
        for other, at, written in others:
            pair = seen.blocks[other.source.id], own
            unordered = pair[0] == own or any(map(seen.is_pinned, pair))
            if other.source.id != one.source.id and unordered:
                continue
            if (way := drawn_order(seen, pair)) != (place > at) - (place < at):
                stands = ("is level with", "comes after", "comes before")[way]
                theirs = f"{other.source.id}, whose place is {brief(written)} for edge {other.edge}"
                yield _at(
                    "hint",
                    index,
                    f"its `place` is {brief(hint['place'])}, but {one.source.id} {stands} {theirs}",
                )
                break
        others.append((one, place, hint["place"]))


def _number(value: Json) -> Fraction | None:
    """Reads a JSON number, or text such as "0.75" or "3/4"."""
    with suppress(ValueError, ZeroDivisionError, OverflowError):
        if type(value) in (int, float):
            return Fraction(value)
        if isinstance(value, str):
            # `Fraction` would spend minutes on an exponent such as 1e999999999.
            return Fraction(value if "/" in value else float(value))
    return None


def _against_the_demands(
    seen: Observed, entered: Sequence[EnteredBlock], conflicts: Sequence[Sequence[str]], ties: Sequence[Json]
) -> Iterator[Fault]:
    contests = contests_of(seen, entered)
    opposed = {
        e for one in contests.values() if one.opposed for d in one.demands.values() for two in d for e in two
    }
    for place, edges in enumerate(conflicts):
        if unopposed := [edge for edge in edges if edge in seen.given.edges and edge not in opposed]:
            yield _at("conflict", place, f"no other demand opposes {named(unopposed)}")
        elif len(set(edges)) < len(edges) or edges in conflicts[:place]:
            yield _at("conflict", place, "it repeats an edge, or an earlier conflict")
    in_conflict = {edge for edges in conflicts for edge in edges}
    tied: set[Pair] = set()
    for place, tie in enumerate(ties):
        if problem := _tie_problem(seen, tie, contests, tied):
            yield _at("tie", place, problem)
    yield from _unreported(seen, entered, contests, in_conflict, tied)


def _unreported(
    seen: Observed,
    entered: Sequence[EnteredBlock],
    contests: Mapping[Pair, Contest],
    in_conflict: set[str],
    tied: set[Pair],
) -> Iterator[Fault]:
    sources: dict[Block, Counter[str]] = defaultdict(Counter)
    for one in entered:
        sources[one.block][one.source.id] += 1
    for (a, b), contest in contests.items():
        if (a, b) in tied or not (contest.unmet or sources[a] == sources[b]):
            continue
        paths = paths_of(seen.drawn, a.members, b.members)
        if sources[a] == sources[b]:
            yield Fault(NAME, f"{a} and {b} have the same sources, but no tie says so", paths)
        for edges in contest.unmet:
            asked = f"edges {' and '.join(edges)} ask for the other order of {a} and {b}"
            if not contest.opposed:
                yield Fault(NAME, f"{asked}, and nothing opposes them", paths)
            elif in_conflict.isdisjoint(edges):
                yield Fault(NAME, f"{asked}, but no conflict or tie says so", paths)


def _tie_problem(seen: Observed, tie: Json, contests: Mapping[Pair, Contest], tied: set[Pair]) -> str | None:
    """Returns what is wrong with a tie, or None. Adds the tie's pairs of blocks to `tied`."""
    listed = tie.get("blocks") if isinstance(tie, dict) else None
    if not isinstance(listed, list) or len(listed) < 2:
        return f"{brief(tie)} does not give two or more `blocks`"
    blocks = []
    for given in listed:
        members = tuple(sorted(_ids(given)))
        if not members or members[0] not in seen.blocks or seen.blocks[members[0]].members != members:
            return f"{brief(given)} is not a block"
        blocks.append(seen.blocks[members[0]])
    parent = seen.given.nodes[blocks[0].members[0]].parent
    if "parent" in tie and _ids(tie["parent"]) != [parent]:
        return f"{blocks[0]} is in {parent}, not in {brief(tie['parent'])}"
    for a, b in combinations(sorted(blocks), 2):
        if (contest := contests.get((a, b))) is None:
            return f"{a} and {b} are not two blocks of one rank that edges enter"
        if not contest.opposed and (contest.demands.get(1) or contest.demands.get(-1)):
            return f"{a} and {b} are not tied: their edges agree on an order"
        if (a, b) in tied:
            return f"{a} and {b} are in a tie already"
        tied.add((a, b))
    return None


def _ids(value: Json) -> Sequence[str]:
    members = value if isinstance(value, list) else [value]
    return [str(member) for member in members] if all(type(m) in (str, int) for m in members) else ()


def _hint_problem(seen: Observed, hint: Json, hinted: _Hinted) -> str | None:
    """Returns what is wrong with a hint, or None. Adds the hint's edge and block to `hinted`."""
    edges, owners, members = (
        _ids(hint.get(key)) if isinstance(hint, dict) else () for key in ("edge", "owner", "block")
    )
    if len(edges) != 1 or len(owners) != 1 or not members:
        return f"{brief(hint)} does not give an `edge`, an `owner` and a `block`"
    name, owner, block = edges[0], owners[0], tuple(sorted(members))
    if (name, block) in hinted:
        return f"edge {name} already has a hint for {named(block)}"
    hinted.add((name, block))
    if name not in seen.given.edges:
        return f"{name} is not an edge"
    links = crossings(seen.given, seen.given.edges[name])
    if not links:
        return f"edge {name} is not a directed edge across a boundary"
    owned = [(target, depth) for source, target, depth in links if owner in source.lineage[depth:]]
    if not owned:
        source, _, depth = links[0]
        return f"edge {name} comes from {' in '.join(reversed(source.lineage[depth:]))}, not from {owner}"
    reached = [seen.blocks[node] for target, depth in owned for node in reversed(target.lineage[depth:])]
    if all(block != real.members for real in reached):
        return f"edge {name} leads to block {reached[0]}, not to {named(block)}"
    return None
