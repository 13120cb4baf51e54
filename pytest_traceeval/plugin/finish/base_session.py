"""The plugin of a session that the git gate starts in a copy of the base, with today's command line."""

import json
import os
from collections.abc import Generator
from pathlib import Path

import pytest

from ...gate.branch.base_session import REQUEST
from ...suites.check_keys import function_of
from ..collect.items import CaseItem
from ..fixture.checker import plain_id

_KEPT = ("traceeval_subject", "traceeval_in_process")
_TURNED_OFF = (
    *("update_snapshots", "update_new_snapshots_only", "numprocesses", "maxfail", "stepwise"),
    *("usepdb", "trace", "xmlpath", "log_file"),
)


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    """Make it a plain session of the requested paths, in one process, that approves nothing."""
    request = json.loads(os.environ.pop(REQUEST))
    home, options = Path(request["home"]), vars(config.option)
    options |= {name: None for name in options if name.startswith("traceeval_") and name not in _KEPT}
    options |= {name: type(options[name])() for name in _TURNED_OFF if name in options}
    # The base's own [scope] may name a git ref, which the copy lacks.
    options |= {"traceeval_against": "approved", "traceeval_scope": ["path:$"]}
    options |= {"traceeval_json": str(home / "report.json"), "basetemp": str(home / "temp")}
    options["continue_on_collection_errors"] = True
    config.args, config.args_source = request["paths"], pytest.Config.ArgsSource.ARGS
    config.pluginmanager.register(_Xfails(request["only"], home / "xfailing.json"))
    return (yield)


class _Xfails:
    """Records which items were expected to fail. The JSON report calls one that did not fail passed."""

    def __init__(self, only: list[str] | None, file: Path) -> None:
        self._only, self._file = only, file
        self._names: set[str] = set()

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._only is not None:
            items[:] = [
                one for one in items if not {_name(one), function_of(_name(one))}.isdisjoint(self._only)
            ]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, object, object]:
        report = yield
        if hasattr(report, "wasxfail"):
            self._names.add(_name(item))
        return report

    def pytest_sessionfinish(self) -> None:
        self._file.write_text(json.dumps(sorted(self._names)), encoding="ascii")


def _name(item: pytest.Item) -> str:
    return item.key if isinstance(item, CaseItem) else plain_id(item.nodeid)
