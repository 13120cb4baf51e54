"""Another plugin that has syrupy's --snapshot-update too."""

import pytest

from pytest_traceeval.plugin import clash


class WithTheFlag:
    def pytest_addoption(self, parser):
        parser.addoption("--snapshot-update", action="store_true")


@pytest.mark.parametrize("names", [("syrupy", "snapshot"), ("snapshot", "syrupy")])
def test_the_plugin_to_turn_off_is_named(pytester, names):
    plugins = pytester.parseconfig("-p", "no:syrupy").pluginmanager
    plugins.unblock("syrupy")
    clash.watch(plugins)
    plugins.register(WithTheFlag(), names[0])
    with pytest.raises(pytest.UsageError, match="Run traceeval with -p no:snapshot,"):
        plugins.register(WithTheFlag(), names[1])
