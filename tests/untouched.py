"""The oracle for "their files stay theirs": a session that approves nothing leaves the project as it was."""

import os
from contextlib import contextmanager, suppress
from pathlib import Path

_APPROVING = ("--snapshot-update", "--traceeval-freeze", "--save")
_WRITING_COMMANDS = {"declare", "init", "record", "retire", "review"}
_NOT_THE_PROJECTS = {".git", "__pycache__", ".pytest_cache", ".hypothesis", "node_modules", "site-packages"}
# pytester keeps what a process printed in the last two.
_WORKING_FILES = (".lock", ".coverage", "coverage.", "stdout", "stderr")
_SMALL = 2**16


def _state(top):
    """Each file's mode and bytes, or for a large one its size and time."""
    paths = [os.path.join(top, ".git", "index")]
    for folder, below, files in os.walk(top):
        below[:] = set(below) - _NOT_THE_PROJECTS
        paths += (os.path.join(folder, name) for name in files if not name.startswith(_WORKING_FILES))
    state = {}
    for path in paths:
        with suppress(OSError):
            facts = os.lstat(path)
            is_read = os.path.isfile(path) and facts.st_size < _SMALL
            content = Path(path).read_bytes() if is_read else (facts.st_size, facts.st_mtime_ns)
            state[os.path.relpath(path, top).replace(os.sep, "/")] = facts.st_mode, content
    return state


@contextmanager
def untouched(top, args):
    """Fail if the block changes the index, or a file that no flag, variable or file of the project names.

    Many tests have a subject or a build that writes a file, and its name is then in their text.
    """
    before = _state(top)
    yield
    after = _state(top)
    if not (changed := {name for name in before | after if before.get(name) != after.get(name)}):
        return
    texts = (data for name, (_, data) in before.items() if isinstance(data, bytes) and name != ".git/index")
    said = "\n".join(
        [
            *args,
            *(data.decode("latin-1") for data in texts),
            *(os.environ.get(name, "") for name in ("PYTEST_ADDOPTS", "GITHUB_STEP_SUMMARY")),
        ]
    )
    recovers = any(".journal" in name or ".staging" in name for name in before)
    if recovers or _WRITING_COMMANDS.intersection(args[:1]) or any(flag in said for flag in _APPROVING):
        return
    known = {part for name in before for part in Path(name).parts[:-1]}

    def is_named(name):
        *folders, file = Path(name).parts
        return name != ".git/index" and any(part in said for part in {file, *(set(folders) - known)})

    unexplained = sorted(name for name in changed if not is_named(name))
    assert not unexplained, f"A session that approves nothing has changed {unexplained}"
