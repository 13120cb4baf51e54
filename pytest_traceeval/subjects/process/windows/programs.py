"""Finding a program on Windows, and giving it its arguments as text."""

import errno
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

_BATCH = (".bat", ".cmd")
_PROGRAMS = (".com", ".exe", *_BATCH)
_LINE = "TRACEEVAL_BATCH_LINE"
_CMD = rf'"{os.environ.get("SYSTEMROOT")}\System32\cmd.exe" /d /v:off /s /c "%{_LINE}%"'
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
    if "%" in line and not _keeps_percent_signs():
        raise OSError(errno.EINVAL, "this system's cmd.exe would change a % in a batch file's arguments")
    return _CMD, {_LINE: line}


@cache
def _keeps_percent_signs() -> bool:
    """Windows's cmd expands a line once, so a %NAME% in a variable's value stays. Wine's expands it again."""
    env = {**os.environ, _LINE: "echo %SYSTEMROOT%"}
    return b"%SYSTEMROOT%" in subprocess.run(_CMD, env=env, input=b"", capture_output=True).stdout


def _find(name: str, folder: Path, search: str) -> str:
    """Look where POSIX would. Windows itself would search our own folder and PATH, and only for .exe."""
    searched = [""] if os.path.dirname(name) else filter(None, search.split(os.pathsep))
    paths = [os.path.normpath(folder / one.strip('"') / name) for one in searched]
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
