"""Runs a Windows Python under Wine, through `scripts/wine`."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.project import CHECKOUT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        sys.platform != "linux" or not all(map(shutil.which, ("wine", "micromamba"))),
        reason="Wine or micromamba is not installed",
    ),
]
TOOL = """
import json, os, sys
os.makedirs("Out/deep")
with open("Out/deep/run.sh", "wb") as file:
    file.write(b"one\\r\\ntwo\\n")
if sys.argv[1:] == ["bit"]:
    os.chmod(file.name, 0o755)
path = os.path.abspath(file.name)
sys.stdout.buffer.write(f"{path} {json.dumps(path)} {__file__} \\xe9\\n".encode())
"""
SUBJECT = """
import os, tempfile
with tempfile.TemporaryDirectory() as folder:
    return [x, os.path.join(folder, "a", "b.txt"), os.path.abspath(__file__), "one\\ntwo\\r\\n"]
"""
KEYS = ["nul", "COM1.x", "Ab", "aB", "a\\b", "a:b*?", "end.", "\xe9", "long" * 60]
SCRUB = 'scrub = [{match = "project-path"}, {match = "temp-path"}]'


def wine(folder, *arguments):
    done = subprocess.run([CHECKOUT / "scripts/wine", *arguments], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stdout.decode("utf-8", "replace") + done.stderr.decode()


@pytest.mark.parametrize("part", ["subjects", "runs", "plugin/fixture", "windows"])
def test_these_tests_pass_on_windows(part):
    wine(CHECKOUT, "-m", "pytest", "-q", "-p", "no:cacheprovider", f"tests/{part}")


def test_each_system_stores_the_same_bytes_and_accepts_the_others(project, tmp_path):
    project.suite(SUBJECT, {"keys.json": [{"id": key, "input": 1} for key in KEYS]}, SCRUB)
    project.suite(
        files={"d/e/a.txt": b"1"}, settings='files = "**/*.txt"\nfields.input = "$file"', name="paths"
    )
    golden = 'files = "**/*.in"\nfields.input = "$text"\ngolden = "{dir}/{stem}.out"'
    project.suite(files={"d/a.in": b"1\n2\n"}, settings=golden, name="golden")
    project.write(
        "cases/cli/traceeval.toml", 'repeat = 1\nio = "cli"\nsubjects.a.command = ["python", "bin/tool.py"]'
    )
    project.write("cases/cli/bin/tool.py", TOOL)
    project.write("cases/cli/a.json", {"input": {}})
    project.write("tests/unit/test_a.py", "def test_a(traceeval):\n    traceeval.check('1\\n2\\n')")
    project.write("traceeval-tests.toml", "syrupy = true")
    project.write("tests/test_b.py", "def test_b(snapshot):\n    assert {'a': '1\\n2'} == snapshot")
    copy = shutil.copytree(project.path, tmp_path / "copy")

    def stored(top):
        """All but the names and the other facts of the ledger's entries, which say when and by whom."""
        files = {path.relative_to(top).as_posix(): path for path in top.rglob("*") if path.is_file()}
        entries = [json.loads(files[name].read_bytes()) for name in sorted(files) if "/.ledger/" in name]
        kept = (name for name in files if name.startswith("snapshots/") or name.endswith((".out", ".ambr")))
        outputs = {name: files[name].read_bytes() for name in kept if "/.l" not in name}
        return outputs, [entry["changes"] for entry in entries]

    project.approve()
    wine(copy, "-m", "pytest", "--snapshot-update", "--traceeval-reason=meant")
    assert stored(copy) == stored(project.path)
    assert len(stored(copy)[0]) > len(KEYS) + 4

    project.write("cases/cli/bit.json", {"input": {"args": ["bit"]}})
    project.approve()
    assert project.stored(name="cli")["bit"]["executable"] == {"Out/deep/run.sh": True}
    wine(project.path, "-m", "pytest")
