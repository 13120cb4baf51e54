"""The environment variables that a subject inherits from pytest."""

import os
from collections.abc import Mapping
from typing import Any

CURRENT_TEST = "PYTEST_CURRENT_TEST"
WITHHELD = (
    # A long-lived process would keep the name of its first case.
    CURRENT_TEST,
    # In a hook, these lead any git that the subject starts to the user's own repository and index.
    *("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE"),
    *("GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE"),
    # A shell's colour switches would make an output differ from one person to the next.
    *("FORCE_COLOR", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLORTERM", "PY_COLORS", "PYTHON_COLORS"),
    *("CARGO_TERM_COLOR", "NODE_DISABLE_COLORS"),
)
"""A subject gets these only from its own `env`."""


def inherited() -> dict[str, str]:
    """Return the variables that a process started now is given."""
    return {name: value for name, value in os.environ.items() if name not in WITHHELD}


def set_variables(values: Mapping[str, str | None]) -> None:
    """Set these variables in this process, and unset those whose value is None."""
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


class VariableWatch:
    """Notices what hooks and tests do to the environment while a subject's processes live."""

    def __init__(self) -> None:
        self._values, self._encoded = inherited(), _encoded()

    def changes(self) -> dict[str, str | None]:
        """Return each variable that has changed since the last call. None means now unset."""
        if (encoded := _encoded()) == self._encoded:
            return {}
        before, now = self._values, inherited()
        self._values, self._encoded = now, encoded
        return {name: now.get(name) for name in before | now if before.get(name) != now.get(name)}


def _encoded() -> dict[Any, Any]:
    # Decoding every variable for every case would take a tenth of a small case's time.
    encoded: dict[Any, Any] = dict(getattr(os.environ, "_data", os.environ))
    encoded.pop(CURRENT_TEST.encode(), None)
    encoded.pop(CURRENT_TEST, None)
    return encoded
