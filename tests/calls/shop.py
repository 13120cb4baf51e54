"""A small project with a package `shop`, and an oracle that shares no code with `check`."""

import json
import re
import subprocess
import sys
import tempfile
import textwrap
from contextlib import closing
from pathlib import Path

from pytest_traceeval.calls.package import Package
from pytest_traceeval.calls.replay.workers import QUICK, Worker, outputs_of
from tests.cli.calling import traceeval

_EVALUATE = """
import json, sys
sys.path.insert(0, sys.argv[1])
answers = []
for code in json.load(sys.stdin):
    *steps, last = code.split("\\n")
    try:
        exec("\\n".join(steps), names := {})
        answers.append(repr(eval(last, names)))
    except Exception as error:
        answers.append(f"raises {type(error).__name__}: {error}")
print(json.dumps(answers))
"""


def evaluate(root, *codes):
    """What each program's last line gives in a plain Python, with the package in this folder."""
    command = [sys.executable, "-BS", "-c", _EVALUATE, root]
    done = subprocess.run(command, input=json.dumps(codes), capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def package(folder, source):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "shop.py").write_text(textwrap.dedent(source), encoding="utf-8")
    return Package("shop", folder.resolve())


def replayed(tmp_path, source, *codes, **options):
    """The worker's output for each program."""
    with closing(Worker(package(Path(tempfile.mkdtemp(dir=tmp_path)), source), tmp_path)) as worker:
        return [output for (output,) in outputs_of([worker], codes, QUICK, **options)]


def changed(project, repo, old, new, tests):
    """Commit the old source with the tests, and leave the new source in the working tree."""
    project.write("pytest.ini", "[pytest]\npythonpath = src\naddopts = -p no:hypothesispytest\n")
    project.write("src/shop/__init__.py", old)
    project.write("tests/test_shop.py", "import shop\n" + textwrap.dedent(tests))
    repo.commit()
    project.write("src/shop/__init__.py", new)


def check(tmp_path, *args, seconds=1):
    """The exit code, what was printed, and the JSON report."""
    path = tmp_path / "reports" / "check.json"
    done = traceeval("check", "--seconds", seconds, "--json", path, *args)
    return done.ret, done.out, json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def sides(source):
    """The old and the new text of a source in which each change is written as {{old|new}}."""
    return [re.sub(r"\{\{(.*?)\|(.*?)\}\}", side, source) for side in (r"\1", r"\2")]
