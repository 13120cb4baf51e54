"""All that the page shows of one case once it is opened."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ...findings import Finding
from ...values.binary.blobs import Blob, svg_as_text
from ...values.canonical import Json, same
from ...values.paths import leaves
from ...values.text.one_line import count, printable
from ..terminal import number, standing
from .differences import tables, title_of
from .images import image_change, is_image, shape_data
from .listing import ranked
from .page import Card, Outputs, Side
from .texts import MOST_CHARACTERS, Texts, readable

_MOST_LINES = 10_000
_LINES_WITHOUT_ROOM = 20
_WIDTH_WITHOUT_ROOM = 500
_MOST_IMAGES = 50
_LAST_ID = re.compile(r"\[\?@\.id==(?:'((?:[^'\\\]]|\\.)*+)'|(-?\d+))\]$")
_BETWEEN_IDS = re.compile(r"[\s,;(){}\[\]]+")


def sheet(card: Card, *, room: bool) -> dict[str, Json]:
    """Return what the open case shows. Without `room`, that is only the start of each finding."""
    outputs = card.outputs() if card.outputs and room else Outputs(())
    findings, sides, texts = ranked(card), outputs.sides, Texts()
    of_findings, of_sides = tables(findings, outputs, texts)
    shown_sides = [_side_data(side, sides[-1]) for side in sides]
    for data, table in zip(shown_sides, of_sides, strict=False):
        data["table"] = table
    measured = any(side.metrics for side in sides)
    metrics = {side.name: side.metrics for side in sides} if measured else card.metrics
    facts = {
        "place": printable(card.place),
        "reason": printable(card.reason),
        "command": card.command,
        "printed": card.printed,
        "metrics": metrics and _metrics_table(metrics),
        "further": [_side_data(side, side) for side in outputs.further],
    }
    return {
        **{name: fact for name, fact in facts.items() if fact},
        "findings": [_finding(card, one, of_findings.get(at), room) for at, one in enumerate(findings)],
        "sides": shown_sides,
        "values": _values(outputs, texts),
        "texts": texts.all(),
        "crowded": card.outputs is not None and not room,
    }


def _side_data(side: Side, last: Side) -> dict[str, Json]:
    data = {"name": printable(side.name), "same": same(side.output, last.output), "trouble": side.trouble}
    if side.text:
        data["text"] = list(map(printable, side.text.split("\n")))
    if side.shapes is not None:
        data["shapes"] = list(map(shape_data, side.shapes))
    return data


def _metrics_table(columns: Mapping[str, Mapping[str, float]]) -> dict[str, Json]:
    """Return the table of metrics. A metric that is always 0 gets no row, and is listed under `zero`.

    Each cell has a value, and the last column's difference from it.
    """
    names = list(dict.fromkeys(name for metrics in columns.values() for name in metrics))
    zero = [name for name in names if not any(metrics.get(name) for metrics in columns.values())]
    now = list(columns.values())[-1]

    def cell(name: str, value: float | None) -> list[str]:
        gap = 0 if value is None or name not in now else now[name] - value
        is_rounding = abs(gap) <= 1e-9 * abs(value or 0)
        return [number(value), "" if is_rounding else f"{'+' if gap > 0 else '-'}{number(abs(gap))}"]

    return {
        "columns": list(map(printable, columns)),
        "rows": [
            [printable(name), *(cell(name, metrics.get(name)) for metrics in columns.values())]
            for name in names
            if name not in zero
        ],
        "zero": list(map(printable, zero)),
    }


def _finding(card: Card, finding: Finding, table: Json, room: bool) -> dict[str, Json]:
    """Return a finding's data for the page. A `table`, if given, replaces its lines of details."""
    details = () if table else finding.details
    most, width = (_MOST_LINES, MOST_CHARACTERS) if room else (_LINES_WITHOUT_ROOM, _WIDTH_WITHOUT_ROOM)
    shown = [_cut(line, width) for line in details[:most]]
    paths = finding.paths if room else ()
    lines = [[printable(line), at] for line, at in zip(shown, _places(shown, paths), strict=True)]
    if len(details) > len(shown):
        lines.append([f"{count(len(details) - len(shown), 'more line')}; pytest -vv shows all", []])
    return {
        "name": printable(finding.name),
        "standing": standing(finding, card.outcome),
        "message": printable(finding.message),
        "lines": lines,
        "whole": finding.traits.shown_whole,
        "paths": list(map(printable, paths)),
        "remedy": list(map(printable, finding.remedy.split("\n"))) if finding.remedy else [],
        "table": table,
        **({"further": printable(finding.further[0])} if finding.further else {}),
    }


def _cut(line: str, width: int) -> str:
    return line if len(line) <= width else f"{line[:width]}... ({count(len(line) - width, 'more character')})"


def _places(details: Sequence[str], paths: Sequence[str]) -> list[list[int]]:
    """For each line, return the indexes of the paths that it starts with, or whose last id it names."""
    whole = {path: index for index, path in enumerate(paths)}
    by_id = defaultdict(list)
    for path, index in whole.items():
        if last := _LAST_ID.search(path):
            by_id[last[2] or last[1]].append(index)
    places = []
    for line in details:
        if (start := line.partition("   ")[0]) in whole:
            places.append([whole[start]])
        else:
            words = {word for part in _BETWEEN_IDS.split(line) for word in (part, part.rstrip(":."))}
            places.append(sorted(index for word in words for index in by_id.get(word, ())))
    return places


def _values(outputs: Outputs, texts: Texts) -> list[Json]:
    """Return the input and each output, whole. An output that nothing is compared with starts unfolded."""
    sides = outputs.sides
    values = [_value(outputs.input_title, outputs.input, "if short", texts)] if outputs.input_title else []
    for side in sides:
        if side is sides[-1] or not same(side.output, sides[-1].output):
            wanted = "always" if len(sides) == 1 else "never"
            values.append(_value(f"Output of {side.name}", side.output, wanted, texts))
    return values


def _value(title: str, value: Json, wanted: str, texts: Texts) -> Json:
    drawn = ((at, svg_as_text(part)) for at, part in leaves(value) if isinstance(part, str | Blob))
    text, images = readable(value), [(at, part) for at, part in drawn if is_image(part)]
    cuts = []
    if len(text) > MOST_CHARACTERS:
        cuts.append(f"The page shows the first {MOST_CHARACTERS:,} of its {len(text):,} characters.")
    if len(images) > _MOST_IMAGES:
        cuts.append(f"The page draws its first {_MOST_IMAGES} images.")
    return {
        "title": printable(title),
        "text": texts.add(text[:MOST_CHARACTERS]),
        "images": [{"title": title_of(at), **image_change(None, one)} for at, one in images[:_MOST_IMAGES]],
        "cut": " ".join(cuts),
        "wanted": wanted,
    }
