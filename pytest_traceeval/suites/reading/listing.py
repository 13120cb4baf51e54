"""Which files or folders under a suite's root hold its cases, and which are their golden files."""

import os
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...runs.names import SUITE_FILE
from ...subjects.process import disk
from ..settings.golden import Template
from ..suite import Suite
from .documents import holds_lines
from .file_trees import Disk

DEFAULT_GLOBS = ("**/*.json", "**/*.jsonl", "**/*.yaml", "**/*.yml")
FOUND = "found"
"""Where `traceeval explore` saves. Its files always use the default field names, whatever `[fields]` says."""
# These are skipped unless a glob names them.
_TOOL_FOLDERS = ("node_modules", "__pycache__", "__snapshots__")
_TOOL_FILES = ("package.json", "package-lock.json", "tsconfig.json", "pnpm-lock.yaml", SUITE_FILE)


@dataclass(frozen=True)
class Listing:
    """What a suite's `files` and `golden` select."""

    keys: dict[Path, str]
    """Each case file's key. If the file holds several cases, this is the prefix of their keys."""
    unmatched: tuple[str, ...]
    """The globs that match no file."""
    unreadable: dict[Path, str]
    """Each folder that could not be listed, with the cause."""
    goldens: dict[Path, Path] = field(default_factory=dict)
    """The golden file of each case file. It need not exist."""


def list_files(suite: Suite, source: Disk) -> Listing:
    """Find the suite's case files, or with `$dir` its case folders."""
    globs = _Globs(suite)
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
    walk = _Walk(suite, source, globs.named)
    hits = {}
    for relative in walk.under(suite.root, globs.depth, folders=suite.input_form == "$dir"):
        found = globs.matching(relative)
        if found and not any(pattern.fullmatch(str(suite.root / relative)) for pattern in not_cases):
            hits[relative] = found
    chosen, goldens = _without_goldens(suite, list(hits))
    chosen = chosen if globs.given else _without_originals(suite, chosen)
    keys = {suite.root / relative: key for relative, key in _keys(suite, chosen).items()}
    for path in sorted((suite.folder / FOUND).glob("[!.]*.json")):
        if not globs.excludes(f"{FOUND}/{path.name}"):
            keys[path] = f"{FOUND}/{path.stem}"
            goldens.pop(path, None)
    matched = {glob for relative in chosen for glob in hits[relative]}
    return Listing(keys, tuple(glob for glob in globs.given if glob not in matched), walk.unreadable, goldens)


def stray_goldens(suite: Suite, listing: Listing, source: Disk) -> dict[str, Path]:
    """Find the golden files whose case file is gone, each by the key that its case would have.

    A file counts only if `files` would select its case, and no existing input or `!` glob names it.
    """
    template, globs = _template(suite), _Globs(suite)
    walk = _Walk(suite, source, globs.named | set(template.text.split("/")))
    inputs = walk.under(suite.root, globs.depth, folders=template.of_folders)
    claimed = {golden for relative in inputs if (golden := template.golden_of(relative)) != relative}
    claimed |= {glob[1:] for glob in suite.files or () if glob.startswith("!")}
    depth = None if globs.depth is None else globs.depth + template.text.count("/") + 1
    strays = {}
    for name in walk.under(_from_root(suite, template.folder), depth):
        golden = posixpath.normpath(f"{template.folder}/{name}")
        if template.folder == ".." and "{dir}/../" in template.text:
            golden = disk.relative(_from_root(suite, golden), suite.root)
        if golden in claimed:
            continue
        path = _from_root(suite, golden)
        case = next(filter(globs.matching, template.cases_of(golden, globs.wanted)), None)
        if case and not _is_code(suite, path) and listing.keys.keys().isdisjoint((path, *path.parents)):
            # What a glob's wildcards stood for is not known.
            strays[re.sub(r"[^/]*[*?][^/]*/|\.[^./]*[*?][^./]*$", "", case)] = path
    if not strays:
        return {}
    # The remaining cases are included, since a key keeps its extension if another has the same stem.
    keys = _keys(suite, {*strays, *(disk.relative(path, suite.root) for path in listing.goldens)})
    return {keys[case]: path for case, path in strays.items()}


