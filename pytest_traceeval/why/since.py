"""Which commit the diff starts from."""

from pathlib import Path

from ..errors import TraceevalError
from ..runs.git import commands as git
from ..runs.git.tree import Tree, merge_base

_DEFAULT_NAMES = ("main", "master", "trunk")


def starting_point(folder: Path, ref: str | None) -> tuple[str, Tree]:
    """Return the commit that `ref` names, or the default one, with what to call it in messages.

    The default is the merge base with the default branch, or on that branch HEAD.
    """
    top = git.top(folder)
    if git.head(top) is None:
        raise TraceevalError(f"{top} has no commit yet, so there is no old version to compare with.")
    if ref is None:
        remote = git.ask(top, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
        names = [remote.removeprefix("origin/")] if remote else _DEFAULT_NAMES
        name = next((one for one in names if _commit(top, one) or _commit(top, f"origin/{one}")), None)
        if name and name != git.ask(top, "branch", "--show-current"):
            return _latest_merge_base(top, [one for one in (name, f"origin/{name}") if _commit(top, one)])
        if not name and len((git.ask(top, "for-each-ref", "--format=.", "refs/heads") or "").split()) > 1:
            raise TraceevalError("There is no branch main or master to start from. Give --since REF.")
        ref = "HEAD"
    if (commit := _commit(top, ref)) is None:
        raise TraceevalError(f"--since: git knows no commit {ref!r}. Correct it, or fetch it.")
    return ref, Tree(top, commit)


def _latest_merge_base(top: Path, branches: list[str]) -> tuple[str, Tree]:
    """Return the later of the merge bases with the local and the remote default branch, with its name."""
    tree, other = merge_base(top, branches[0]), merge_base(top, branches[-1])
    if git.ask(top, "merge-base", tree.commit, other.commit) == tree.commit:
        tree = other
    return next((one for one in branches if _commit(top, one) == tree.commit), tree.commit[:12]), tree


def _commit(top: Path, ref: str) -> str | None:
    return git.ask(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
