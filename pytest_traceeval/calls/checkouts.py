"""The two versions that `check` compares, each in a checkout of its own, and the hunks between them."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ..errors import TraceevalError
from ..runs.git import commands as git
from ..runs.git.tree import Tree
from ..subjects.variables import inherited
from ..versions.changes.hunks import Diff, Hunk
from ..versions.checkout import Checkout
from .locating import locate
from .package import Package
from .recording.session import Version
from .replay.workers import search_path


class Checkouts:
    """Checkouts of a commit and of today's files. The working tree itself is only read."""

    def __init__(
        self, tree: Tree, since: str, package: Package, roots: Sequence[Path], arguments: Sequence[str]
    ) -> None:
        """`package` is in the working tree. `roots` are the other folders in which to look for it."""
        self.since = since
        with ExitStack() as stack:
            old = stack.enter_context(closing(Checkout(tree)))
            if not old.changed:
                raise TraceevalError(
                    f"No file differs from {since}. Give an earlier commit, as in --since HEAD~1."
                )
            self._today = today = stack.enter_context(closing(Checkout.of_today(tree.top)))
            self.home = today.home
            self.diff = Diff(old.top, today.top, old.changed)
            self.lent = _ignored_in(package, tree.top)
            """The files of the package that git ignores, such as `_version.py`. Both versions get today's."""
            self.old, self.today = (self._version(one, package, roots, arguments) for one in (old, today))
            self.close = stack.pop_all().close

    def _version(
        self, checkout: Checkout, package: Package, roots: Sequence[Path], arguments: Sequence[str]
    ) -> Version:
        moved = [checkout.moved(root) for root in (package.root, *roots)]
        if not (found := locate(package.name, [root for root in moved if root.is_relative_to(checkout.top)])):
            where = "the files that git tracks" if checkout is self._today else self.since
            raise TraceevalError(
                f"There is no package {package.name} in {where}, so nothing can be compared."
            )
        checkout.lend(self.lent)
        # The project's other packages must be of the same version.
        own = [str(checkout.top / root) for root in sorted(set(checkout.packages.values()))]
        path = [*own, *map(checkout.moved_in, search_path())]
        env = checkout.variables({**inherited(), "PYTHONPATH": os.pathsep.join(search_path())})
        folder = checkout.moved(Path.cwd())
        words = list(map(checkout.moved_in, arguments))
        package = Package(found.name, found.root, tuple(path), str(checkout.top))
        return Version(package, checkout.top, folder if folder.is_dir() else checkout.top, words, env)

    @contextmanager
    def undone(self, hunks: Collection[Hunk]) -> Iterator[Package]:
        """Give today's package with these hunks undone."""
        files = self.diff.undone(hunks)
        try:
            self._today.put(files)
            yield replace(self.today.package)
        finally:
            self._today.put({name: self.diff.files[name][1] for name in files})


def _ignored_in(package: Package, top: Path) -> list[str]:
    home = package.root.joinpath(*package.name.split("."))
    paths = git.untracked_and_ignored(home) if home.is_dir() else []
    kept = [path for path in paths if "__pycache__" not in path.parts and not path.name.startswith(".")]
    return [path.relative_to(top).as_posix() for path in kept]
