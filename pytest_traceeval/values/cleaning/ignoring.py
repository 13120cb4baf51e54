"""Which `ignore` paths are safe to apply to an output a second time.

A stored output does not say what was ignored when it was written. Applying today's paths to it lets a new one
take effect without an approval. But that is sound only for a path that would find nothing the second time:
once `$.rows[0]` is gone, `$.rows[1].x` names the x of another row, whose change it would hide.
"""

from functools import cache
from typing import Any

from ..paths import compiled


@cache
def repeatable(
    paths: tuple[str, ...],
    *,
    ignore: tuple[str, ...],
    unordered: tuple[str, ...] = (),
    scrubbed: bool = False,
) -> list[str]:
    """Return those of `paths` that select nothing new in an output once these settings have cleaned it."""
    from jsonpath_rfc9535 import selectors

    by_position = selectors.IndexSelector | selectors.SliceSelector
    takes_members = by_position | selectors.FilterSelector
    # The path to each list whose members may have moved.
    ignored = [compiled(path).segments for path in ignore]
    moved = [
        _path_to_lists(query, len(query) - 1) for query in ignored if _has_selector(query[-1], takes_members)
    ]
    moved += [compiled(path).segments for path in unordered]

    def is_repeatable(query: Any) -> bool:
        for depth, segment in enumerate(query):
            if _has_selector(segment, by_position) and not all(
                _are_disjoint(way, _path_to_lists(query, depth)) for way in moved
            ):
                return False
            filters = [one for one in segment.selectors if isinstance(one, selectors.FilterSelector)]
            if not all(_stays_false(one.expression.expression, scrubbed) for one in filters):
                return False
        return True

    return [path for path in paths if is_repeatable(compiled(path).segments)]


def _path_to_lists(query: Any, depth: int) -> Any:
    """The segments that lead to the lists which segment number `depth` picks from."""
    return query[: depth + 1] if _descends(query[depth]) else query[:depth]


def _has_selector(segment: Any, sort: Any) -> bool:
    return any(isinstance(selector, sort) for selector in segment.selectors)


def _names(segment: Any) -> set[str] | None:
    """The names of the children that a segment selects. None if it selects in any other way."""
    names = {getattr(selector, "name", None) for selector in segment.selectors}
    return None if None in names or _descends(segment) else set(map(str, names))


def _descends(segment: Any) -> bool:
    return str(segment).startswith("..")


def _are_disjoint(left: Any, right: Any) -> bool:
    """Whether two queries can never select the same place."""
    for one, other in zip(left, right, strict=False):
        if _descends(one) or _descends(other):
            return False
        ours, theirs = _names(one), _names(other)
        if ours and theirs and ours.isdisjoint(theirs):
            return True
    return len(left) != len(right) and not any(map(_descends, (*left, *right)))


def _stays_false(test: Any, scrubbed: bool) -> bool:
    """Whether a filter that was false for a value stays false when parts of it are removed or scrubbed."""
    from jsonpath_rfc9535 import filter_expressions as tests

    def is_field(side: Any) -> bool:
        return isinstance(side, tests.FilterQuery) and all(map(_names, side.query.segments))

    if isinstance(test, tests.LogicalExpression):
        return _stays_false(test.left, scrubbed) and _stays_false(test.right, scrubbed)
    if isinstance(test, tests.FunctionExtension):
        field, *rest = test.args
        return not scrubbed and is_field(field) and all(map(_is_literal, rest))
    if isinstance(test, tests.ComparisonExpression):
        field, literal = (test.right, test.left) if _is_literal(test.left) else (test.left, test.right)
        if test.operator == "!=" or not is_field(field) or not _is_literal(literal):
            return False
        value = getattr(literal, "value", None)
        could_be_a_placeholder = isinstance(value, str) and (test.operator != "==" or "<" in value)
        return not (scrubbed and could_be_a_placeholder)
    return is_field(test)


def _is_literal(side: Any) -> bool:
    return hasattr(side, "value")
