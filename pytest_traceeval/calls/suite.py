"""Writes calls as the cases of an ordinary suite."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from ..explore.case_files import found_file, json_text, write_new
from ..runs.names import SUITE_FILE
from ..values.canonical import Json
from .check import Find
from .package import Package

CALLS = "calls.json"
_SUBJECT = 'python = "pytest_traceeval:replay"'
_SETTINGS = """\
# Each case is a short program. Its output has the `repr` of its last line, as `result`, and of what else
# can be seen in public: the result's attributes, and the arguments and the object after the call.
[subjects.candidate]
{}
"""


def has_room(folder: Path) -> bool:
    """Whether calls can be added to a folder: it is empty, or is a suite of calls."""
    if (settings := folder / SUITE_FILE).is_file():
        return _SUBJECT.encode() in settings.read_bytes()
    return not os.path.lexists(folder) or (folder.is_dir() and not any(folder.iterdir()))


def of_calls(calls: Sequence[tuple[str, str]]) -> dict[str, Json]:
    """Return the case file for these calls, each given with the name of its function."""
    groups = groupby(sorted(calls), lambda call: call[0])
    return {CALLS: [{"id": name, "cases": [_case(code) for _, code in own]} for name, own in groups]}


def of_finds(finds: Sequence[Find], since: str) -> dict[str, Json]:
    """Return a case file for each find, which expects what the old version gave."""
    return {
        found_file(find.sort.name.lower(), find.code): {
            "description": f"Found by traceeval check: {find.sort.words}. It expects what {since} gave.",
            "input": find.code.split("\n"),
            "expected": dict(find.old_views),
        }
        for find in finds
    }


def write(folder: Path, package: Package, files: Mapping[str, Json]) -> Iterator[str]:
    """Write the suite's settings and these files, without replacing any. Yield a message for each."""
    # With PYTHONPATH, the suite runs whether or not the project is installed.
    root = json.dumps(Path(os.path.relpath(package.root, folder.resolve())).as_posix(), ensure_ascii=False)
    texts = {name: json_text(value) for name, value in files.items()}
    if not (folder / SUITE_FILE).exists():
        texts = {SUITE_FILE: _SETTINGS.format(f"{_SUBJECT}\nenv.PYTHONPATH = {root}")} | texts
    for name, text in texts.items():
        path = folder / name
        yield f"Wrote {path}" if write_new(path, text, str(path)) else f"{path} exists, and is left as it is."


def _case(code: str) -> dict[str, Json]:
    return {"input": code.split("\n")}
