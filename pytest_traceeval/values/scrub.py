"""Replacing volatile values with numbered placeholders, so that equal ones stay equal."""

import json
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..errors import suggest
from .canonical import Json, canonical, compact
from .paths import locate

_PLACEHOLDER = re.compile(r"(<(?:uuid|timestamp|temp-path|match)(?:-number)?-\d+>)")
_UUID = r"(?<![0-9A-Fa-f])[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}(?![0-9A-Fa-f])"
_TIMESTAMP = (
    r"(?<!\d)\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?(?!\d)"
    r"|\b[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d (?:GMT|[+-]\d{4})"
)
# Seconds since 1970, from September 2001 on, or any finer unit.
_EPOCH = re.compile(r"\d{10,19}(?:\.\d+)?")


@dataclass(frozen=True)
class Rule:
    path: str
    label: str
    pattern: re.Pattern[str]


def rule(match: str, path: str = "$") -> Rule:
    """Raises ValueError for a `match` that is neither a known name nor a regular expression."""
    folders = sorted({"/tmp", "/var/tmp", tempfile.gettempdir()}, key=len, reverse=True)
    roots = "|".join([r"/var/folders/[^/\s]+/[^/\s]+/T", *map(re.escape, folders)])
    # Only the part that is made anew each time: what is kept below it is the subject's own choice.
    fresh = r"pytest-of-[^/\s]+/pytest-\d+(?:/popen-gw\d+)?|[^\s\"'`:,;<>()\[\]/]*\w"
    temporary = rf"(?<![\w.-])(?:/private)?(?:{roots})/(?:{fresh})"
    named = {"uuid": _UUID, "timestamp": _TIMESTAMP, "temp-path": temporary}
    if match in named:
        return Rule(path, match, re.compile(named[match]))
    if re.fullmatch(r"[A-Za-z_-]+", match):
        raise ValueError(
            f"{match!r} is no known name, and as a regular expression matches only itself. "
            f"{suggest(match, named)}"
        )
    try:
        return Rule(path, "match", re.compile(match))
    except re.error as error:
        raise ValueError(f"{match!r} is not a regular expression: {error}") from None


def scrub(rules: Iterable[Rule], value: Json) -> Json:
    """A copy in which each match is `<uuid-1>`, `<uuid-2>` and so on, by first appearance in key order."""
    holder = [json.loads(compact(value))]
    numbers: dict[str, dict[str, int]] = {}
    for one in rules:
        _Scrubbing(one, numbers.setdefault(one.label, {})).apply(holder)
    return holder[0]


class _Scrubbing:
    def __init__(self, rule: Rule, numbers: dict[str, int]) -> None:
        self._rule = rule
        self._numbers = numbers
        self._keyed: deque[dict[str, Json]] = deque()
        self._seen: set[int] = set()

    def apply(self, holder: list[Json]) -> None:
        for location in sorted(locate([self._rule.path], holder[0])):
            parent: Json = holder
            *way, last = (0, *location)
            for key in way:
                parent = parent[key]
            if type(parent[last]) in (int, float):
                parent[last] = self._number(parent[last])
            else:
                self._visit(parent, last)
        while self._keyed:
            self._rekey(self._keyed.popleft())

    def _visit(self, parent: Json, key: str | int) -> None:
        waiting = [(parent, key)]
        while waiting:
            parent, key = waiting.pop()
            value = parent[key]
            if isinstance(value, str):
                parent[key] = self._text(value)
            elif isinstance(value, list | dict) and id(value) not in self._seen:
                self._seen.add(id(value))
                if isinstance(value, list):
                    waiting += ((value, index) for index in reversed(range(len(value))))
                elif any(self._masked(name) != name for name in value):
                    # Its keys sort at random, so it waits until other places have numbered what they can.
                    self._keyed.append(value)
                else:
                    waiting += ((value, name) for name in sorted(value, reverse=True))

    def _rekey(self, members: dict[str, Json]) -> None:
        for name in sorted(
            members, key=lambda name: (self._masked(name), self._masked(canonical(members[name])))
        ):
            new = self._text(name)
            if new in members:
                new = name
            members[new] = members.pop(name)
            self._visit(members, new)

    def _number(self, number: float) -> Json:
        """Only a number that the path selects by itself: a count within an object is no time."""
        pattern = _EPOCH if self._rule.label == "timestamp" else self._rule.pattern
        if not pattern.fullmatch(text := canonical(number)):
            return number
        return f"<{self._rule.label}-number-{self._numbers.setdefault(text, len(self._numbers) + 1)}>"

    def _text(self, text: str) -> str:
        return self._replace(text, lambda found: self._numbers.setdefault(found, len(self._numbers) + 1))

    def _masked(self, text: str) -> str:
        return self._replace(text, lambda found: self._numbers.get(found, 0))

    def _replace(self, text: str, number: Callable[[str], int]) -> str:
        def placeholder(match: re.Match[str]) -> str:
            return f"<{self._rule.label}-{number(match[0])}>" if match[0] else ""

        parts = _PLACEHOLDER.split(text)
        parts[::2] = [self._rule.pattern.sub(placeholder, part) for part in parts[::2]]
        return "".join(parts)
