"""Replacing volatile values with placeholders, which are numbered so that equal ones stay equal."""

import re
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import suggest
from ...subjects.process import disk
from ..canonical import Json, canonical, rank
from ..numbers import is_number
from ..paths import Location, locate, part_at
from ..wire import copied
from .machine_paths import folder_pattern, spellings
from .unordered import Unordered, lists_at

_NUMBERED = r"<(?:uuid|timestamp|temp-path|match)(?:-number)?-\d+>"
_UUID = r"(?<![0-9A-Fa-f])[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}(?![0-9A-Fa-f])"
_TIMESTAMP = (
    r"(?<!\d)\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?(?!\d)"
    r"|\b[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d (?:GMT|[+-]\d{4})"
)
# Seconds since 1970, from September 2001 on, or any finer unit.
_EPOCH = re.compile(r"\d{10,19}(?:\.\d+)?")


@dataclass(frozen=True)
class Rule:
    """One table of a suite's `scrub`."""

    path: str
    label: str
    pattern: re.Pattern[str]
    numbered: bool = True
    folders: tuple[str, ...] = ()
    """The folders whose paths it matches. On Windows, such paths are rewritten with slashes first."""


def rule(match: str, path: str = "$", numbered: bool = True, rootdir: Path = Path("/")) -> Rule:
    """Make a rule. Raises ValueError for a `match` that is neither a known name nor a regular expression."""
    folders = sorted({"/tmp", "/var/tmp", *spellings(tempfile.gettempdir())}, key=len, reverse=True)
    roots = "|".join([r"/var/folders/[^/\s]+/[^/\s]+/T", *map(re.escape, folders)])
    # Only the random folder's name is matched. The path below it is the subject's choice, and is compared.
    fresh = r"pytest-of-[^/\s]+/pytest-\d+(?:/popen-gw\d+)?|[^\s\"'`:,;<>()\[\]/]*\w"
    temporary = rf"(?<![\w.-])(?:/private)?(?:{roots})/(?:{fresh})"
    named = {"uuid": _UUID, "timestamp": _TIMESTAMP, "temp-path": temporary}
    named["project-path"] = folder_pattern(rootdir)
    if match in named:
        starts = {"temp-path": tempfile.gettempdir(), "project-path": rootdir}
        numbered = numbered and match != "project-path"
        return Rule(path, match, re.compile(named[match]), numbered, spellings(starts.get(match, "/")))
    if re.fullmatch(r"[A-Za-z_-]+", match):
        raise ValueError(
            f"{match!r} is no known name, and as a regular expression matches only itself. "
            f"{suggest(match, named)}"
        )
    try:
        return Rule(path, "match", re.compile(match), numbered)
    except re.error as error:
        raise ValueError(f"{match!r} is not a regular expression: {error}") from None


def scrub(rules: Sequence[Rule], value: Json, unordered: Sequence[str] = ()) -> Json:
    """Return a copy with `<uuid-1>`, `<uuid-2>` and so on for the matches, as they appear in key order.

    The numbers do not depend on the order of the lists that the `unordered` paths select.
    """
    holder = [copied(value)]
    if places := lists_at(unordered, value):
        _sort_like(holder, [scrub([replace(one, numbered=False) for one in rules], value)], places)
    numbers: dict[str, dict[str, int]] = {}
    placeholders = [_NUMBERED]
    for one in rules:
        # Until a rule has written it, `<timestamp>` is the subject's own text, such as an XML tag.
        placeholders += [] if one.numbered else [f"<{one.label}(?:-number)?>"]
        written = re.compile(f"({'|'.join(placeholders)})")
        _Scrubbing(one, numbers.setdefault(one.label, {}), written).apply(holder)
    return holder[0]


def without_numbers(text: str) -> str:
    """Return scrubbed text as `numbered = false` would have left it."""
    return re.sub(_NUMBERED, lambda match: re.sub(r"-\d+>", ">", match[0]), text)


