import shutil
from collections import Counter

import pytest

pytest_plugins = ["pytester"]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--all", action="store_true", help="Run the tests marked `slow` too.")


@pytest.hookimpl(tryfirst=True)  # before `-k`, so that the sample is the same whatever that selects
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if shutil.which("node") is None:
        for item in items:
            if item.path.parent.name == "reading-order-js":
                item.add_marker(pytest.mark.skip(reason="node is not installed"))
    if config.getoption("all") or "slow" in config.getoption("markexpr"):
        return
    seen: Counter[str] = Counter()
    slow = set()
    for item in items:
        if mark := item.get_closest_marker("slow"):
            test = item.nodeid.partition("[")[0]
            seen[test] += 1
            if seen[test] > mark.kwargs.get("sample", 0) and not _is_named(item):
                slow.add(item)
    if slow:
        config.hook.pytest_deselected(items=[item for item in items if item in slow])
        items[:] = [item for item in items if item not in slow]


def _is_named(item: pytest.Item) -> bool:
    """Whether the command line gives this test's node id, with or without its parameters."""
    name = item.nodeid.partition("::")[2]
    for argument in item.config.args:
        file, _, named = argument.partition("::")
        path = item.config.invocation_params.dir / file
        if named in (name, name.partition("[")[0]) and path.resolve() == item.path.resolve():
            return True
    return False
