"""A copy of the working tree in which hunks are undone, for one trial after another."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from ..errors import TraceevalError
from ..findings import Finding, Rejected
from ..gate.outputs import Versions
from ..runs.git.tree import Tree
from ..suites.suite import Suite
from ..versions.changes.hunks import Diff, Hunk
from ..versions.checkout import Checkout
from ..versions.commit import CommittedSubject
from ..versions.files import File
from ..versions.outputs import Outputs


class Scratch:
    """The working tree's files, and their diff from a commit. The working tree itself is only read."""

    def __init__(self, tree: Tree, suites: Sequence[Suite]) -> None:
        self.top = tree.top
        self._checkout = Checkout.of_today(tree.top)
        with closing(Checkout(tree)) as old:
            for suite in (one for one in suites if one.subjects):
                # The suite's cases report old settings that cannot be read.
                with suppress(TraceevalError):
                    CommittedSubject(old, suite, None).complete()
            self.diff = Diff(old.top, self._checkout.top, old.changed)
        self._undone: dict[str, File | None] = {}
        self.builds_all = True
        """Whether every file is touched before a build, in case the build overlooks a dependency."""

    @property
    def was_built(self) -> bool:
        """Whether any trial has run a `build`."""
        return bool(self._checkout.built_at)

    def close(self) -> None:
        """Remove the checkout."""
        self._checkout.close()

    @contextmanager
    def outputs(self, versions: Versions, undone: Collection[Hunk]) -> Iterator[Outputs | Rejected]:
        """Yield a suite's outputs with these hunks undone, or else the error of their build."""
        try:
            self._undo(undone)
            outputs = versions.in_checkout(self._checkout)
        except (TraceevalError, OSError) as error:
            yield Rejected(Finding("build-failed", str(error)))
        except Rejected as rejected:
            yield rejected
        else:
            with closing(outputs):
                yield outputs

    def _undo(self, hunks: Collection[Hunk]) -> None:
        self._undone = {name: self.diff.files[name][1] for name in self._undone} | self.diff.undone(hunks)
        checkout = self._checkout
        checkout.put(self._undone)
        if self.builds_all and self.was_built:
            checkout.touch(checkout.names)
