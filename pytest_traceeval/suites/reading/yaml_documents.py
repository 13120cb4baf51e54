"""A YAML case file as JSON values, by the 1.2 core schema.

ruamel.yaml gives only the events. Its own loader would read dates and `1_000`, recurse a level for each
level of the file, and end the whole file at one repeated key.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from ...values.canonical import Json
from ...values.limits import Limits
from ...values.numbers import read_number
from ...values.reading import Repeated, Unreadable
from .documents import Placed
from .yaml_scanner import scanner_for

_CORE = "tag:yaml.org,2002:"
_SCALARS = {
    "null": re.compile(r"null|Null|NULL|~|"),
    "bool": re.compile(r"true|True|TRUE|false|False|FALSE"),
    "int": re.compile(r"[-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+"),
    "float": re.compile(
        r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"
    ),
    "str": re.compile(r".*", re.DOTALL),
}
_OLD_BREAKS = "\x85\u2028\u2029"


@dataclass(frozen=True, slots=True)
class _Placed(Placed):
    _lines: Mapping[int, list[int]] = field(default_factory=dict)
    """The lines of each list's members, by the list's identity."""

    def members(self, key: str | None = None) -> Iterator[Placed]:
        values = self.value if key is None else self.value[key]
        for value, line in zip(values, self._lines[id(values)], strict=True):
            yield _Placed(value, line, self.has_repeats, _lines=self._lines)


@dataclass(slots=True)
class _Node:
    value: Json
    line: int
    text: str | None = None
    """A scalar's source text, which is used when the scalar is a key."""
    merges: bool = False
    height: int = 0
    size: int = 1
    """How many values it holds, counting itself, once its aliases are expanded."""
    characters: int = 0
    members: list["_Node"] | None = None
    """The members so far, while a list or mapping is still being read."""


def read(text: str, limits: Limits) -> Placed:
    """Read a file that holds one YAML document. Raises Unreadable."""
    # Such a line can be valid YAML, as a part of the text above it.
    if marker := re.search(r"^(<{7}|>{7}) ", text, re.MULTILINE):
        raise Unreadable("a merge conflict is not resolved", text.count("\n", 0, marker.start()) + 1)
    stand_ins = _stand_ins(text)
    builder = _Builder(limits, {ord(new): chr(old) for old, new in stand_ins.items()})
    for event in _events(text.translate(stand_ins) if stand_ins else text):
        builder.take(event)
    if builder.root is None:
        raise Unreadable("it is empty", 1)
    return _Placed(builder.root.value, builder.root.line, builder.has_repeats, _lines=builder.lines)


def _stand_ins(text: str) -> dict[int, str]:
    """Map three characters that ruamel.yaml wrongly takes for line breaks to unused private ones."""
    if not any(character in text for character in _OLD_BREAKS):
        return {}
    escaped = {int(code, 16) for code in re.findall(r"\\[uU](?:0000)?([eEfF][0-9a-fA-F]{3})", text)}
    free = sorted(set(range(0xE000, 0xF900)) - escaped - set(map(ord, text)))
    if len(free) < len(_OLD_BREAKS):
        raise Unreadable(r"write U+0085, U+2028 and U+2029 as \N, \L and \P in double quotes")
    return dict(zip(map(ord, _OLD_BREAKS), map(chr, free), strict=False))


def _events(text: str) -> Iterator[Any]:
    line, parser = 1, YAML(typ="safe", pure=True)
    parser.Scanner = scanner_for(text)
    try:
        for event in parser.parse(text):
            line = event.end_mark.line + 1
            yield event
    except MarkedYAMLError as error:
        raise _explain(text, error) from None
    except ReaderError as error:
        cause = f"YAML allows the character U+{error.character:04X} only as an escape in double quotes"
        raise Unreadable(cause, text.count("\n", 0, error.position) + 1) from None
    except (AssertionError, ValueError, OverflowError) as error:
        # The library raises these for an unknown YAML version, and for an escape beyond Unicode.
        raise Unreadable(f"not valid YAML: {error}", line) from None


def _explain(text: str, error: Any) -> Unreadable:
    mark = error.problem_mark or error.context_mark
    cause = f"not valid YAML: {error.problem} at column {mark.column + 1}"
    if error.context and error.context_mark and error.context_mark.line != mark.line:
        cause += f", {error.context} from line {error.context_mark.line + 1}"
    # A no-break space is text to YAML, so the error may show only on the next line.
    for number, line in list(enumerate(text.split("\n"), 1))[max(mark.line - 1, 0) : mark.line + 1]:
        if re.search(r"(?:^ *-?|:)\xa0", line):
            cause += f"; line {number} has a no-break space (U+00A0), so replace it with a plain space"
    return Unreadable(cause + ("; use spaces, not tabs" if r"'\t'" in cause else ""), mark.line + 1)


