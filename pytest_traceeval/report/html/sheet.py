"""All that the page shows of one case once it is opened."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ...findings import Finding
from ...suites.case import Case
from ...suites.suite import Suite
from ...values.canonical import Json
from ...values.explain import TINY
from ...values.text import count, printable
from ..terminal import number
from .differences import tables
from .listing import Entry
from .sides import Side, portray

_MOST_CHARACTERS = 50_000
_LINES_WITHOUT_ROOM = 20
_LAST_ID = re.compile(r"\[\?@\.id=='?((?:[^'\\\]]|\\.)*)'?\]$")
_BETWEEN_IDS = re.compile(r"[\s,;(){}\[\]]+")


def sheet(entry: Entry, *, room: bool) -> dict[str, Json]:
    """Without `room` it holds the start of each finding, and no output."""
    sides = entry.sides() if entry.sides and room else ()
    portraits = portray(sides) if sides else []
    findings = entry.ranked
    found = tables(findings, sides)
    for portrait, table in zip(portraits, found.of_sides, strict=False):
        portrait["table"] = table
    made = {
        **entry.facts,
        "findings": [
            _finding(entry, one, found.of_findings.get(at), room) for at, one in enumerate(findings)
        ],
        "sides": portraits,
        "values": _values(entry.case, sides) if entry.sides and room else [],
        "crowded": entry.sides is not None and not room,
    }
    if any(portrait.get("metrics") for portrait in portraits):
        made["metrics"] = metrics_table({one["name"]: one.pop("metrics", {}) for one in portraits})
    return made


def metrics_table(columns: Mapping[str, Mapping[str, float]]) -> dict[str, Json]:
    """A cell is a value, and how far the last column is from it. A metric that is always 0 is only named."""
    names = list(dict.fromkeys(name for metrics in columns.values() for name in metrics))
    zero = [name for name in names if not any(metrics.get(name) for metrics in columns.values())]
    now = list(columns.values())[-1]

    def cell(name: str, value: float | None) -> list[str]:
        gap = 0 if value is None or name not in now else now[name] - value
        return [number(value), f"{'+' if gap > 0 else '-'}{number(abs(gap))}" if abs(gap) >= TINY else ""]

    return {
        "columns": list(map(printable, columns)),
        "rows": [
            [printable(name), *(cell(name, metrics.get(name)) for metrics in columns.values())]
            for name in names
            if name not in zero
        ],
        "zero": list(map(printable, zero)),
    }


def place_of(suite: Suite, case: Case) -> str:
    return printable(f"{suite.project.show(case.file)}:{case.line}")


def lines_of(text: str) -> list[str]:
    shown = [printable(line) for line in text[:_MOST_CHARACTERS].rstrip("\n").split("\n")] if text else []
    cut = f"... cut at {_MOST_CHARACTERS:,} characters"
    return [*shown, cut] if len(text) > _MOST_CHARACTERS else shown


def _finding(entry: Entry, finding: Finding, table: Json, room: bool) -> dict[str, Json]:
    """A `table` stands in for its details."""
    details = () if table else finding.details
    shown = details if room else details[:_LINES_WITHOUT_ROOM]
    paths = finding.paths if room else ()
    lines = [[printable(line), at] for line, at in zip(shown, _places(shown, paths), strict=True)]
    if len(details) > len(shown):
        lines.append([count(len(details) - len(shown), "more line"), []])
    return {
        "name": printable(finding.name),
        "standing": entry.standing(finding),
        "message": printable(finding.message),
        "lines": lines,
        "paths": list(map(printable, paths)),
        "remedy": lines_of(finding.remedy),
        "table": table,
    }


def _places(details: Sequence[str], paths: Sequence[str]) -> list[list[int]]:
    """For each line, the paths that it starts with or whose last id it names, by their positions."""
    whole = {path: index for index, path in enumerate(paths)}
    by_id = defaultdict(list)
    for path, index in whole.items():
        if last := _LAST_ID.search(path):
            by_id[last[1]].append(index)
    places = []
    for line in details:
        if (start := line.partition("   ")[0]) in whole:
            places.append([whole[start]])
        else:
            words = {word for part in _BETWEEN_IDS.split(line) for word in (part, part.rstrip(":."))}
            places.append(sorted(index for word in words for index in by_id.get(word, ())))
    return places


def _values(case: Case | None, sides: Sequence[Side]) -> list[Json]:
    case = sides[-1].case if sides else case
    values = [("Input", case.input)] if case and not case.problem else []
    values += [(f"Output of {side.name}", side.output) for side in sides[-1:]]
    return [[printable(title), _json_lines(value)] for title, value in values]


def _json_lines(value: Json) -> list[str]:
    """Only as much is written out as is shown, since indenting a large value takes seconds."""
    pieces, size = [], 0
    for piece in json.JSONEncoder(indent=2, sort_keys=True, ensure_ascii=False).iterencode(value):
        pieces.append(piece)
        if (size := size + len(piece)) > _MOST_CHARACTERS:
            break
    return lines_of("".join(pieces))
