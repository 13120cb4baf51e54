"""Running tests in a copy of the base, to see which checks were skipped or xfailed there too."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ...errors import TraceevalError
from ...runs.git import commands as git
from ...runs.git.base import Base
from ...suites.check_keys import file_of, function_of, test_of
from ...versions.checkout import Checkout, is_environment
from ...versions.files import copy_file
from ..options import Invocation
from ..state import OpenSuite

REQUEST = "TRACEEVAL_BASE_SESSION"
"""The variable that tells `plugin/finish/base_session.py` what to run."""
_NOT_INHERITED = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GITHUB_STEP_SUMMARY")
_NOT_COPIED = ("__pycache__", ".pytest_cache", ".mypy_cache", ".git")


@dataclass(frozen=True)
class Excused:
    """The keys that a session at the base did not hold to their outputs."""

    unreached: Collection[str] = ()
    """Their tests skipped or xfailed before the check."""
    xfailing: Collection[str] = ()
    """They were expected to fail, whether or not they did."""


def excused_at(base: Base, opened: OpenSuite, keys: Collection[str], invocation: Invocation) -> Excused:
    """Run the base's tests or cases that have these keys. Raises TraceevalError if that gives no report."""
    try:
        with closing(Checkout(base.tree)) as copy:
            _copy_ignored(copy)
            return _run(base, opened, keys, invocation, copy)
    except OSError as error:
        raise TraceevalError(str(error)) from None


def _copy_ignored(copy: Checkout) -> None:
    """A test may skip for want of an ignored file, such as a build. That must not pass for an old skip."""
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    names = os.fsdecode(git.run(copy.working_tree, "ls-files", *options)).split("\0")[:-1]
    waiting = [copy.working_tree / name for name in names]
    for path in waiting:
        target = copy.top / path.relative_to(copy.working_tree)
        if path.name in _NOT_COPIED or is_environment(path) or copy.home.is_relative_to(path):
            continue
        if path.is_dir() and not path.is_symlink():
            target.mkdir(parents=True, exist_ok=True)
            waiting += path.iterdir()
        elif (path.is_file() or path.is_symlink()) and not os.path.lexists(target):
            copy_file(path, target)
            shutil.copystat(path, target, follow_symlinks=False)


def _run(
    base: Base, opened: OpenSuite, keys: Collection[str], invocation: Invocation, copy: Checkout
) -> Excused:
    today, of_tests = opened.suite.project.rootdir.resolve(), opened.suite.own_folder is None
    paths = [today / file for file in sorted(set(map(file_of, keys)))] if of_tests else [base.folder]
    rootdir = today
    if not any(base.tree.has(path) and path.is_relative_to(today) for path in paths):
        # The project has moved, and its store with it.
        rootdir = Path(os.path.normpath(base.store / os.path.relpath(today, opened.store.folder.resolve())))
        paths = [rootdir / path.relative_to(today) for path in paths] if of_tests else paths
    paths = [copy.moved(path) for path in paths if base.tree.has(path)]
    if not paths or not copy.owns(rootdir):
        return Excused()
    folder = copy.moved(rootdir / os.path.relpath(invocation.folder.resolve(), today))
    report, xfailing = copy.home / "report.json", copy.home / "xfailing.json"
    tests = {key: function_of(test_of(key)) if of_tests else key for key in keys}
    # One test may skip unless another has run, so whole files run, unless the user named single tests.
    is_narrow = not of_tests or any("::" in word for word in invocation.arguments)
    only = list(tests.values()) if is_narrow else None

    env = {
        name: copy.moved_in(text) for name, text in invocation.variables.items() if name not in _NOT_INHERITED
    }
    env[REQUEST] = json.dumps({"paths": list(map(str, paths)), "only": only, "home": str(copy.home)})
    # An editable install would lead the base's tests to today's modules. All else is as it is today, since a
    # test may skip for want of something in the home folder.
    own = copy.variables(invocation.variables)
    env |= {name: own[name] for name in ("PYTHONPATH", "TRACEEVAL_COPY")}
    words = [str(copy.moved(Path(w))) if os.path.isabs(w) else copy.moved_in(w) for w in invocation.arguments]
    ours = ["-p", "pytest_traceeval.plugin.finish.base_session", f"--rootdir={copy.moved(rootdir)}"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *ours, *words],
        cwd=folder if folder.is_relative_to(copy.top) and folder.is_dir() else copy.moved(rootdir),
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if not (report.exists() and xfailing.exists()):
        said = (done.stderr or done.stdout).decode("utf-8", "replace").strip().splitlines()
        raise TraceevalError(" ".join(said[-4:]))
    marked = set(json.loads(xfailing.read_bytes()))
    cases = (one for one in json.loads(report.read_bytes())["cases"] if one["suite"] == base.store.name)
    return Excused(
        {one["key"] for one in cases if one["outcome"] in ("skipped", "xfailed") and not one["calls"]},
        {key for key in keys if (test_of(key) if of_tests else key) in marked},
    )
