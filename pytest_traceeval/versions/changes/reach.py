"""Finds which changed lines today's subject runs. `startup/sitecustomize.py` does the tracing."""

import ast
import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ...runs.git import commands as git
from ...runs.git.tree import Tree
from ...subjects.answer import Answer, Calls, Request
from ..files import File, read_file
from ..subject import WatchedSubject
from ..watch import SEEN
from .hunks import hunks_of, syntax_tree
from .statements import changed_statements, own_lines

TRACED = {"TRACEEVAL_TRACED": "1"}
"""A watched Python that is started with this notes the changed lines that it runs."""
_NOT_THE_PROGRAM = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|conftest|setup|noxfile)\.py$")


class Reach:
    """Wraps a watched subject, and has its Python processes trace the lines changed since a commit."""

    def __init__(self, subject: WatchedSubject, tree: Tree) -> None:
        self._subject, self._tree = subject, tree
        self._given: set[tuple[str, int, bool]] = set()
        self._seen = 0

    def call(self, request: Request, repeat: int) -> Calls:
        """Call the subject."""
        _ = self._statements
        return self._subject.call(request, repeat)

    def close(self) -> Answer | None:
        """End its processes."""
        return self._subject.close()

    def new_marks(self) -> list[tuple[str, int, bool]]:
        """Return (file, line, whether it has run) for each changed line, less what was returned before.

        A file counts only once a module of its package or folder has run. Other files may be inputs, or
        tools.
        """
        called, marks = self._subject.watch.called, set[tuple[str, int, bool]]()
        seen, self._seen = self._seen, sum(len(called[verb]) for verb in ("loaded", "reached", "untraced"))
        packages = {_package_folder(Path(path)) for path in called["loaded"]} if seen != self._seen else set()
        for name, statements in self._statements.items() if packages else ():
            path = self._tree.top / name
            for own, changed in statements if _package_folder(path) in packages else ():
                may_have_run = bool(called["untraced"]) or f"{path}:{own[0]}" in called["reached"]
                marks |= {(name, line, may_have_run) for line in changed}
        marks -= self._given
        self._given |= marks
        return sorted(marks)

    @cached_property
    def _statements(self) -> dict[str, list[tuple[list[int], list[int]]]]:
        """For each file's changed statements, all their lines and the changed ones. Tells the tracer too."""
        top = self._tree.top
        listing = git.fields(top, "diff-index", "-z", "--name-only", self._tree.commit, "--", "*.py")
        listing += git.fields(top, "ls-files", "-z", "--others", "--exclude-standard", "--", "*.py")
        names = (name for name in listing if not _NOT_THE_PROGRAM.search(name))
        found = {name: own for name in names if (own := list(self._changed_in(name)))}
        if found:
            wanted = {str(top / name): [own for own, _ in found[name]] for name in found}
            file = Path(self._subject.watch.variables[SEEN] + ".lines")
            file.write_text(json.dumps([str(top), wanted]), encoding="ascii")
        return found

    def _changed_in(self, name: str) -> Iterator[tuple[list[int], list[int]]]:
        now, then = read_file(self._tree.top / name), self._tree.file(self._tree.top / name)
        if now and not now.is_link and now.data != then and (tree := syntax_tree(now.data)):
            hunks = hunks_of(name, None if then is None else File(then), now)
            changed = {hunk.index + 1 + at for hunk in hunks for at in range(len(hunk.added))}
            for node, lines in changed_statements(tree, now.data.splitlines(), changed):
                # Python has nothing to run for a declaration.
                is_bare = isinstance(node, ast.AnnAssign) and not node.value
                if not (is_bare or isinstance(node, ast.Global | ast.Nonlocal)):
                    yield sorted(own_lines(node)), lines


def _package_folder(file: Path) -> Path:
    """Return the folder of a module's top package, or its own folder if it is in none."""
    folder = file.parent
    while (folder / "__init__.py").exists() and (folder.parent / "__init__.py").exists():
        folder = folder.parent
    return folder