def could_be_golden(suite: Suite, path: Path) -> bool:
    """Whether the path could be the golden file of a case that `files` would select."""
    globs = _Globs(suite)
    cases = _template(suite).cases_of(disk.relative(path, suite.root), globs.wanted)
    return any(map(globs.matching, cases))


def suite_files(suite: Suite, source: Disk) -> Iterator[Path]:
    """Find the settings file of each suite under the project's rootdir."""
    top = suite.project.rootdir
    names = _Walk(suite, source, {SUITE_FILE}, into_suites=True).under(top, None)
    return (top / name for name in names if posixpath.basename(name) == SUITE_FILE)


def golden_of_key(suite: Suite, key: str) -> Path:
    """Return a case's golden file, taking its key as the full path of its input."""
    return _from_root(suite, _template(suite).golden_of(key))


def golden_folder(suite: Suite) -> Path:
    """Return the folder that all of the suite's golden files are in or below."""
    return _from_root(suite, _template(suite).folder)


def _is_code(suite: Suite, path: Path) -> bool:
    """Whether the file is a subject's or pytest's code, which golden = "{stem}.py" would match too."""
    if path.name in ("conftest.py", "__init__.py"):
        return True
    for spec in suite.subjects.values():
        modules = (one.partition(":")[0] for one in (spec.python, spec.setup, spec.reset, spec.encode) if one)
        words = [
            *spec.command,
            *spec.server,
            *spec.build,
            *(f"{one.replace('.', '/')}.py" for one in modules),
        ]
        if any(os.path.normpath(suite.folder / word) == str(path) for word in words):
            return True
    return False


def _template(suite: Suite) -> Template:
    assert suite.golden
    return Template(suite.golden, suite.input_form == "$dir")


def _from_root(suite: Suite, relative: str) -> Path:
    return Path(os.path.normpath(f"{suite.root}/{relative}"))


def _without_goldens(suite: Suite, matched: list[str]) -> tuple[list[str], dict[Path, Path]]:
    """Drop the golden files from the matches. Return the rest, and the golden file of each."""
    if not suite.golden:
        return matched, {}
    template = _template(suite)
    goldens = {relative: template.golden_of(relative) for relative in matched}
    taken = {golden for relative, golden in goldens.items() if golden != relative}
    if template.of_folders and template.folder != ".":
        taken |= {one for one in matched if f"{one}/".startswith(f"{template.folder}/")}
    chosen = [relative for relative in matched if relative not in taken]
    return chosen, {suite.root / relative: _from_root(suite, goldens[relative]) for relative in chosen}


def _without_originals(suite: Suite, paths: list[str]) -> list[str]:
    """Leave out a file in a kind's format, such as `g.dot`, if there is also a case file `g.json`."""
    parts = {path: os.path.splitext(path) for path in paths}
    ours = {path for path, (_, extension) in parts.items() if extension.lower() not in suite.kind.readers}
    stems = {parts[path][0] for path in ours}
    return [path for path in paths if path in ours or parts[path][0] not in stems]


def _keys(suite: Suite, paths: Collection[str]) -> dict[str, str]:
    """Map each path to its key: the path without its extension, unless two bare inputs would clash."""
    whole = {path: unicodedata.normalize("NFC", path) for path in paths}
    if suite.input_form in ("$file", "$dir"):
        return whole
    keys = {path: os.path.splitext(name)[0] for path, name in whole.items()}
    while suite.input_form:
        bare = [path for path in paths if suite.input_form == "$text" or not holds_lines(Path(path))]
        uses = Counter(keys[path] for path in bare)
        longer = {path: whole[path] for path in bare if uses[keys[path]] > 1 and keys[path] != whole[path]}
        if not longer:
            break
        keys |= longer
    return keys


