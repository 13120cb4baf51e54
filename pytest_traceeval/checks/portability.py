"""Finding this machine's paths or today's date in an output, and naming the setting that removes them."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from ..findings import Finding, note
from ..values.canonical import Json, dumps, same
from ..values.cleaning.machine_paths import CHECKOUT, HOME, folders_in, other_folders
from ..values.cleaning.scrub import without_numbers
from ..values.cleaning.unordered import shuffled_lists
from ..values.text.one_line import printable

_CURES = {
    CHECKOUT: 'add `scrub = [{{ match = "project-path" }}]` to {settings}',
    HOME: "keep the home folder out of the output, or add a `scrub` for it to {settings}",
}
_KEY_CURE = "give the test's parameters `ids` that hold no path"


def check_portable(key: str, output: Json, rootdir: Path, settings: str) -> Iterator[Finding]:
    """Note that an output or a key to be approved holds today's date or a path of this machine."""
    text = _text(output)
    if moment := _today_in(text, datetime.now(UTC)):
        message = f"The output holds today's date, as {moment}, so it may fail tomorrow"
        yield note("machine-specific", f"{message}: fix the subject's clock, or add a `scrub` to {settings}.")
    if folders := folders_in(text, rootdir):
        message = f"The output holds {' and '.join(folders)}, so it will fail elsewhere"
        yield note("machine-specific", f"{message}: {_cures(folders, settings)}.")
    if folders := folders_in(_unescaped(key), rootdir):
        message = f"The key holds {' and '.join(folders)}, so its snapshot will not be found elsewhere"
        yield note("machine-specific", f"{message}: {_KEY_CURE}.")


def _today_in(text: str, now: datetime) -> str:
    """Return today's date as the text spells it, here or in UTC, or a Unix time of the last hour."""
    forms = []
    for today in {now.date(), now.astimezone().date()}:
        year, day, month = today.year, f"0?{today.day}", f"0?{today.month}"
        # Not `strftime`, which follows a locale that the subject need not share.
        name = today.ctime()[4:7] + r"[a-z]*\.?"
        forms += [
            rf"{year}[-/._:]{month}[-/._:]{day}(?!\d)|{today:%Y%m%d}(?=(?:\d{{6}})?(?!\d))",
            rf"(?:{day}[-/.]{month}|{month}[-/.]{day})[-/.](?:{year}|{year % 100})(?!\d)",
            rf"{day}(?:[a-z]{{2}})?[-. ]+{name}[-, ]+{year}",
            rf"{name} +{day}(?:[a-z]{{2}})?(?: [\d:]{{8}}(?: \S+)?)?[, ]+{year}",
        ]
    if date := re.search(rf"(?<![\d.])(?:{'|'.join(forms)})", text, re.IGNORECASE):
        return date[0]
    times = re.finditer(r"(?<![\w.])(\d{10})(?:\d{3}){0,3}(?!\w)", text)
    return next((one[0] for one in times if 0 <= now.timestamp() - int(one[1]) < 3600), "")


def cause_in_output(before: Json, after: Json, rootdir: Path, settings: str) -> str:
    """Return a hint if two outputs differ only in a machine's paths or placeholders' numbers, or else ""."""
    # A cause of the whole change also explains its first difference, which is much quicker to check.
    first = _first_change(before, after)
    return _cause(*first, rootdir, settings) and _cause(before, after, rootdir, settings)


def _first_change(before: Json, after: Json) -> tuple[Json, Json]:
    """Return the first two strings or lists of keys that differ, or Nones if anything else differs first."""
    while any(isinstance(before, sort) and isinstance(after, sort) for sort in (dict, list)):
        if isinstance(before, dict) and before.keys() != after.keys():
            return sorted(before), sorted(after)
        if len(before) != len(after):
            break
        keys = before if isinstance(before, dict) else range(len(before))
        before, after = next(((before[k], after[k]) for k in keys if before[k] != after[k]), (None, None))
    return (before, after) if isinstance(before, str) and isinstance(after, str) else (None, None)


def _cause(before: Json, after: Json, rootdir: Path, settings: str) -> str:
    if theirs := other_folders(_text(before), _text(after), rootdir):
        stored = " and ".join(f"{folder} was {printable(path)}" for folder, path in theirs.items())
        cures = _cures(theirs, settings)
        return f"Only the machine differs: where it was stored, {stored}. To be rid of that, {cures}."
    return numbering_hint(before, after, settings)


def cause_in_key(key: str, approved: Iterable[str], rootdir: Path) -> str:
    """Return a hint if a key with no snapshot was approved with another machine's paths in it, or else ""."""
    for other in approved if folders_in(_unescaped(key), rootdir) else ():
        if theirs := other_folders(_unescaped(other), _unescaped(key), rootdir):
            what = " and ".join(theirs)
            return f"Only {what} in its key differs from {printable(other)}, which is approved: {_KEY_CURE}."
    return ""


def numbering_hint(left: Json, right: Json, settings: str) -> str:
    """Suggest `numbered = false` if two outputs differ only in the numbers of their placeholders."""
    one, other = _text(left), _text(right)
    if one == other or without_numbers(one) != without_numbers(other):
        return ""
    return (
        "Only the numbers of the placeholders differ: two scrubbed values are equal in one output and not in "
        f"the other. If that does not matter, add `numbered = false` to their `scrub` in {settings}."
    )


def order_hint(left: Json, right: Json, settings: str) -> str:
    """Suggest `unordered` if two outputs differ only in the order of lists."""
    if same(left, right) or not (paths := shuffled_lists(left, right)):
        return ""
    listed = printable(json.dumps(paths, ensure_ascii=False))
    return (
        f"Only the order of a list varies. If that means nothing, set `unordered = {listed}` in {settings}."
    )


def _text(output: Json) -> str:
    # A space for each escape, so that a path at the start of a line does not seem to follow the letter n.
    return dumps(output, ensure_ascii=False, sort_keys=True).replace("\\n", "\\n ").replace("\\t", "\\t ")


def _unescaped(key: str) -> str:
    """Undo the escapes that pytest writes for non-ASCII letters in a test's id."""
    return re.sub(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4}))", lambda one: chr(int(one[1] or one[2], 16)), key)


def _cures(folders: Iterable[str], settings: str) -> str:
    return ", and ".join(_CURES[folder].format(settings=settings) for folder in folders)
