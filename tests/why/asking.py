"""Running `traceeval why` in this process."""

import contextlib
import io
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pytest_traceeval.cli import main


@dataclass
class Answer:
    ret: int
    out: str
    written: dict | None

    @property
    def report(self):
        assert self.written is not None, f"`why` wrote no report, and exited with {self.ret}:\n{self.out}"
        return self.written

    @property
    def causes(self):
        """For the places of each cause's hunks, its cases' keys. A leak's key ends in `!`."""
        return {
            " ".join(f"{Path(hunk['file']).name}:{hunk['start']}" for hunk in cause["hunks"]): [
                case["key"] + "!" * case["leaks"] for case in cause["cases"]
            ]
            for cause in self.report["causes"]
        }

    @property
    def unexplained(self):
        return {case["key"]: case["reason"] for case in self.report["unexplained"]}


def why(*args):
    out = io.StringIO()
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "why.json")
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(out):
            ret = main(["why", f"--json={report}", *map(str, args)])
        return Answer(ret, out.getvalue(), json.loads(report.read_text()) if report.exists() else None)
