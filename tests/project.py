"""A user's project in a temporary folder, run by real pytest."""

import json
import subprocess
import sys
import tempfile
import textwrap
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from tests.untouched import untouched

CHECKOUT = Path(__file__).parents[1]
PYTHON = json.dumps(sys.executable)
"""For a `command` or a `server` in TOML."""
_SCRIPT = Path(sys.executable).with_name("traceeval")
TRACEEVAL = [_SCRIPT] if _SCRIPT.exists() else [sys.executable, "-m", "pytest_traceeval"]


@dataclass
class Run:
    ret: int
    out: str
    """stdout, then stderr."""
    written: dict | None
    """The JSON report, or None if pytest wrote none."""

    @property
    def report(self):
        """A run that crashed has no findings either, so a missing report must not read as an empty one."""
        assert self.written is not None, f"pytest wrote no report, and exited with {self.ret}:\n{self.out}"
        return self.written

    @property
    def cases(self):
        return {case["key"]: case for case in self.report["cases"]}

    @property
    def outcomes(self):
        return {key: case["outcome"] for key, case in self.cases.items()}

    @property
    def failing(self):
        """The sorted names of the failing findings of each case that has any."""
        return self._names(fails=True)

    @property
    def notes(self):
        return self._names(fails=False)

    @property
    def of_suites(self):
        """The sorted names of the suites' own failing findings."""
        return sorted({f["name"] for suite in self.report["suites"] for f in suite["findings"] if f["fails"]})

    def finding(self, key, name):
        return next(finding for finding in self.cases[key]["findings"] if finding["name"] == name)

    def _names(self, fails):
        names = {
            key: sorted({finding["name"] for finding in case["findings"] if finding["fails"] == fails})
            for key, case in self.cases.items()
        }
        return {key: found for key, found in names.items() if found}


class Project:
    def __init__(self, pytester):
        self.pytester = pytester
        self.path = pytester.path
        self.write("pytest.ini", "[pytest]\n")

    def write(self, name, content):
        """Text is dedented, bytes are written as they are, and anything else as JSON."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes):
            content = (
                textwrap.dedent(content) if isinstance(content, str) else json.dumps(content, indent=1)
            ).encode()
        path.write_bytes(content)
        return path

    def suite(self, body="return x", files=None, settings="", name="s", repeat=1):
        """A suite in cases/NAME whose Python subject is `def f(x): BODY`. It is called once, to be quick."""
        self.settings(settings, name, repeat)
        self.subject(body, name)
        for file, content in (files or {}).items():
            self.write(f"cases/{name}/{file}", content)

    def settings(self, settings="", name="s", repeat=1):
        top = "" if repeat is None else f"repeat = {repeat}\n"
        subject = '\n[subjects.candidate]\npython = "subject:f"\n'
        self.write(f"cases/{name}/traceeval.toml", top + textwrap.dedent(settings) + subject)

    def subject(self, body, name="s"):
        self.write(
            f"cases/{name}/subject.py", "def f(x):\n" + textwrap.indent(textwrap.dedent(body), "    ") + "\n"
        )

    def run(self, *args, process=False, writes=False):
        """Run pytest. With `process` it is a process of its own; xdist's workers always are.

        `writes` turns off the oracle in `untouched.py`, where other code writes files that nothing names.
        """
        oracle = nullcontext() if writes else untouched(self.path, list(map(str, args)))
        with tempfile.TemporaryDirectory() as folder, oracle:
            report = Path(folder, "report.json")
            # Importing hypothesis again for each run would take most of its time.
            args = [*map(str, args), f"--traceeval-json={report}", "-p", "no:hypothesispytest"]
            if process:
                done = self.pytester.runpytest_subprocess(*args, timeout=300)
            else:
                done = self.pytester.runpytest_inprocess(*args)
            data = json.loads(report.read_text(encoding="utf-8")) if report.exists() else None
        return Run(int(done.ret), f"{done.stdout}\n{done.stderr}", data)

    def approve(self, *args):
        run = self.run("--snapshot-update", "--traceeval-reason=meant", *args)
        assert run.ret == 0, run.out
        return run

    def traceeval(self, *args, **options):
        """Run the command, as a process."""
        command = [*TRACEEVAL, *map(str, args)]
        options.setdefault("input", "")
        with untouched(self.path, command[len(TRACEEVAL) :]):
            return subprocess.run(command, cwd=self.path, capture_output=True, text=True, **options)

    def tree(self, folder="snapshots"):
        """Every file's bytes, by its path within the folder. The lock is no part of a store."""
        root = self.path / folder
        files = (path for path in root.rglob("*") if path.is_file() and path.name != ".lock")
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}

    def stored(self, run="approved", name="s"):
        """The outputs in a run, by key."""
        tree = self.tree(f"snapshots/{name}/{run}")
        documents = [
            json.loads(data) for file, data in tree.items() if file.endswith(".json") and file[0] != "."
        ]
        return {document["case"]: document.get("output") for document in documents}

    def ledger(self, name="s"):
        return [json.loads(data) for _, data in sorted(self.tree(f"snapshots/{name}/.ledger").items())]
