"""Reading pytest's own configuration files, without pytest."""

import os
import shlex
import tomllib
from pathlib import Path
from typing import Any

from ...errors import TraceevalError

_CONFIGS = (
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
)


def options_in(folder: Path) -> dict[str, Any] | None:
    """Return the ini options that a file directly in this folder sets, or None if none configures pytest."""
    found = (_options(folder / name) for name in _CONFIGS if os.path.isfile(folder / name))
    return next((options for options in found if options is not None), None)


def pythonpath_of(options: dict[str, Any] | None) -> list[str]:
    """Return the folders that the ini option `pythonpath` lists."""
    folders = (options or {}).get("pythonpath", [])
    return shlex.split(folders) if isinstance(folders, str) else list(folders)


def _options(path: Path) -> dict[str, Any] | None:
    """Return the file's ini options, or None for a file that does not configure pytest."""
    import configparser

    if_no_section: dict[str, Any] | None = {} if "pytest" in path.name else None
    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.name == "pyproject.toml":
            table = tomllib.loads(text).get("tool", {}).get("pytest")
            return dict(table.get("ini_options", table)) if table else None
        if path.suffix == ".toml":
            return dict(tomllib.loads(text).get("pytest", {}))
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
    except (OSError, ValueError, configparser.Error) as error:
        raise TraceevalError(f"{path} cannot be read: {error}") from None
    section = "tool:pytest" if path.name == "setup.cfg" else "pytest"
    return dict(parser[section]) if parser.has_section(section) else if_no_section
