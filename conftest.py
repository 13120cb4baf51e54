import shutil

import pytest

pytest_plugins = ["pytester"]


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    if shutil.which("node") is None:
        for item in items:
            if item.path.parent.name == "reading-order-js":
                item.add_marker(pytest.mark.skip(reason="node is not installed"))