def _sort_like(holder: list[Json], masked: list[Json], places: Sequence[Location]) -> None:
    """Sort the lists at these places in the order of `masked`, a copy that is scrubbed without numbers."""
    for place in places:
        *way, last = (0, *place)
        # Under a key that is scrubbed itself, a list keeps its order.
        with suppress(KeyError):
            ranks = list(map(rank, part_at(masked, (0, *place))))
            for value in (holder, masked):
                parent = part_at(value, way)
                parent[last] = Unordered(
                    parent[last][i] for i in sorted(range(len(ranks)), key=ranks.__getitem__)
                )


class _Scrubbing:
    def __init__(self, rule: Rule, numbers: dict[str, int], placeholders: re.Pattern[str]) -> None:
        self._rule = rule
        self._placeholders = placeholders
        self._numbers = numbers
        self._waiting: deque[Json] = deque()
        """Containers whose order may vary. They are scrubbed last, to reuse the numbers given elsewhere."""
        self._seen: set[int] = set()

    def apply(self, holder: list[Json]) -> None:
        for location in sorted(locate([self._rule.path], holder[0])):
            *way, last = (0, *location)
            parent = part_at(holder, way)
            if is_number(parent[last]):
                parent[last] = self._number(parent[last])
            else:
                self._visit(parent, last)
        while self._waiting:
            members = self._waiting.popleft()
            if isinstance(members, dict):
                self._scrub_keys(members)
                continue
            for index in sorted(range(len(members)), key=lambda index: self._known_in(members[index])):
                self._visit(members, index)

    def _known_in(self, member: Json) -> list[int]:
        """Return the numbers that the member's matches already have, with 0 for a new match."""
        return [self._numbers.get(match[0], 0) for match in self._rule.pattern.finditer(canonical(member))]

    def _visit(self, parent: Json, key: str | int) -> None:
        waiting = [(parent, key)]
        while waiting:
            parent, key = waiting.pop()
            value = parent[key]
            if isinstance(value, str):
                parent[key] = self._text(value, self._rule.numbered)
            elif isinstance(value, list | dict) and id(value) not in self._seen:
                self._seen.add(id(value))
                if isinstance(value, Unordered):
                    self._waiting.append(value)
                elif isinstance(value, list):
                    waiting += ((value, index) for index in reversed(range(len(value))))
                elif any(self._masked(name) != name for name in value):
                    self._waiting.append(value)
                else:
                    waiting += ((value, name) for name in sorted(value, reverse=True))

    def _scrub_keys(self, members: dict[str, Json]) -> None:
        for name in sorted(
            members, key=lambda name: (self._masked(name), self._masked(canonical(members[name])))
        ):
            # Keys are always numbered, or two of them would become one.
            new = self._text(name, True)
            if new in members:
                new = name
            members[new] = members.pop(name)
            self._visit(members, new)

    def _number(self, number: float) -> Json:
        """Scrub a number that the rule's path selects directly. A nested one may be just a count."""
        pattern = _EPOCH if self._rule.label == "timestamp" else self._rule.pattern
        if not pattern.fullmatch(text := canonical(number)):
            return number
        if not self._rule.numbered:
            return f"<{self._rule.label}-number>"
        return f"<{self._rule.label}-number-{self._numbers.setdefault(text, len(self._numbers) + 1)}>"

    def _text(self, text: str, numbered: bool) -> str:
        if not numbered or self._rule.label == "project-path":
            return self._replace(text, None)
        return self._replace(text, lambda found: self._numbers.setdefault(found, len(self._numbers) + 1))

    def _masked(self, text: str) -> str:
        return self._replace(text, lambda found: self._numbers.get(found, 0))

    def _replace(self, text: str, number: Callable[[str], int] | None) -> str:
        def placeholder(match: re.Match[str]) -> str:
            if not match[0]:
                return ""
            return f"<{self._rule.label}-{number(match[0])}>" if number else f"<{self._rule.label}>"

        parts = self._placeholders.split(disk.with_slashes(text, self._rule.folders))
        parts[::2] = [self._rule.pattern.sub(placeholder, part) for part in parts[::2]]
        return "".join(parts)
