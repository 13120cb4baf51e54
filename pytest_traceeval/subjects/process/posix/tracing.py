"""Seeing which files a program and its children use, with strace."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from .shebangs import find_program

# With -D the program stays our child, so its exit code, signals and pipes are what they would have been.
_OPTIONS = ("-DfqqyxxA", "-s0", "-etrace=%file", "-esignal=none", "-estatus=successful,failed")
_CALL = re.compile(r"(\d+) +(\w+)\((.*)\) += (-1 \w+)?")
_PATH = re.compile(r'(?:(AT_FDCWD|\d+)<([\\x0-9a-f]+)>, )?"([\\x0-9a-f]+)"')
_WRITES = re.compile(r"O_WRONLY|O_RDWR|O_CREAT")
_CHANGES = ("creat", "rename", "link", "symlink", "unlink", "mkdir", "truncate")


def can_trace() -> bool:
    """Whether strace is installed, and may trace here."""
    return bool(_strace())


def traced(argv: Sequence[str], folder: Path, env: Mapping[str, str], log: str) -> Sequence[str]:
    """Return the command under strace, which appends to `log`. One that cannot start is left as it is."""
    if not _strace() or not find_program(argv[0], folder, env):
        return argv
    # The filter halves the cost, but would break a daemon that outlives strace, as those of build tools do.
    quick = ("--seccomp-bpf",) if os.path.basename(argv[0]).startswith("python") else ()
    # `env` exits with 126 or 127 for a program that cannot be loaded, where strace would exit with 1.
    return (_strace(), *quick, *_OPTIONS, f"-o{log}", *(() if "=" in argv[0] else ("/usr/bin/env",)), *argv)


def read_trace(lines: bytes, folder: Path) -> Iterator[tuple[str, str]]:
    """Yield "ran", "used", "listed", "wrote" or "missed" with each path. `folder` is where it started."""
    folders: dict[str, str] = {}
    # `execve` does not show its working folder, but the next call of that process does.
    for line in reversed(dict.fromkeys(lines.decode("ascii", "replace").splitlines())):
        if not (call := _CALL.match(line)):
            continue
        process, name, arguments, error = call.groups()
        paths = []
        for at, start, path in _PATH.findall(arguments):
            if at == "AT_FDCWD":
                folders[process] = _text(start)
            paths.append(os.path.join(_text(start) or folders.get(process, str(folder)), _text(path)))
        if not paths:
            continue
        if error:
            yield from [("missed", paths[0])] * error.endswith("ENOENT")
        elif name.startswith("exec"):
            yield "ran", paths[0]
        elif name.startswith(_CHANGES) or (name.startswith("open") and _WRITES.search(arguments)):
            yield "wrote", paths[-1]
            yield from [("used", paths[0])] * ("O_RDWR" in arguments and "O_TRUNC" not in arguments)
        elif name.startswith("open") and "O_PATH" not in arguments:
            yield "listed" if "O_DIRECTORY" in arguments else "used", paths[0]


def _text(escaped: str) -> str:
    return os.fsdecode(bytes.fromhex(escaped.replace("\\x", "")))


@cache
def _strace() -> str:
    if not (program := shutil.which("strace")):
        return ""
    # Where tracing is forbidden, strace may run the program all the same.
    done = subprocess.run(
        [program, "--seccomp-bpf", *_OPTIONS, "/usr/bin/env"], capture_output=True, check=False
    )
    return program if done.returncode == 0 and b"execve(" in done.stderr else ""
