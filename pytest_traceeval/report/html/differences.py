"""The differences between two outputs: short ones as rows of a table, texts as diffs, images as pictures."""

from collections.abc import Mapping, Sequence

from ...checks.noise import margins
from ...findings import Finding
from ...values.binary.blobs import svg_as_text
from ...values.canonical import Json, dumps
from ...values.diff.differences import COMMAND_PARTS, Difference, diff, is_cli_output
from ...values.diff.explain import explain
from ...values.paths import Location
from ...values.text.one_line import brief, printable
from .images import image_change, is_image
from .listing import natural
from .page import Outputs
from .texts import MOST_CHARACTERS, Texts, look_alike, readable, text_diff

_MOST_ROWS = 1000
_VALUE_WIDTH = 120


def tables(findings: Sequence[Finding], outputs: Outputs, texts: Texts) -> tuple[dict[int, Json], list[Json]]:
    """Return the differences as tables: one for each finding that lists some, and one for each side.

    The findings' tables are keyed by position. A side's table has the differences that no finding lists.
    The last side has none, since all others are compared with it.
    """
    sides = outputs.sides
    found = [{one.path: one for one in diff(side.output, sides[-1].output)} for side in sides[:-1]]
    listed_paths: list[set[str]] = [set() for _ in found]
    of_findings = {}
    for position, finding in enumerate(findings):
        # Two runs may hold the same output; the message says which is meant.
        for index in sorted(range(len(found)), key=lambda index: sides[index].name not in finding.message):
            beyond = {one.path: one for one in outputs.beyond_edits.get(sides[index].name, ())}
            if listed := _its_details(finding, found[index]) or _its_details(finding, beyond):
                of_findings[position] = {"side": index, **_table(listed, outputs, texts)}
                # Where the finding shows only part of a text's change, the whole change is still to be shown.
                listed_paths[index].update(one.path for one in listed if one == found[index].get(one.path))
                break
    rest = (
        [one for path, one in some.items() if path not in listed_paths[at]] for at, some in enumerate(found)
    )
    return of_findings, [_table(some, outputs, texts) for some in rest]


def title_of(location: Location) -> str:
    """Name a part of an output in words, such as "files > src/a.py"."""
    return printable(" \u203a ".join(map(str, location))) or "The output"


def _its_details(finding: Finding, differences: Mapping[str, Difference]) -> list[Difference]:
    """Return the differences that the finding's details list. Empty if the details say anything else."""
    listed = [differences[path] for path in finding.paths if path in differences]
    details, own = explain(listed).details, finding.details
    if len(listed) < _MOST_ROWS:
        return listed if details == own else []
    # A finding names only its first thousand paths, and pads its lines to the longest of all.
    return listed if list(map(str.split, details)) == list(map(str.split, own[: len(details)])) else []


def _table(differences: Sequence[Difference], outputs: Outputs, texts: Texts) -> Json:
    shown = sorted(differences, key=lambda difference: difference.is_tiny)[:_MOST_ROWS]
    rows = [_row(one, outputs, texts) for one in sorted(shown, key=_position)]
    return {"rows": rows, "total": len(differences)}


def _position(difference: Difference) -> tuple[bool, bool, list[tuple[bool, str | int]]]:
    """Return a sort key: the order in the output, but the top level first and tiny differences last."""
    steps = difference.after_at or difference.before_at or ()
    return (
        difference.is_tiny,
        len(steps) > 1,
        [(True, natural(step)) if isinstance(step, str) else (False, step) for step in steps],
    )


def _row(difference: Difference, outputs: Outputs, texts: Texts) -> dict[str, Json]:
    """Return a difference's data. The page shows one with a `title` as a card, and any other in the table."""
    before, after, change = difference.before, difference.after, difference.change
    if type(before) is type(after) or change in ("added", "removed"):
        before, after = svg_as_text(before), svg_as_text(after)
    if change == "reordered":
        before, after = ([member["id"] for member in side] for side in (before, after))
    values = [after] if change == "added" else [before] if change == "removed" else [before, after]
    location = difference.after_at or difference.before_at or ()
    row: dict[str, Json] = {
        "path": printable(difference.path),
        "change": "tiny" if difference.is_tiny else change,
        "before": None if change == "added" else brief(before, _VALUE_WIDTH),
        "after": None if change == "removed" else brief(after, _VALUE_WIDTH),
    }
    if difference.remark:
        row["remark"] = difference.remark
    strings = all(isinstance(value, str) for value in values)
    fits = all(map(_fits, values))
    is_text = strings and (not fits or not location or _is_of_a_command(location, outputs))
    if any(map(is_image, values)):
        noise = margins(outputs.noise, outputs.sides[-1].output)(difference)
        row |= {"title": title_of(location), "image": image_change(before, after, noise)}
    if is_text or not fits:
        old, new = (
            None if row[name] is None else readable(value)
            for name, value in (("before", before), ("after", after))
        )
        if max(len(old or ""), len(new or "")) > MOST_CHARACTERS:
            return row | {
                "remark": f"More than {MOST_CHARACTERS:,} characters: run pytest with -vv to see the change."
            }
        row["diff"] = text_diff(old, new, texts)
        if is_text:
            row["title"] = title_of(location)
    elif strings and len(values) == 2 and (remark := look_alike(before, after)):
        row["remark"] = remark
    return row


def _fits(value: Json) -> bool:
    """Whether a cell of the table can show the whole value, with nothing escaped."""
    text = dumps(value, ensure_ascii=False)
    return len(text) <= _VALUE_WIDTH and not (isinstance(value, str) and "\\" in text)


def _is_of_a_command(location: Location, outputs: Outputs) -> bool:
    """Whether the place is a command's stream or file, which is shown as a text however short it is."""
    return is_cli_output(outputs.sides[-1].output) and location[0] in COMMAND_PARTS
