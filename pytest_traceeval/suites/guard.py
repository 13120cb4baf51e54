"""Catching an exception in a kind, so that it fails the current case and not the session."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import TraceevalError
from ..findings import Finding, Rejected


@contextmanager
def guarded(part: str) -> Iterator[None]:
    """Turn an error in this part of a kind into a `kind-error`, raised as Rejected."""
    try:
        yield
    except Rejected:
        raise
    except TraceevalError as error:
        raise Rejected(Finding("kind-error", str(error))) from None
    except Exception as error:
        lines = "".join(traceback.format_exception(error, limit=-3)).splitlines()[1:]
        message = f"The kind's {part} raised {type(error).__name__}, so nothing was decided:"
        raise Rejected(
            Finding("kind-error", message, tuple(lines), "Correct the kind, or report this to its authors.")
        ) from None
