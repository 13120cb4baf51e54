"""Smaller values, for inputs of which nothing is known but that they are JSON."""

from collections.abc import Iterator

from ...values.canonical import Json
from ...values.spans import spans
from ..inputs.places import places, replaced


def smaller_values(value: Json) -> Iterator[Json]:
    """Yield smaller forms of a value, the largest cuts first. Every part that remains keeps its type."""
    for simplify in (_subtrees, removals, _simpler):
        for location, part in places(value):
            yield from (replaced(value, location, smaller) for smaller in simplify(part))


def removals(part: Json) -> Iterator[Json]:
    """Yield copies of a list or an object that each lack some of its members."""
    if isinstance(part, list):
        yield from (part[: span.start] + part[span.stop :] for span in spans(len(part)))
    elif isinstance(part, dict):
        items = list(part.items())
        yield from (dict(items[: span.start] + items[span.stop :]) for span in spans(len(items)))


def _subtrees(part: Json) -> Iterator[Json]:
    """Yield the members that look like child nodes of a tree, to stand in for their parent."""
    if isinstance(part, list):
        yield from (member for member in part[:8] if isinstance(member, list))
    elif isinstance(part, dict):
        for member in part.values():
            for inner in member[:8] if isinstance(member, list) else [member]:
                if isinstance(inner, dict) and not inner.keys().isdisjoint(part):
                    yield inner


def _simpler(part: Json) -> Iterator[Json]:
    if isinstance(part, str):
        lines = part.splitlines(keepends=True)
        yield from ("".join(lines[: span.start] + lines[span.stop :]) for span in spans(len(lines)))
        yield from (part[: span.start] + part[span.stop :] for span in spans(len(part)))
    elif type(part) in (int, float) and part:
        whole, sign = abs(int(part)), 1 if part > 0 else -1
        # From far below up to the number itself, so that a threshold is found by halving.
        nearer = (sign * (whole - (whole >> shift)) for shift in range(1, min(whole.bit_length(), 64) + 1))
        yield from map(type(part), dict.fromkeys([0, 1, sign, abs(part), *nearer]))
        if isinstance(part, float):
            yield from (sign * 0.5, round(part, 1), round(part, 3))
