"""The slices of a sequence to try removing while it is shrunk."""

from collections.abc import Iterator


def spans(length: int) -> Iterator[slice]:
    """Yield the whole, then its halves, its quarters and so on, down to single members."""
    size = length
    while size:
        yield from (slice(start, start + size) for start in range(0, length, size))
        size = (size + 1) // 2 if size > 1 else 0
