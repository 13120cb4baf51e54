"""Each shell reads a quoted word as the word."""

import json
import random
import shutil
import subprocess
import sys

import pytest

from pytest_traceeval.subjects.process.shell import Posix, PowerShell

PIECES = [
    *"a1 '\"`$@#,;(){}[]|&<>%!*?~=:.\\/-\n\t\x1b\xe9\u2019\u201c\u2028\U0001f600",
    "##[",
    "$x",
    "0x10",
    "1kb",
]


@pytest.mark.parametrize(
    ("program", "shell"), [("bash", Posix()), pytest.param("pwsh", PowerShell(), marks=pytest.mark.slow)]
)
def test_generated_words_arrive_unchanged(tmp_path, program, shell):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    chance = random.Random(1)
    words = ["".join(chance.choices(PIECES, k=chance.randrange(5))) for _ in range(500)]
    words += ["-a.b", "-k:x", "--case=s/a.b@12", "--scope=$.a[*]", "a.py::test[1]", "1e3", "010", "--", "-"]
    call = [sys.executable, "-ISc", "import json, sys; print(json.dumps(sys.argv[1:]))", *words]
    line = " ".join(map(shell.quote, call))
    assert line.isprintable() and "##[" not in line
    (tmp_path / "line.ps1").write_bytes(line.encode())
    done = subprocess.run([program, "line.ps1"], cwd=tmp_path, input=b"", capture_output=True)
    assert json.loads(done.stdout) == words, done.stderr
