"""The folder, outside every working tree, that holds the copies and what they gave."""

import hashlib
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import TraceevalError
from ..subjects.spec import SubjectSpec
from .files import read_text

_KEPT_SECONDS = 14 * 24 * 3600
_INCIDENTAL = re.compile(
    r"_|SHLVL|(OLD)?PWD|WINDOWID|GPG_TTY|WSL_INTEROP|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|TMUX.*"
    r"|(PYTEST|GITHUB|RUNNER|CI|SSH|TERM|ITERM|KITTY|WT|VSCODE|GNOME|DBUS|XDG_SESSION)_.*"
)
"""Variables that only tell one terminal, CI job or test from the next. Any other may change an output."""


def name_for(*facts: object) -> str:
    """Return a file name that stands for these facts."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def cache_folder(checkout: Path) -> Path:
    """Return the user's cache, or a temporary one where that would lie inside the checkout."""
    folder = user_cache_path("pytest-traceeval", appauthor=False).resolve()
    if folder.is_relative_to(checkout):
        folder = Path(tempfile.gettempdir(), f"pytest-traceeval-{os.getuid()}").resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise TraceevalError(f"{folder} cannot be made: {error.strerror}. Set XDG_CACHE_HOME.") from None
    if folder.stat().st_uid != os.getuid():
        raise TraceevalError(f"{folder} belongs to another user. Set XDG_CACHE_HOME.")
    return folder


@contextmanager
def scratch_folder(checkout: Path) -> Iterator[Path]:
    """Give an empty folder, and remove it afterwards. One that a kill leaves behind expires as copies do."""
    with tempfile.TemporaryDirectory(dir=cache_folder(checkout), ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def remove_expired(cache: Path) -> None:
    """Remove each copy that has not been used for two weeks."""
    for entry in cache.iterdir():
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(entry)


def installed(spec: SubjectSpec, folder: Path, checkout: Path) -> list[object]:
    """Describe what a subject uses from outside the repository: packages, programs and variables."""
    words = [argv[0] for argv in (spec.command, spec.server, spec.build) if argv]
    words += [spec.interpreter or sys.executable]
    search = spec.env.get("PATH", os.environ.get("PATH"))
    programs = [shutil.which(folder / word if os.sep in word else word, path=search) for word in words]
    sites = [Path(entry) for entry in (*sys.path, *spec.env.get("PYTHONPATH", "").split(os.pathsep)) if entry]
    files = [above / "node_modules" / ".package-lock.json" for above in (folder, *folder.parents)]
    for program in map(Path, filter(None, programs)):
        environment = program.parent.parent
        sites += environment.glob("lib/python*/site-packages")
        if not program.resolve().is_relative_to(checkout):
            files.append(program)
    infos = {found for site in sites for found in (folder / site).glob("*.*-info")}
    # A package that is installed from a branch or a folder changes without a new version.
    packages = sorted({(info.name, name_for(read_text(info / "RECORD"))) for info in infos})
    variables = sorted(item for item in os.environ.items() if not _INCIDENTAL.fullmatch(item[0]))
    return [packages, stamps(files), variables]


def stamps(files: Iterable[Path]) -> list[object]:
    """Describe files well enough to notice that one was replaced."""
    return [(str(file), file.stat().st_size, file.stat().st_mtime) for file in files if file.exists()]
