"""The plugin of a session that `versions/conftests.py` starts.

It sets each case up without calling it, and records the variables and `sys.path` that hooks have set.
"""

import json
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from ...versions.conftests import REQUEST
from ..collect.items import CaseItem
from .outcomes import run_plainly


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    """Make it a plain session in one process, whatever `addopts` and the suite's [scope] say."""
    run_plainly(config, ())
    options = vars(config.option)
    options |= {name: None for name in options if name.startswith("traceeval_")}
    options |= {"traceeval_against": "approved", "traceeval_scope": ["path:$"], "setuponly": True}
    config.pluginmanager.register(_Probe(json.loads(os.environ.pop(REQUEST))))
    return (yield)


class _Probe:
    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._answer: dict[str, Any] = {}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        self._answer = {
            "variables": dict(os.environ),
            "path": list(map(os.path.abspath, sys.path)),
            "by_key": {},
        }
        yield
        folder = Path(self._request["folder"])
        items[:] = [
            one for one in items if isinstance(one, CaseItem) and one.runner.opened.suite.folder == folder
        ]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: CaseItem) -> Generator[None, None, None]:
        yield
        changed = {name for name, _ in os.environ.items() ^ self._answer["variables"].items()}
        self._answer["by_key"][item.key] = {
            name: os.environ.get(name) for name in changed - {"PYTEST_CURRENT_TEST"}
        }

    def pytest_unconfigure(self) -> None:
        if self._answer:
            Path(self._request["answer"]).write_text(json.dumps(self._answer), encoding="ascii")
