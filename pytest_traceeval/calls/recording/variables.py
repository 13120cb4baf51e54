"""Keeps text that came from an environment variable out of what is recorded and shown."""

import os
import re
import sys
from collections.abc import Iterable
from typing import Any

_SHORTEST, _PIECE, _SHORTEST_UNREAD = 4, 6, 8
_NOT_THE_PROJECT = sys.stdlib_module_names | {"_pytest", "pytest", "pluggy", "pytest_traceeval", "coverage"}


class Secrets:
    """Tells whether a text holds the value of a variable, or a piece of one that the project has read."""

    def __init__(self) -> None:
        self._whole = _any_of(one for one in os.environ.values() if len(one) >= _SHORTEST_UNREAD)
        self._read: set[str] = set()
        self._short: list[str] = []
        self._pieces: set[str] = set()

    def are_in(self, text: str) -> bool:
        """Whether the text may have come from a variable."""
        if self._whole.search(text):
            return True
        if not self._read:
            return False
        text = text.lower()
        return any(one in text for one in self._short) or not self._pieces.isdisjoint(_pieces(text))

    def watch(self) -> None:
        """From now on, note each variable that is read, except by the standard library and by pytest."""
        environment: Any = type(os.environ)
        get = environment.__getitem__

        def noting(variables: object, name: Any) -> Any:
            value = get(variables, name)
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc", "posixpath"):
                frame = frame.f_back
            if str(frame.f_globals.get("__name__")).partition(".")[0] not in _NOT_THE_PROJECT:
                self._note(os.fsdecode(value).lower())
            return value

        environment.__getitem__ = noting

    def _note(self, value: str) -> None:
        if len(value) >= _SHORTEST and value not in self._read:
            self._read.add(value)
            self._pieces.update(_pieces(value))
            self._short += [value] if len(value) < _PIECE else []


def _pieces(text: str) -> Iterable[str]:
    return (text[start : start + _PIECE] for start in range(len(text) - _PIECE + 1))


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, texts)) or "(?!)")
