"""Running the session again in a checkout of the base, to see what was skipped or xfailed there, and why."""

import os
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from pathlib import Path

from ...errors import TraceevalError
from ...runs.git import commands as git
from ...runs.git.base import Base
from ...suites.check_keys import file_of, test_of
from ...versions.checkout import Checkout, is_environment
from ...versions.sessions.running import Recording, record
from ..options import Invocation
from ..state import OpenSuite
from .skip_causes import Causes

_NOT_INHERITED = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GITHUB_STEP_SUMMARY")
_CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".git")


def excused_alike(
    base: Base, opened: OpenSuite, reached: Mapping[str, bool], invocation: Invocation
) -> set[str]:
    """Return the keys that the base excuses as today's session did, and for the same cause.

    `reached` says of each key whether today's test came to it. Raises TraceevalError if the base cannot run.
    """
    of_tests = opened.suite.own_folder is None
    items = {key: test_of(key) if of_tests else key for key in reached}
    try:
        with closing(Checkout(base.tree)) as checkout:
            checkout.lend(_ignored(checkout))
            done = _run(base, opened, items.values(), invocation, checkout)
            causes, today = Causes(checkout), invocation.excuses.get(opened.suite.name, {})
            return {
                key
                for key, item in items.items()
                if (reached[key] or key not in done.checks)
                and causes.are_same(done.excuses.get(item), today.get(item))
            }
    except OSError as error:
        raise TraceevalError(str(error)) from None


def _ignored(checkout: Checkout) -> Iterator[str]:
    """A test may skip for want of an ignored file, such as a build. That must not pass for an old skip."""
    top, options = checkout.working_tree, ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    waiting = [top / name for name in os.fsdecode(git.run(top, "ls-files", *options)).split("\0")[:-1]]
    for path in waiting:
        if path.name in _CACHES or is_environment(path) or checkout.home.is_relative_to(path):
            continue
        if inside := path.is_dir() and not path.is_symlink() and list(path.iterdir()):
            waiting += inside
        else:
            yield path.relative_to(top).as_posix()


def _run(
    base: Base, opened: OpenSuite, items: Collection[str], invocation: Invocation, checkout: Checkout
) -> Recording:
    today, of_tests = opened.suite.project.rootdir.resolve(), opened.suite.own_folder is None
    paths = [today / file for file in sorted(set(map(file_of, items)))] if of_tests else [base.folder]
    rootdir = today
    if not any(base.tree.has(path) and path.is_relative_to(today) for path in paths):
        # The project has moved, and its store with it.
        rootdir = Path(os.path.normpath(base.store / os.path.relpath(today, opened.store.folder.resolve())))
        paths = [rootdir / path.relative_to(today) for path in paths] if of_tests else paths
    asked = Recording(
        set(items), 1, in_context=of_tests, suite="" if of_tests else str(checkout.moved(base.folder))
    )
    if not any(map(base.tree.has, paths)) or not checkout.owns(rootdir):
        return asked
    folder = checkout.moved(rootdir / os.path.relpath(invocation.folder.resolve(), today))
    if not (folder.is_relative_to(checkout.top) and folder.is_dir()):
        folder = checkout.moved(rootdir)
    # An editable install would lead the base's tests to today's modules. All else is as it is today, since a
    # test may skip for want of something in the home folder.
    given, own = invocation.variables, checkout.variables(invocation.variables)
    env = {name: checkout.moved_in(text) for name, text in given.items() if name not in _NOT_INHERITED}
    env |= {name: own[name] for name in ("PYTHONPATH", "TRACEEVAL_COPY")}
    words = [
        str(checkout.moved(Path(word))) if os.path.isabs(word) else checkout.moved_in(word)
        for word in invocation.arguments
    ]
    done = record(asked, sys.executable, folder, env, [*words, f"--rootdir={checkout.moved(rootdir)}"])
    if not done.tags and done.errors:
        raise TraceevalError(next(iter(done.errors.values())))
    return done
