"""Explains what to do when another plugin also defines --snapshot-update, so that pytest cannot start."""

from typing import Any

import pytest

_FLAG = "--snapshot-update"


def watch(plugins: pytest.PytestPluginManager) -> None:
    """Watch the plugins that load after this one, until pytest turns to the `conftest.py` files."""

    def before(hook: str, *_: Any) -> None:
        if hook in ("pytest_load_initial_conftests", "pytest_configure"):
            stop()

    def after(outcome: Any, hook: str, called: Any, _: Any) -> None:
        if hook != "pytest_addoption" or _FLAG not in str(outcome.exception):
            return
        for one in (*called, *plugins.hook.pytest_addoption.get_hookimpls()):
            if _FLAG in one.function.__code__.co_consts and one.plugin_name != "syrupy":
                raise pytest.UsageError(
                    f"The plugin {one.plugin_name!r} and syrupy, which traceeval needs, both have {_FLAG}. "
                    f"Run traceeval with -p no:{one.plugin_name}, and that plugin's tests with -p no:syrupy."
                )

    stop = plugins.add_hookcall_monitoring(before, after)
