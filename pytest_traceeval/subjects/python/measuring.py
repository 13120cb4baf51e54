"""Letting `pytest --cov` see the lines that a subject runs in a helper process."""

import os
import sys

_VARIABLE = "COVERAGE_PROCESS_CONFIG"


def coverage_settings() -> str:
    """Return the settings with which pytest-cov is measuring this process. Empty if it is not."""
    measuring = "pytest_cov.engine" in sys.modules and sys.modules["coverage"].Coverage.current()
    if not measuring:
        return ""
    # pytest's own process may run none of the measured code, which is then no fault.
    quiet = {*measuring.get_option("run:disable_warnings"), "no-data-collected", "module-not-imported"}
    measuring.set_option("run:disable_warnings", sorted(quiet))
    # A pytest-cov that is older than `serialize` measures other processes by itself.
    if not hasattr(measuring.config, "serialize") or _VARIABLE in os.environ:
        return ""
    from copy import copy

    # The helper writes a file of its own, and works in another folder.
    config = copy(measuring.config)
    config.parallel, config.relative_files = True, False
    config.run_include, config.run_omit = (
        [one if one.startswith(("*", "?")) else os.path.abspath(one) for one in patterns]
        for patterns in (config.run_include, config.run_omit)
    )
    return str(config.serialize())


def start_coverage(settings: str) -> None:
    """Measure this process until it ends, if its Python has coverage installed."""
    try:
        from coverage import process_startup
    except ImportError:
        return
    os.environ[_VARIABLE] = settings
    process_startup()
    del os.environ[_VARIABLE]
