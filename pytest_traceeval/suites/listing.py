"""Which files under a suite's root hold its cases."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..runs.names import SUITE_FILE
from .suite import Suite

DEFAULT_GLOBS = ("**/*.json", "**/*.jsonl", "**/*.yaml", "**/*.yml")
FOUND = "found"
"""Where `traceeval explore` saves. Its files are cases in our own shape, whatever the settings say."""
# Left alone unless a glob names them.
_TOOL_FOLDERS = ("node_modules", "__pycache__", "__snapshots__")
_TOOL_FILES = ("package.json", "package-lock.json", "tsconfig.json", "pnpm-lock.yaml", SUITE_FILE)


@dataclass(frozen=True)
class Listing:
    keys: dict[Path, str]
    """Each case file, with the key or the start of the keys of its cases."""
    unmatched: tuple[str, ...]
    """The globs that match no file."""
    unreadable: dict[Path, str]
    """Each folder that could not be listed, with the cause."""


def list_files(suite: Suite) -> Listing:
    globs = [glob for glob in suite.files or () if not glob.startswith("!")]
    wanted = {glob: _pattern(glob) for glob in globs or DEFAULT_GLOBS}
    unwanted = [_pattern(glob[1:]) for glob in suite.files or () if glob.startswith("!")]
    not_cases = [
        re.compile(".+".join(map(re.escape, os.path.normpath(suite.folder / spec.outputs).split("{key}"))))
        for spec in suite.subjects.values()
        # A template that starts above the root would match every case file too.
        if spec.outputs
        and Path(os.path.normpath(suite.folder / os.path.dirname(spec.outputs.partition("{key}")[0])))
        not in suite.root.parents
    ]
    if isinstance(suite.schema, str):
        not_cases.append(re.compile(re.escape(os.path.normpath(suite.folder / suite.schema))))
    named = {part for glob in globs for part in glob.split("/")}
    unreadable: dict[Path, str] = {}
    keys, matched = {}, set()
    depth = None if any("**" in glob for glob in wanted) else max(glob.count("/") for glob in wanted)
    for relative in _walk(suite, suite.root, named, depth, unreadable, frozenset()):
        path = suite.root / relative
        relative = unicodedata.normalize("NFC", relative)
        if any(p.fullmatch(relative) for p in unwanted) or any(p.fullmatch(str(path)) for p in not_cases):
            continue
        if hits := [glob for glob, pattern in wanted.items() if pattern.fullmatch(relative)]:
            matched.update(hits)
            keys[path] = os.path.splitext(relative)[0]
    for path in sorted((suite.folder / FOUND).glob("[!.]*.json")):
        if not any(pattern.fullmatch(f"{FOUND}/{path.name}") for pattern in unwanted):
            keys[path] = f"{FOUND}/{path.stem}"
    return Listing(keys, tuple(glob for glob in globs if glob not in matched), unreadable)


def _walk(
    suite: Suite,
    folder: Path,
    named: set[str],
    depth: int | None,
    unreadable: dict[Path, str],
    above: frozenset[str],
) -> Iterator[str]:
    if (real := os.path.realpath(folder)) in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        if above or not isinstance(error, FileNotFoundError):
            unreadable[folder] = str(error.strerror)
        return
    names = {entry.name for entry in entries}
    if above and ("pyvenv.cfg" in names or (SUITE_FILE in names and folder != suite.folder)):
        return
    for entry in entries:
        if entry.name not in named and (entry.name[0] == "." or entry.name in _TOOL_FOLDERS + _TOOL_FILES):
            continue
        if not os.path.isdir(entry):
            yield entry.name
        elif depth != 0 and Path(entry) != suite.project.snapshots:
            below = _walk(suite, Path(entry), named, depth and depth - 1, unreadable, above | {real})
            yield from (f"{entry.name}/{relative}" for relative in below)


def _pattern(glob: str) -> re.Pattern[str]:
    """`*` stays within a folder, `**` crosses them, and the extension's case does not matter."""
    stem, extension = os.path.splitext(unicodedata.normalize("NFC", glob.removeprefix("./")))
    return re.compile(f"{_translate(stem)}(?i:{_translate(extension)})", re.DOTALL)


def _translate(glob: str) -> str:
    special = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?|\[!?(?:\w-\w|\w)++\])", glob)
    return "".join(
        (special.get(part) or _one_of(part)) if index % 2 else re.escape(part)
        for index, part in enumerate(parts)
    )


def _one_of(brackets: str) -> str:
    try:
        return re.compile(brackets.replace("[!", "[^/")).pattern
    except re.error:
        return re.escape(brackets)
