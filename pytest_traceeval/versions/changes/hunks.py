"""The diff from a commit to the working tree, as hunks that can be undone one by one."""

import ast
import os
import re
import tempfile
import warnings
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise, product
from pathlib import Path

from rapidfuzz.fuzz import ratio

from ...runs.git import commands as git
from ...values.canonical import Json
from ..files import File, read_file, write_file

_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_MODE, _ENDS = "new mode", "new line ends"
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_MOST_PAIRS = 100_000


@dataclass(frozen=True, eq=False)
class Hunk:
    """Neighbouring lines that changed. A file that is new, gone or binary is one hunk.

    So is a change of mode or of line ends. A file that was renamed has hunks for its changed lines too.
    """

    file: str
    """Its path from the repository's root."""
    index: int
    """How many lines of the working tree's file come before it."""
    removed: tuple[bytes, ...]
    added: tuple[bytes, ...]
    whole: str = ""
    """For a hunk about a whole file, what happened to it, such as "new file". Empty for any other."""
    old_index: int = 0
    """How many lines of the old file come before it."""
    part_of: "Hunk | None" = field(default=None, repr=False)
    """For one line of a larger hunk, that hunk."""

    @cached_property
    def lines(self) -> tuple["Hunk", ...]:
        """Its parts, each of which replaces, removes or adds one line. A whole file is not split."""
        old, new = self.removed, self.added
        if self.whole or len(old) + len(new) == 1:
            return (self,)
        spans = []
        for (i, j), (end_i, end_j) in pairwise([(-1, -1), *_paired(old, new), (len(old), len(new))]):
            spans += [(at, 1, j + 1, 0) for at in range(i + 1, end_i)]
            spans += [(end_i, 0, at, 1) for at in range(j + 1, end_j)]
            spans += [(end_i, 1, end_j, 1)] * (end_i < len(old))
        return self._split(spans)

    @cached_property
    def lines_to_name(self) -> tuple["Hunk", ...]:
        """Its `lines`, with a whole file split too. A line of a whole file can be named, but not undone."""
        if not self.whole:
            return self.lines
        removed = [(at, 1, at, 0) for at in range(len(self.removed))]
        return self._split(removed + [(at, 0, at, 1) for at in range(len(self.added))])

    def _split(self, spans: Iterable[tuple[int, int, int, int]]) -> tuple["Hunk", ...]:
        """Make a hunk of each span: a start and a length in `removed`, and the same in `added`."""
        old, new = self.removed, self.added
        return tuple(
            Hunk(self.file, self.index + j, old[i : i + m], new[j : j + n], "", self.old_index + i, self)
            for i, m, j, n in spans
        )

    @property
    def order(self) -> tuple[str, bool, int, int, str]:
        """Its sort key."""
        return self.file, not self.whole, self.index, self.old_index, self.whole

    @property
    def start(self) -> int:
        """Its first line in the working tree. For lines that were only removed, the line above."""
        return self.index + 1 if self.added else max(self.index, 1)

    @property
    def place(self) -> str:
        """Its file and line, as an editor takes them."""
        return f"{self.file}:{self.start}"

    @property
    def gist(self) -> str:
        """A line to show for it: its first line of code, or else its first that is not blank."""
        if self.whole:
            return f"({self.whole})"
        lines = [line.decode("utf-8", "replace").strip() for line in self.added or self.removed]
        telling = sorted(filter(None, lines), key=lambda line: not _is_code(line))
        return "(removed) " * (not self.added) + (telling[0] if telling else "(blank lines)")

    @property
    def text(self) -> str:
        """The hunk as a unified diff shows it."""
        lines = [*(b"-" + line for line in self.removed), *(b"+" + line for line in self.added)]
        body = b"".join(line.rstrip(b"\r\n") + b"\n" for line in lines).decode("utf-8", "replace")
        return f"@@ {self.place}{self.whole and f' ({self.whole})'} @@\n{body}"

    def as_json(self) -> dict[str, Json]:
        """Return its place as the JSON reports give it."""
        return {"file": self.file, "start": self.start, "lines": len(self.added)}


