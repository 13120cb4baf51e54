"""The stretches of a sequence that are worth trying to remove."""

from collections.abc import Iterator


def spans(length: int) -> Iterator[slice]:
    """The whole, then its halves, its quarters and so on, down to each member."""
    size = length
    while size:
        yield from (slice(start, start + size) for start in range(0, length, size))
        size = (size + 1) // 2 if size > 1 else 0
