"""Finding a program on Windows, and giving it its arguments as text. It is plain logic, for any system."""

import errno
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

_BATCH = (".bat", ".cmd")
_PROGRAMS = (".com", ".exe", *_BATCH)
_LINE = "TRACEEVAL_BATCH_LINE"
_LONGEST_FOR_CMD = 8000


def command_for(argv: Sequence[str], folder: Path, env: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """Return the command line to start, and the variables that it needs. Raises OSError."""
    program = _find(argv[0], folder, env.get("PATH", ""))
    if not program.lower().endswith(_BATCH):
        return subprocess.list2cmdline([program, *argv[1:]]), {}
    line = " ".join(map(_for_batch, [program, *argv[1:]]))
    if "\n" in line or "\r" in line or len(line) > _LONGEST_FOR_CMD:
        cause = f"a batch file cannot be given a line break, or over {_LONGEST_FOR_CMD:,} characters"
        raise OSError(errno.EINVAL, cause)
    # cmd expands variables once, so a %NAME% within this one's value stays as it is.
    cmd = os.path.join(os.environ.get("SYSTEMROOT", ""), "System32", "cmd.exe")
    return f'"{cmd}" /d /v:off /s /c "%{_LINE}%"', {_LINE: line}


def _find(name: str, folder: Path, search: str) -> str:
    """Look where POSIX would. Windows itself would search our own folder and PATH, and only for .exe."""
    entries = [""] if os.path.dirname(name) else filter(None, search.split(os.pathsep))
    paths = [os.path.normpath(folder / entry.strip('"') / name) for entry in entries]
    endings = ("",) if name.lower().endswith(_PROGRAMS) else _PROGRAMS
    if found := next((one + end for one in paths for end in endings if os.path.isfile(one + end)), None):
        return found
    if any(map(os.path.isfile, paths)):
        raise OSError(errno.ENOEXEC, "Windows cannot run it; put its interpreter before it in the command")
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


def _for_batch(word: str) -> str:
    """Quote a word. A doubled quote, unlike an escaped one, keeps cmd within the quotes too."""
    if re.fullmatch(r"[\w.:/\\@+-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", word) + '"'
