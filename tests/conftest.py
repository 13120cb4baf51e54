import gc
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from _pytest.pytester import SysModulesSnapshot
from hypothesis import settings

import tests.releases  # noqa: F401 (it must find the user's cache before a test replaces that)
from tests.project import Project
from tests.quick_start import remember_what_is_installed
from tests.windows.left_out import reason_to_skip

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
remember_what_is_installed()
# The tests start hundreds of processes, and each would otherwise compile all that it imports anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# A shell starts a background job with Ctrl-C ignored, and some tests send it.
with suppress(ValueError):
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """The test modules and all that they import stay to the end, so the collector need not visit them."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_runtest_setup(item):
    if os.name == "nt" and (reason := reason_to_skip(item)):
        pytest.skip(reason)


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    """The gate behaves differently in CI. Tests that want that say so."""
    for name in (
        "CI",
        "GITHUB_ACTIONS",
        "GITHUB_STEP_SUMMARY",
        "PYTEST_XDIST_WORKER",
        "PYTEST_XDIST_WORKER_COUNT",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def project(pytester, monkeypatch):
    older, folder = dict(sys.modules), str(pytester.path)

    def forget_only_the_project(_):
        for name, module in [(n, m) for n, m in sys.modules.copy().items() if older.get(n) is not m]:
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(folder):
                del sys.modules[name]

    # pytester forgets every module that a run imported, and compiled ones cannot be imported twice.
    monkeypatch.setattr(SysModulesSnapshot, "restore", forget_only_the_project)
    # Other plugins are on only in the tests that are about them. pytest's own `unraisableexception` only
    # warns, and its garbage collection slows every short process.
    off = (
        "hypothesispytest",
        "randomly",
        "pytest_cov",
        "timeout",
        "anyio",
        "platformdirs",
        "unraisableexception",
    )
    monkeypatch.setenv("PYTEST_ADDOPTS", " ".join(f"-p no:{name}" for name in off))
    for name in ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, f"{pytester.path}.cache")
    return Project(pytester)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data in ../shared is not here")
    return folder
