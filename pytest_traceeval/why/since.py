"""Which commit the diff starts from."""

from pathlib import Path

from ..errors import TraceevalError
from ..runs.git import commands as git
from ..runs.git.tree import Tree, merge_base

_DEFAULT_BRANCHES = ("origin/HEAD", "main", "master", "origin/main", "origin/master")


def starting_point(folder: Path, ref: str | None) -> tuple[str, Tree]:
    """Return the commit that `ref` names, or the default one, with what to call it in messages.

    The default is HEAD if anything is uncommitted, and else the merge base with the default branch.
    """
    top = git.top(folder)
    if git.head(top) is None:
        raise TraceevalError(f"{top} has no commit yet, so there is no old version to compare with.")
    if ref is None and git.run(
        top, "--no-optional-locks", "status", "--porcelain", "--untracked-files=normal"
    ):
        ref = "HEAD"
    if ref is not None:
        if (commit := _commit(top, ref)) is None:
            raise TraceevalError(f"--since: git knows no commit {ref!r}. Correct it, or fetch it.")
        return ref, Tree(top, commit)
    branch = next((name for name in _DEFAULT_BRANCHES if _commit(top, name)), None)
    if branch is None:
        raise TraceevalError(
            "Nothing is uncommitted, and there is no branch main or master. Give --since REF."
        )
    tree = merge_base(top, branch)
    return branch if _commit(top, branch) == tree.commit else tree.commit[:12], tree


def _commit(top: Path, ref: str) -> str | None:
    return git.ask(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