def joined(lines: Iterable[Hunk]) -> list[Hunk]:
    """Return the lines in order, with each run of neighbours as one hunk."""
    hunks: list[Hunk] = []
    for line in sorted(lines, key=lambda line: line.order):
        last = hunks[-1] if hunks and not (line.whole or hunks[-1].whole) else None
        ends = last and (last.file, last.index + len(last.added), last.old_index + len(last.removed))
        if last and ends == (line.file, line.index, line.old_index):
            hunks[-1] = replace(last, removed=last.removed + line.removed, added=last.added + line.added)
        else:
            hunks.append(line)
    return hunks


class Diff:
    """The hunks between two folders, in the order of their files and lines."""

    def __init__(self, old: Path, new: Path, names: Iterable[str]) -> None:
        self.files: dict[str, tuple[File | None, File | None]] = {}
        """The old and the new contents of each file that differs."""
        self.hunks: list[Hunk] = []
        for name in names:
            before, after = read_file(old / name), read_file(new / name)
            if before != after:
                self.files[name] = before, after
        self._renamed = _renames(self.files)
        for name, (before, after) in self.files.items():
            self.hunks += hunks_of(name, before, after)
            if name in self._renamed and (earlier := self.files[self._renamed[name]][0]):
                self.hunks += [hunk for hunk in hunks_of(name, earlier, after) if not hunk.whole]

    def renaming(self) -> set[Hunk]:
        """Return the hunks that rename files, and those that seem to update an import for a rename."""
        files = {*self._renamed, *self._renamed.values()}
        pairs = (map(os.fsencode, pair) for pair in self._renamed.items())
        words = {word for pair in pairs for word in _words_in_only_one(*pair)}
        return {
            hunk
            for hunk in (self.hunks if files else ())
            if (
                hunk.file in files
                if hunk.whole
                else words & _words_in_only_one(*map(b"".join, (hunk.removed, hunk.added)))
            )
        }

    def around(self, lines: Collection[Hunk]) -> list[Hunk]:
        """Return the hunks that these lines are part of."""
        around = {line.part_of or line for line in lines}
        return [hunk for hunk in self.hunks if hunk in around]

    def breaks_syntax(self, hunks: Collection[Hunk]) -> bool:
        """Whether undoing these hunks leaves Python that cannot be parsed, though both versions can."""
        return any(
            file and not _parses(file.data) and all(one and _parses(one.data) for one in self.files[name])
            for name, file in self.undone([hunk for hunk in hunks if hunk.file.endswith(".py")]).items()
        )

    def undone(self, hunks: Collection[Hunk]) -> dict[str, File | None]:
        """Return each file that these hunks are in, as it is once they are undone. None for no file."""
        by_file: dict[str, list[Hunk]] = {}
        for hunk in sorted(hunks, key=lambda hunk: hunk.order, reverse=True):
            by_file.setdefault(hunk.file, []).append(hunk)
        files: dict[str, File | None] = {}
        for name, own in by_file.items():
            before, after = self.files[name]
            wholes = {hunk.whole for hunk in own}
            if wholes - {"", _MODE, _ENDS} or after is None:
                files[name] = before
                continue
            lines = _LINE.findall(after.data)
            for hunk in own:
                lines[hunk.index : hunk.index + len(hunk.added)] = hunk.removed
            # A last line without an end may now have others after it.
            end = _line_end(after.data) or b"\n"
            data = b"".join(
                [*(line if line.endswith(b"\n") else line + end for line in lines[:-1]), *lines[-1:]]
            )
            if before and _ENDS in wholes:
                data = data.replace(_line_end(after.data), _line_end(before.data))
            files[name] = File(data, is_program=after.is_program != (_MODE in wholes))
        return files

    def patch(self, hunks: Collection[Hunk]) -> bytes:
        """Return the patch with which `git apply` undoes these hunks in the working tree."""
        files = {name: (self.files[name][1], file) for name, file in self.undone(hunks).items()}
        return _git_diff(files, "--binary", "--no-prefix", "--no-renames")


def syntax_tree(source: bytes) -> ast.Module | None:
    """Return the syntax tree of Python source, or None if it cannot be parsed."""
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        return ast.parse(source)
    return None


@lru_cache(maxsize=256)
def _parses(source: bytes) -> bool:
    return syntax_tree(source) is not None


def _is_code(line: str) -> bool:
    return bool(line) and not line.startswith(("# ", "//", "/*", "* "))


