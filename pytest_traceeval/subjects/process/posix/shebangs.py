"""Explaining faults in a script's #! line, for which the system only says "No such file" or the like."""

import errno
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

_BOM = b"\xef\xbb\xbf"


def why_unstarted(error: OSError, program: str, folder: Path, env: Mapping[str, str]) -> str:
    """Return the cause of the error that starting a program in `folder` raised."""
    line = _first_line(program, folder, env) if folder.is_dir() else None
    if line is None or error.errno not in (errno.ENOENT, errno.ENOEXEC, errno.EACCES):
        return str(error.strerror)
    if line.startswith(_BOM + b"#!"):
        return "a byte order mark stands before its #! line; save it without one"
    if fault := line_end_fault(program, folder, env):
        return fault
    if line.startswith(b"#!") and (words := line[2:].split()):
        state = "cannot be run" if os.path.exists(folder / os.fsdecode(words[0])) else "does not exist"
        return f"the interpreter in its #! line, {os.fsdecode(words[0])}, {state}"
    if error.errno == errno.EACCES:
        return str(error.strerror)
    return "it has no #! line, and is no program that this machine can load"


def line_end_fault(program: str, folder: Path, env: Mapping[str, str]) -> str:
    """Return a message if the program's #! line ends in CRLF, and otherwise an empty string."""
    line = _first_line(program, folder, env) or b""
    if line.startswith(b"#!") and line.endswith(b"\r\n"):
        return "its #! line ends in a carriage return; save it with LF line ends"
    return ""


def find_program(program: str, folder: Path, env: Mapping[str, str]) -> str | None:
    """Return the executable file that a command's first word names when it is started in `folder`."""
    search = os.pathsep.join(str(folder / one) for one in os.get_exec_path(env))
    return shutil.which(str(folder / program) if "/" in program else program, path=search)


def _first_line(program: str, folder: Path, env: Mapping[str, str]) -> bytes | None:
    """Return the program's first line, or None unless it is a file that may be run and read."""
    if not (path := find_program(program, folder, env)):
        return None
    try:
        with open(path, "rb") as file:
            return file.readline(1024)
    except OSError:
        return None
