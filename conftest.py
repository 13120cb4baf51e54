import shutil

import pytest

pytest_plugins = ["pytester"]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--all", action="store_true", help="Run the tests marked `slow` too.")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if shutil.which("node") is None:
        for item in items:
            if item.path.parent.name == "reading-order-js":
                item.add_marker(pytest.mark.skip(reason="node is not installed"))
    if config.getoption("all") or "slow" in config.getoption("markexpr"):
        return
    slow = {item for item in items if item.get_closest_marker("slow") and not _is_named(item)}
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