class _Globs:
    """A suite's `files`."""

    def __init__(self, suite: Suite) -> None:
        self.given = [glob for glob in suite.files or () if not glob.startswith("!")]
        of_kind = [f"**/*{extension}" for extension in suite.kind.readers if suite.fields is None]
        default = ("*",) if suite.input_form == "$dir" else (*DEFAULT_GLOBS, *of_kind)
        self.wanted = {glob: _pattern(glob.removesuffix("/")) for glob in self.given or default}
        self._unwanted = [
            _pattern(glob[1:].removesuffix("/")) for glob in suite.files or () if glob[:1] == "!"
        ]
        self.named = {part for glob in self.given for part in glob.split("/")}
        unbounded = any("**" in glob for glob in self.wanted)
        self.depth = None if unbounded else max(glob.count("/") for glob in self.wanted)

    def excludes(self, relative: str) -> bool:
        """Whether a `!` glob matches the path."""
        return any(pattern.fullmatch(relative) for pattern in self._unwanted)

    def matching(self, relative: str) -> list[str]:
        """Return the globs that select the path: none if it is excluded."""
        relative = unicodedata.normalize("NFC", relative)
        if self.excludes(relative):
            return []
        return [glob for glob, pattern in self.wanted.items() if pattern.fullmatch(relative)]


class _Walk:
    """Walks folders, skipping hidden files, tools' files, virtual environments and other suites."""

    def __init__(self, suite: Suite, source: Disk, named: set[str], *, into_suites: bool = False) -> None:
        self._into_suites = into_suites
        self._suite = suite
        self._source = source
        self._named = named
        self.unreadable: dict[Path, str] = {}

    def under(
        self, folder: Path, depth: int | None, *, folders: bool = False, above: frozenset[str] = frozenset()
    ) -> Iterator[str]:
        """Yield the path of each file below `folder`, or with `folders` of each folder.

        `above` holds the real paths of the folders that led here, to stop a loop of links.
        """
        suite = self._suite
        if (real := os.path.realpath(folder)) in above:
            return
        try:
            names = self._source.names_in(folder)
        except OSError as error:
            if above or not isinstance(error, FileNotFoundError):
                self.unreadable[folder] = str(error.strerror)
            return
        is_other_suite = SUITE_FILE in names and folder != suite.folder
        if above and ("pyvenv.cfg" in names or (is_other_suite and not self._into_suites)):
            return
        for name, is_folder in sorted(names.items()):
            if name not in self._named and (name[0] == "." or name in _TOOL_FOLDERS + _TOOL_FILES):
                continue
            if not is_folder:
                yield from () if folders else (name,)
            elif (path := folder / name) != suite.project.snapshots:
                if folders and path != suite.folder / FOUND:
                    yield name
                if depth != 0:
                    below = self.under(path, depth and depth - 1, folders=folders, above=above | {real})
                    yield from (f"{name}/{relative}" for relative in below)


def _pattern(glob: str) -> re.Pattern[str]:
    """Compile a glob. `*` stays within a folder, `**` crosses folders, and extensions ignore case."""
    stem, extension = os.path.splitext(unicodedata.normalize("NFC", glob.removeprefix("./")))
    return re.compile(f"{_translate(stem)}(?i:{_translate(extension)})", re.DOTALL)


def _translate(glob: str) -> str:
    special = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?|\[!?(?:\w-\w|\w)++\])", glob)
    return "".join(
        (special.get(part) or _character_class(part)) if index % 2 else re.escape(part)
        for index, part in enumerate(parts)
    )


def _character_class(brackets: str) -> str:
    try:
        return re.compile(brackets.replace("[!", "[^/")).pattern
    except re.error:
        return re.escape(brackets)
