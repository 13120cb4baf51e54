"""Only `subjects/process/` may use what differs between POSIX and Windows."""

import ast
import re
from pathlib import Path

import pytest

import pytest_traceeval

PACKAGE = Path(pytest_traceeval.__file__).parent
ONE_SYSTEM = re.compile(
    r"(signal|select|selectors|fcntl|resource|termios|tty|pty|msvcrt|winreg|_winapi)(\..*)?"
    r"|os\.(kill|killpg|fork|pipe2?|mkfifo|wait\w*|[gs]etsid|[gs]etpg\w+|[gs]et_blocking|sched_\w+)"
    r"|os\.(name|[gs]ete?[ug]id|uname|umask|f?sync)|sys\.platform|shlex\.(quote|join)"
    r"|(start_new_session|process_group|pass_fds|preexec_fn|creationflags)=|'/proc(/.*)?'"
    r"|'.*/\([\w|]*\bproc\b.*'"
)


def uses(source):
    found = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                found += [one.name for one in names]
            case ast.ImportFrom(module, names, 0):
                found += [f"{module}.{one.name}" for one in names]
            case ast.Attribute(ast.Name("os" | "sys" | "shlex" as module), name):
                found.append(f"{module}.{name}")
            case ast.keyword(name):
                found.append(f"{name}=")
            case ast.Constant(str(text)):
                found.append(repr(text))
    return list(filter(ONE_SYSTEM.fullmatch, found))


@pytest.mark.parametrize(
    "source",
    [
        "import fcntl",
        "from os import killpg",
        "os.setsid()",
        "f(pass_fds=[3])",
        "f'/proc/{n}'",
        "re.compile('^/(dev|proc)/')",
        "os.name",
        "os.getuid()",
        "sys.platform",
        "shlex.join(words)",
    ],
)
def test_a_use_of_one_system_is_found(source):
    assert uses(source)


def test_no_other_folder_has_one():
    files = [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "subjects/process")]
    assert len(files) > 100
    assert {path: found for path in files if (found := uses(path.read_bytes()))} == {}
