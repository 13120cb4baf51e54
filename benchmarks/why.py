"""Explains what pygments 2.18.0 to 2.19.1 changes in its example files, and counts the trials.

    python -m benchmarks.why [--tests]

The two releases are two commits of a scratch repository. It exits 1 unless all 17 changed outputs are
explained in at most 230 trials, with the two causes that are known from reading the diff.

With --tests there is no suite: 2.18.0's own tests run on the source of 2.19.1. Each test that plain pytest
fails must be explained, in at most ten times the CPU time of that run.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.releases import release

SETTINGS = """\
repeat = 1
files = ["examplefiles/**/*", "!**/*.output", "!**/conftest.py"]

[fields]
input = "$file"

[subjects.pygments]
python = "subject:tokens"
"""
SUBJECT = """\
from pathlib import Path

from pygments.lexers import get_lexer_by_name


def tokens(name):
    lexer = get_lexer_by_name(Path(name).parent.name)
    found = lexer.get_tokens(Path(name).read_text("utf-8"))
    return "".join(f"{text!r} {kind}\\n" for kind, text in found)
"""
CHANGED, MOST_TRIALS = 17, 230
KNOWN = {"pygments/lexers/python.py": (range(112, 115), 4), "pygments/lexers/scripting.py": ([73], 1)}
"""For a file, the lines of one hunk, and how many cases no other lines change."""


def commit(top, version):
    shutil.rmtree(top / "pygments", ignore_errors=True)
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(release(f"pygments=={version}") / "pygments", top / "pygments", ignore=ignored)
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
    for words in (["init", "-q"], ["add", "-A"], [*author, "commit", "-q", "-m", version]):
        subprocess.run(["git", *words], cwd=top, check=True)


def explain(folder):
    top, report = folder / "project", folder / "why.json"
    suite = top / "cases" / "lexers"
    shutil.copytree(release("pygments==2.18.0", sdist=True) / "tests/examplefiles", suite / "examplefiles")
    (suite / "traceeval.toml").write_text(SETTINGS)
    (suite / "subject.py").write_text(SUBJECT)
    (top / "pytest.ini").write_text("[pytest]\npythonpath = .\n")
    commit(top, "2.18.0")
    commit(top, "2.19.1")
    command = [Path(sys.executable).with_name("traceeval"), "why", "--since=HEAD~1", f"--json={report}"]
    started = time.monotonic()
    subprocess.run(command, cwd=top, env=os.environ | {"XDG_CACHE_HOME": str(folder)}, check=False)
    print(f"{time.monotonic() - started:.0f} s")
    return json.loads(report.read_text())


def timed(command, top):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    env = os.environ | {"XDG_CACHE_HOME": str(top.parent), "PYTEST_ADDOPTS": "-p no:randomly"}
    done = subprocess.run(command, cwd=top, env=env, stdout=subprocess.PIPE, text=True, check=False)
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def explain_tests(folder):
    top, report = folder / "project", folder / "why.json"
    shutil.copytree(release("pygments==2.18.0", sdist=True), top)
    # These need packages that the project does not have.
    shutil.rmtree(top / "tests/contrast")
    (top / ".gitignore").write_text("__pycache__\n")
    commit(top, "2.18.0")
    commit(top, "2.19.1")
    out, one_run = timed([sys.executable, "-m", "pytest", "-q", "--tb=no", "-rfE"], top)
    failing = {line.split()[1] for line in out.splitlines() if line.startswith(("FAILED ", "ERROR "))}
    traceeval = Path(sys.executable).with_name("traceeval")
    said, search = timed([traceeval, "why", "--since=HEAD~1", f"--json={report}", "--tests"], top)
    print(f"{said}{out.splitlines()[-1]}\nCPU: {search:.0f} s, {search / one_run:.1f} times one run")
    causes = json.loads(report.read_text())["causes"]
    return failing == {case["key"] for cause in causes for case in cause["cases"]} and search <= 10 * one_run


def is_named(report, file, lines, cases):
    return cases == sum(
        len(cause["cases"])
        for cause in report["causes"]
        if all(hunk["file"] == file and hunk["start"] in lines for hunk in cause["hunks"])
    )


def explain_outputs(folder):
    report = explain(folder)
    explained = {case["key"] for cause in report["causes"] for case in cause["cases"]}
    return (
        (len(explained), report["unexplained"]) == (CHANGED, [])
        and report["trials"] <= MOST_TRIALS
        and all(is_named(report, file, *facts) for file, facts in KNOWN.items())
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        met = (explain_tests if "--tests" in sys.argv else explain_outputs)(Path(folder))
    print("The target is met." if met else "The target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