def _paired(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """Say which old line became which new one. The most alike are paired first, and no two pairs cross."""
    if len(old) * len(new) > _MOST_PAIRS:
        return [(at, at) for at in range(min(len(old), len(new)))]
    then, now = ([line.decode("utf-8", "replace").strip() for line in side] for side in (old, new))

    def unlikeness(pair: tuple[int, int]) -> tuple[bool, float]:
        one, other = then[pair[0]], now[pair[1]]
        shift = abs(pair[0] - pair[1]) if len(old) == len(new) else 0
        return one.partition(" ")[0] != other.partition(" ")[0], 5 * shift - ratio(one, other)

    pairs, every = [(-1, -1), (len(old), len(new))], product(range(len(old)), range(len(new)))
    for i, j in sorted(((i, j) for i, j in every if _is_code(then[i]) == _is_code(now[j])), key=unlikeness):
        at = bisect(pairs, (i, j))
        if pairs[at - 1][0] < i < pairs[at][0] and pairs[at - 1][1] < j < pairs[at][1]:
            pairs.insert(at, (i, j))
    return pairs[1:-1]


def hunks_of(name: str, before: File | None, after: File | None) -> Iterator[Hunk]:
    """Yield the hunks between two versions of a file that differ."""
    is_binary = any(b"\0" in file.data for file in (before, after) if file)
    old, new = (tuple(_LINE.findall(file.data)) if file and not is_binary else () for file in (before, after))
    if before is None or after is None:
        yield Hunk(name, 0, old, new, "new file" if after else "deleted file")
        return
    if is_binary or before.is_link or after.is_link:
        yield Hunk(name, 0, old, new, "binary file" if is_binary else "link")
        return
    if before.is_program != after.is_program:
        yield Hunk(name, 0, (), (), _MODE)
    then, now = _line_end(before.data), _line_end(after.data)
    if then and now and then != now:
        yield Hunk(name, 0, (), (), _ENDS)
        old = tuple(line.replace(then, now) for line in old)
    texts = {"text": (File(b"".join(old)), File(after.data))}
    for header in _HEADER.findall(_git_diff(texts, "--text", "--unified=0")) if old != new else ():
        old_start, old_count, new_start, new_count = (int(number or 1) for number in header)
        # An empty side is numbered by the line above it.
        old_index, index = old_start - bool(old_count), new_start - bool(new_count)
        removed, added = old[old_index : old_index + old_count], new[index : index + new_count]
        yield Hunk(name, index, removed, added, old_index=old_index)


def _line_end(data: bytes) -> bytes:
    """Return the line end that the data uses, or b"" if it mixes them or has none."""
    ends = set(re.findall(rb"\r?\n", data))
    return ends.pop() if len(ends) == 1 else b""


def _words_in_only_one(one: bytes, other: bytes) -> set[bytes]:
    return set(re.findall(rb"\w+", one)) ^ set(re.findall(rb"\w+", other))


def _renames(files: Mapping[str, tuple[File | None, File | None]]) -> dict[str, str]:
    """For each new file that git takes for a renamed one, its old name."""
    if all(before for before, _ in files.values()) or all(after for _, after in files.values()):
        return {}
    single = {name: pair for name, pair in files.items() if None in pair}
    fields = os.fsdecode(_git_diff(single, "-M", "--diff-filter=R", "--name-status", "-z")).split("\0")
    return {new[2:]: old[2:] for old, new in zip(fields[1::3], fields[2::3], strict=True)}


def _git_diff(files: Mapping[str, tuple[File | None, File | None]], *arguments: str) -> bytes:
    """Run `git diff` on a folder `a`, with the first of each pair, and a folder `b`, with the second."""
    # The user's settings may colour a diff, join its hunks or give it to another program.
    plain = {
        "GIT_CONFIG_GLOBAL": "/dev/null",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_DIR": "/dev/null",
        "GIT_CONFIG_PARAMETERS": "",
        "GIT_CONFIG_COUNT": "0",
    }
    flags = ("--no-index", "--no-ext-diff", "--no-textconv", "--no-color", *arguments)
    with tempfile.TemporaryDirectory(prefix="traceeval-") as folder:
        for place, side in enumerate("ab"):
            Path(folder, side).mkdir()
            for name, pair in files.items():
                write_file(Path(folder, side, name), pair[place])
        return git.run(Path(folder), "diff", *flags, "a", "b", env=plain)
