"""The keys of the checks that ordinary tests make."""

import re

NAME = r"[\w.-]+"
_SUFFIX = re.compile(rf"#{NAME}$")


def test_of(key: str) -> str:
    """Return the node id in a key. A key is the node id, then `#name` for any but a test's first check."""
    return _SUFFIX.sub("", key)


def function_of(test: str) -> str:
    """Return a test's node id without its parameters."""
    file, _, name = test.partition("::")
    return f"{file}::{name.partition('[')[0]}"


def file_of(key: str) -> str:
    """Return the test file in a key or a node id."""
    return key.partition("::")[0]


def name_of(test: str) -> str:
    """Return a test's own name and parameters, which stay when its file or class is renamed."""
    function, bracket, parameters = re.sub(r"^.*?\.py::", "", test).partition("[")
    return function.rpartition("::")[2] + bracket + parameters


def is_named_as_test(test: str) -> bool:
    """Whether a test's name starts with "test", as pytest's default asks. A guessed node id may not."""
    return name_of(test).startswith("test")