class _Builder:
    """Builds values from events. Aliases are counted without being copied, so a huge one is refused early."""

    def __init__(self, limits: Limits, restored: Mapping[int, str]) -> None:
        self._limits = limits
        self._restored = restored
        self._open: list[_Node] = []
        self._anchors: dict[str, _Node] = {}
        self._added_values = self._added_characters = 0
        self.root: _Node | None = None
        self.lines: dict[int, list[int]] = {}
        self.has_repeats = False

    def take(self, event: Any) -> None:
        line = event.start_mark.line + 1
        if isinstance(event, events.ScalarEvent):
            if self._open or event.value or event.style or event.tag:
                self._add(self._anchored(event, self._scalar(event, line)))
        elif isinstance(event, events.CollectionStartEvent):
            is_list = isinstance(event, events.SequenceStartEvent)
            if event.tag not in (None, "!", _CORE + ("seq" if is_list else "map")):
                raise _unknown_tag(event.tag, line)
            self._check_nesting(1, line)
            self._open.append(self._anchored(event, _Node([] if is_list else {}, line, members=[])))
        elif isinstance(event, events.CollectionEndEvent):
            self._add(self._close(self._open.pop()))
        elif isinstance(event, events.AliasEvent):
            self._add(self._alias(event.anchor, line))
        elif isinstance(event, events.DocumentStartEvent) and event.version not in (None, (1, 2)):
            raise Unreadable("only YAML 1.2 is read, where `no` is text; remove the %YAML line above", line)

    def _anchored(self, event: Any, node: _Node) -> _Node:
        if event.anchor is not None:
            self._anchors[event.anchor] = node
        return node

    def _add(self, node: _Node) -> None:
        if self._open:
            assert self._open[-1].members is not None
            self._open[-1].members.append(node)
        elif self.root is None:
            self.root = node
        else:
            raise Unreadable("a second YAML document starts here; write the cases as one list", node.line)

    def _scalar(self, event: Any, line: int) -> _Node:
        text = event.value
        if not text.isascii():
            # JSON is YAML too, and writes a character beyond U+FFFF as two escapes.
            halves = text.translate(self._restored).encode("utf-16", "surrogatepass")
            text = halves.decode("utf-16", "surrogatepass")
        plain = event.tag is None and not event.style
        if plain:
            sort = next(sort for sort, pattern in _SCALARS.items() if pattern.fullmatch(text))
        else:
            sort = "str" if event.tag in (None, "!") else event.tag.removeprefix(_CORE)
            if sort not in _SCALARS:
                raise _unknown_tag(event.tag, line)
            if not _SCALARS[sort].fullmatch(text):
                raise Unreadable(f"{text[:40]!r} is not a !!{sort}", line)
        return _Node(_value(sort, text, line), line, text, plain and text == "<<", characters=len(text))

    def _alias(self, name: str, line: int) -> _Node:
        if (node := self._anchors.get(name)) is None:
            raise Unreadable(f"*{name} has no anchor &{name} above it; if it is text, quote it", line)
        if node.members is not None:
            raise Unreadable(f"*{name} lies within its own anchor, and JSON cannot hold a cycle", line)
        self._check_nesting(node.height, line)
        self._added_values += node.size
        self._added_characters += node.characters
        for added, unit, key in (
            (self._added_values, "values", "yaml_nodes"),
            (self._added_characters, "characters", "file_bytes"),
        ):
            if added > (limit := getattr(self._limits, key)):
                cause = f"its aliases add more than the limit of {limit:,} {unit}; see {key} in [limits]"
                raise Unreadable(cause, line)
        return _Node(node.value, line, node.text, False, node.height, node.size, node.characters)

    def _check_nesting(self, height: int, line: int) -> None:
        if len(self._open) + height > (limit := self._limits.nesting):
            raise Unreadable(f"it nests deeper than the limit of {limit} levels; see [limits]", line)

    def _close(self, node: _Node) -> _Node:
        members, node.members = node.members or [], None
        node.height = 1 + max((member.height for member in members), default=0)
        node.characters = sum(member.characters for member in members)
        if isinstance(node.value, list):
            node.value += [member.value for member in members]
            self.lines[id(node.value)] = [member.line for member in members]
        else:
            keys, members = members[::2], members[1::2]
            node.value = _mapping(keys, members)
            self.has_repeats |= isinstance(node.value, Repeated)
        node.size += sum(member.size for member in members)
        return node


def _mapping(keys: list[_Node], values: list[_Node]) -> Json:
    own: dict[str, Json] = {}
    merged: dict[str, Json] = {}
    repeats = ["<<"] if sum(key.merges for key in keys) > 1 else []
    for key, member in zip(keys, values, strict=True):
        if key.text is None:
            raise Unreadable("a key must be text, not a list or a mapping; if it is text, quote it", key.line)
        if not key.merges:
            repeats += [key.text] if key.text in own else []
            own[key.text] = member.value
            continue
        for source in member.value if isinstance(member.value, list) else [member.value]:
            if not isinstance(source, dict):
                raise Unreadable("<< merges a mapping or a list of them; if it is text, quote it", key.line)
            repeats += [source.key] if isinstance(source, Repeated) else []
            merged.update({name: value for name, value in source.items() if name not in merged})
    if not repeats:
        return merged | own
    repeated = Repeated(merged | own)
    repeated.key = repeats[0]
    return repeated


def _value(sort: str, text: str, line: int) -> Json:
    if sort in ("str", "null", "bool"):
        return text if sort == "str" else None if sort == "null" else text[0] in "tT"
    try:
        if sort == "int":
            # `str` refuses a huge hexadecimal number here, which Python could read but not write later.
            return int(str(int(text, 0)) if text[:2] in ("0o", "0x") else text)
        if math.isfinite(number := read_number(text)):
            return number
    except ValueError:
        pass
    raise Unreadable(f"{text[:40]} is not a number that JSON can hold; if it is text, quote it", line)


def _unknown_tag(tag: str, line: int) -> Unreadable:
    shown = tag.replace(_CORE, "!!")
    return Unreadable(f"the core schema has no tag {shown} for this value; if it is text, quote it", line)
