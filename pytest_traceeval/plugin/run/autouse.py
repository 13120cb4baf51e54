"""Telling the user that their autouse fixtures, which run for tests, do not run for a case."""

import inspect
from collections.abc import Callable
from pathlib import Path

import pytest


def unused_autouse(item: pytest.Item) -> list[str]:
    """Return the names of the project's own autouse fixtures that a test beside this item would get."""
    # With no function of its own, an item has only autouse fixtures as its initial names.
    found = item.session._fixturemanager.getfixtureinfo(item, None, None)
    return [
        name
        for name in found.initialnames
        if any(_is_the_projects(one.func, item.config) for one in found.name2fixturedefs.get(name, ()))
    ]


def autouse_hint(names: list[str]) -> str:
    """Say that these fixtures did not run, and what to use instead."""
    return (
        f"pytest's autouse fixtures do not run for a case: {', '.join(sorted(set(names)))}. "
        "If the subject needs one, use `setup`, `reset` or `env` in the suite's traceeval.toml."
    )


def _is_the_projects(function: Callable[..., object], config: pytest.Config) -> bool:
    file = Path(getattr(inspect.getmodule(inspect.unwrap(function)), "__file__", None) or "conftest.py")
    return "site-packages" not in file.parts and (
        file.is_relative_to(config.rootpath) or file.name == "conftest.py"
    )
