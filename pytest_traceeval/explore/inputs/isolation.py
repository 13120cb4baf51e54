"""Keeping hypothesis out of the user's project, and the project out of hypothesis."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hypothesis import configuration
from hypothesis.errors import HypothesisWarning


@contextmanager
def isolated() -> Iterator[None]:
    """Inside, hypothesis writes no `.hypothesis` folder, and a seed alone decides what it draws."""
    stored = configuration.storage_directory(intent_to_write=False)
    with tempfile.TemporaryDirectory(prefix="traceeval-") as folder, warnings.catch_warnings():
        # These warnings are for the author of a test, and under `-W error` one would end the search.
        warnings.simplefilter("ignore", HypothesisWarning)
        configuration.set_hypothesis_home_dir(folder)
        try:
            with _without_local_constants():
                yield
        finally:
            configuration.set_hypothesis_home_dir(getattr(stored, "path", stored))  # type: ignore[arg-type]


@contextmanager
def _without_local_constants() -> Iterator[None]:
    """Keep hypothesis from drawing the literals of imported modules. It has no setting for that.

    With them, a seed would give other inputs in pytest than in the command, and others again under `-k`.
    """
    from hypothesis.internal.conjecture import providers as module

    providers: Any = module
    if not all(hasattr(providers, name) for name in ("_get_local_constants", "Constants", "CONSTANTS_CACHE")):
        yield
        return
    original, none = providers._get_local_constants, providers.Constants()
    providers._get_local_constants = lambda: none
    providers.CONSTANTS_CACHE.cache.clear()
    try:
        yield
    finally:
        providers._get_local_constants = original
        providers.CONSTANTS_CACHE.cache.clear()
